// A quantizer's calls.
#include "harness/cases/blocks/calls.h"

#include <deque>
#include <numeric>

#include "harness/cases/approximate.h"
#include "harness/cases/blocks/boundaries.h"
#include "harness/cases/blocks/shapes.h"
#include "model/hash.h"
#include "reference/blocks/rules.h"
#include "reference/decode.h"
#include "reference/encode.h"

namespace castcheck {
namespace {

// A block: its filling, and one code that stands out.
struct Sketch {
  const std::vector<std::uint32_t>* filling;
  std::uint32_t code;
  std::size_t lane;  // the last one, if the block is shorter
};

constexpr std::size_t kLastLane = ~std::size_t{0};

// By more than any band, or a rounding to bf16.
std::uint32_t clearly_below(Format from, std::uint32_t magnitude) {
  return code_at_or_below(from,
                          approximately(reference::decode(from, magnitude).magnitude) * 63 / 64);
}

class QuantizerCalls {
 public:
  // Under `t=amax`, `anchor` is the largest magnitude of every call, and otherwise 0.
  QuantizerCalls(const BlockCell& cell, Level level, std::uint64_t seed, std::uint32_t anchor,
                 BlockSink sink)
      : cell_(cell),
        format_(reference::with_tensor_scale(cell.format,
                                             reference::decode(cell.from, anchor).magnitude)),
        level_(level),
        anchor_(anchor),
        sink_(std::move(sink)),
        random_{seed, anchor},
        fillings_(cell.from, format_, seed),
        magnitudes_(largest_magnitudes(cell.from, format_, seed)) {
    // The anchor must stand out, unless nothing is smaller.
    const auto is_too_large = [&](std::uint32_t code) {
      return code > std::max(clearly_below(cell.from, anchor), 1U);
    };
    if (anchor != 0) std::erase_if(magnitudes_, is_too_large);
    for (std::size_t i = magnitudes_.size(); i > 1; --i)
      std::swap(magnitudes_[i - 1], magnitudes_[random_.below(i)]);
    choose_ordinary();
  }

  // Each magnitude in each lane and sign, as far as the budget goes.
  void boundaries(std::size_t budget) {
    constexpr std::size_t kTogether = 16;  // so that neighbouring blocks differ in size
    constexpr std::size_t kLongestFilling = 192;
    constexpr std::size_t kLeastBlocks = 24;
    // A scale for the whole tensor takes a call for each block.
    const std::size_t blocks =
        std::max(budget / lanes_ / (format_.rows == 0 ? 8 : 1), kLeastBlocks);
    const std::size_t count = std::min(magnitudes_.size(), blocks);
    const std::size_t places = std::min(blocks / count, 2 * lanes_);
    for (std::size_t first = 0; first < count; first += kTogether) {
      for (std::size_t i = first; i < std::min(first + kTogether, count); ++i) {
        held_.push_back(fillings_.next(magnitudes_[i],
                                       std::min((places * lanes_ + 7) / 8 * 8, kLongestFilling)));
      }
      const std::size_t fresh = std::min(kTogether, count - first);
      for (std::size_t place = 0; place < places; ++place) {
        for (std::size_t i = 0; i < fresh; ++i)
          queue(held_[held_.size() - fresh + i], (first + i) * places + place,
                random_.below(2) == 0);
      }
      if (waiting_.size() * lanes_ >= 1 << 15) flush();
    }
    flush();
  }

  void each_lane() {
    constexpr std::size_t kMostElements = 1 << 21;
    const bool is_long = lanes_ > 256;
    // Enough for each row and column of a tile.
    const std::size_t lanes = std::min(
        lanes_, std::max<std::size_t>(std::max(element_budget(level_), kMostElements) / lanes_, 8));
    for (std::size_t turn = 0; turn < lanes; ++turn) {
      for (std::size_t times = 0; times < (is_long ? 1 : 8); ++times)
        queue(ordinary(), 2 * turn + (turn + times) % 2, true);
    }
    flush();
  }

  // The same for a row or a tensor that is longer than any unrolled loop, and just past each count
  // at which a loop may stop.
  void each_lane_of_wide_rows() {
    if (format_.columns != 0 && anchor_ == 0) return;
    const std::size_t length = level_ == Level::quick ? 272 : 1040;
    const TensorShape shape{length, format_.rows == 1 && anchor_ == 0 ? 8U : 1U};
    for (std::size_t lane = 0; lane < length; lane += shape.rows) {
      std::size_t row = 0;
      const auto next = [&](std::size_t lanes) { return any_sketch((lane + row++) % lanes); };
      sink_({cell_, tensor(shape, next, lane)});
    }
    for (std::size_t count = 2048; count <= 32768; count *= 2) call({count + 16}, kLastLane);
  }

  // Blocks in which no lane stands out.
  void plain_blocks() {
    std::deque<std::vector<std::uint32_t>> fillings;
    const auto add = [&](std::vector<std::uint32_t> filling) {
      fillings.push_back(std::move(filling));
      waiting_.push_back({&fillings.back(), fillings.back().front(), 0});
    };
    for (int times = lanes_ > 256 ? 1 : 4; times > 0; --times) {
      const std::uint32_t code = ordinary().largest;
      for (const std::uint32_t magnitude : {0U, code, 0U, 1U}) {
        add({magnitude});
        add({magnitude | sign_});
        add({magnitude, magnitude | sign_});
      }
      add({0});
      waiting_.back() = {waiting_.back().filling, code, random_.below(lanes_)};
    }
    flush();
  }

  void uneven() {
    for (const TensorShape shape : uneven_shapes(cell_, level_)) call(shape, kLastLane);
    for (const TensorShape shape : uneven_shapes(cell_, level_)) {
      if (level_ != Level::quick || shape.rows == 1) call(shape, std::nullopt);
    }
  }

  void long_calls() {
    constexpr std::size_t kPeriodInBlocks = 61;
    for (const TensorShape shape : long_shapes(cell_, level_)) {
      if (!has_periodic_calls(cell_.format) || lanes_ * kPeriodInBlocks > shape.count()) {
        call(shape, kLastLane);
        if (format_.columns == 0 || anchor_ != 0) call(shape, std::nullopt);
        continue;
      }
      BlockCodes period = tensor({lanes_ * kPeriodInBlocks}, [&](std::size_t lanes) {
        return any_sketch(random_.below(lanes));
      });
      period.shape = shape;
      sink_({cell_, std::move(period)});
    }
  }

  // Each has ordinary neighbours, which it must leave alone.
  void specials() {
    const auto infinity = static_cast<std::uint32_t>(reference::infinity_code(cell_.from, false));
    const auto nan = static_cast<std::uint32_t>(reference::nan_code(cell_.from, false));
    const std::size_t lanes = lanes_ > 256 ? 2 : lanes_;
    for (std::size_t i = 0; i < lanes; ++i) {
      for (const std::uint32_t code : {infinity, i % 4 < 2 ? nan : infinity + 1}) {
        waiting_.push_back({&ordinary().codes, code | (i % 2 == 0 ? 0 : sign_), lane_at(i)});
        if (format_.rows != 0) waiting_.push_back(any_sketch(lane_at(i)));
      }
    }
    flush();
  }

 private:
  // Of sizes that no format clamps, where there are such.
  void choose_ordinary() {
    const auto has_room = [&](std::uint32_t code) {
      const auto scale_at = [&](int shift) {
        return reference::scale_for(
            format_, reference::decode(cell_.from, code).magnitude * reference::Exact{1, shift});
      };
      return code >> info(cell_.from).mantissa_bits > 4 && scale_at(-5) < scale_at(-4) &&
             scale_at(0) < scale_at(1) && (anchor_ == 0 || scale_at(1) < scale_at(2));
    };
    constexpr std::size_t kOrdinary = 24;
    for (const bool choosy : {true, false}) {
      for (std::size_t i = 0; i < magnitudes_.size() && ordinary_.size() < kOrdinary; ++i) {
        if (!choosy || has_room(magnitudes_[i]))
          ordinary_.push_back(fillings_.next(magnitudes_[i], 72));
      }
    }
  }

  const BlockFilling& ordinary() { return ordinary_[random_.below(ordinary_.size())]; }

  Sketch any_sketch(std::size_t lane) {
    const BlockFilling& filling = ordinary();
    return {&filling.far_below, filling.largest | (random_.below(2) == 0 ? 0 : sign_), lane};
  }

  // Runs through all lanes, the two ends first; or along the diagonals of a large tile.
  std::size_t lane_at(std::size_t turn) const {
    if (one_.rows > 1 && lanes_ > 1024) {
      const std::size_t diagonal = turn / std::max(one_.rows, one_.columns);
      return turn % one_.rows * one_.columns + (turn + 37 * diagonal) % one_.columns;
    }
    turn %= lanes_;
    std::size_t stride = lanes_ * 3 / 8;
    while (std::gcd(stride, lanes_) != 1) ++stride;
    const std::size_t lane = turn * stride % lanes_;
    return turn == 1 ? lanes_ - 1 : lane == lanes_ - 1 ? stride % lanes_ : lane;
  }

  void queue(const BlockFilling& filling, std::size_t place, bool alone) {
    waiting_.push_back({alone ? &filling.far_below : &filling.codes,
                        filling.largest | (place % 2 == 0 ? 0 : sign_), lane_at(place / 2)});
  }

  template <class NextSketch>
  BlockCodes tensor(TensorShape shape, NextSketch next,
                    std::optional<std::size_t> anchor_place = std::nullopt) {
    BlockCodes codes{shape, std::vector<std::uint32_t>(shape.count())};
    const std::size_t blocks = scale_shape(format_, shape).count();
    for (std::size_t block = 0; block < blocks; ++block) {
      const BlockSpan span = block_span(format_, shape, block);
      const Sketch sketch = next(span.count());
      const std::vector<std::uint32_t>& filling = *sketch.filling;
      // hif4's eights stay together.
      std::size_t from =
          random_.below(filling.size()) & (format_.family == BlockFamily::hif4 ? ~7U : ~0U);
      for (std::size_t lane = 0; lane < span.count(); ++lane) {
        codes.inputs[span.index(lane)] = filling[from];
        from = from + 1 == filling.size() ? 0 : from + 1;
      }
      codes.inputs[span.index(std::min(sketch.lane, span.count() - 1))] = sketch.code;
    }
    if (anchor_ != 0) {
      const std::size_t place =
          anchor_place ? std::min(*anchor_place, shape.count() - 1) : random_.below(shape.count());
      codes.inputs[place] = anchor_ | (random_.below(2) == 0 ? 0 : sign_);
    }
    return codes;
  }

  // With the largest magnitudes in this lane, or in any.
  void call(TensorShape shape, std::optional<std::size_t> lane) {
    const auto next = [&](std::size_t lanes) {
      return any_sketch(lane ? *lane : random_.below(lanes));
    };
    sink_({cell_, tensor(shape, next, lane)});
  }

  void flush() {
    for (std::size_t done = 0; done < waiting_.size();) {
      const TensorShape shape = shape_of_turn(cell_, waiting_.size() - done, turn_++);
      sink_({cell_, tensor(shape, [&](std::size_t /*lanes*/) {
               return waiting_[done++ % waiting_.size()];
             })});
    }
    waiting_.clear();
    held_.clear();
  }

  BlockCell cell_;
  BlockFormat format_;
  Level level_;
  std::uint32_t anchor_;
  BlockSink sink_;
  Random random_;
  BlockFillings fillings_;
  std::vector<std::uint32_t> magnitudes_;  // shuffled
  TensorShape one_ = usual_block(format_);
  std::size_t lanes_ = one_.count();
  std::uint32_t sign_ = 1U << (info(cell_.from).bits - 1);
  std::vector<BlockFilling> ordinary_;
  std::deque<BlockFilling> held_;  // for the sketches that wait
  std::vector<Sketch> waiting_;
  std::uint64_t turn_ = 0;
};

// The tensors' largest magnitudes. The first ones make t a power of two, and so expose ties.
std::vector<std::uint32_t> anchors_of(const BlockCell& cell, std::uint64_t seed) {
  if (!derives_tensor_scale(cell.format)) return {0};
  std::vector<std::uint32_t> anchors;
  const double any = 1 + static_cast<double>(mix(seed) % 4096) / 4096;
  for (const double magnitude : {2688.0 / 8, 2688.0 / 1024, any, any * 1000, any / 4096, 0x1p-80,
                                 0x1p90, 0x1p-120, 0x1p-145, 0x1p200}) {
    anchors.push_back(std::max(code_at_or_below(cell.from, magnitude), 3U));
  }
  return anchors;
}

}  // namespace

void level_calls(const BlockCell& cell, Level level, std::uint64_t seed, const BlockSink& sink) {
  BlockSink placed = with_placements(sink);
  if (!cell.has_inputs()) return dequantizer_calls(cell, level, seed, placed);
  const std::vector<std::uint32_t> anchors = anchors_of(cell, seed);
  for (const std::uint32_t anchor : anchors) {
    QuantizerCalls(cell, level, seed, anchor, std::ref(placed))
        .boundaries(element_budget(level) / std::min<std::size_t>(anchors.size(), 8));
  }
  QuantizerCalls calls(cell, level, seed + 1, anchors.front(), std::ref(placed));
  calls.each_lane();
  calls.each_lane_of_wide_rows();
  calls.plain_blocks();
  for (const std::uint32_t zero : {0U, 1U << (info(cell.from).bits - 1)})
    placed({cell, {shape_of_turn(cell, 4, 0), {zero}}});
  calls.long_calls();
  calls.uneven();
  calls.specials();
}

BlockCodes inputs_for_a_file(const BlockCell& cell, Level level, std::uint64_t seed) {
  const BlockFormat& format = cell.format;
  const TensorShape one = usual_block(format);
  // What decides a scale for the whole tensor comes last, negative and alone. An odd seed makes
  // that scale a power of two, for the ties, and an even one any number.
  const double top =
      approximately(reference::largest_element(format)) * (format.rows == 0 ? 1 : 448);
  const double scale =
      seed % 2 == 1 ? 0.125 : 0.0625 + static_cast<double>(mix(seed) % 65536) / 0x1p20;
  const std::uint32_t largest = has_given_scale(format) ? reference::largest_rank(cell.from)
                                                        : code_at_or_below(cell.from, top * scale);
  const std::uint32_t sign = 1U << (info(cell.from).bits - 1);
  const auto ending_in_largest = [&](BlockCodes codes) {
    const std::uint32_t most = clearly_below(cell.from, largest);
    for (std::uint32_t& input : codes.inputs)
      input = (input & sign) | std::min(input & ~sign, most);
    codes.inputs.back() = largest | sign;
    return codes;
  };
  if (format.rows == 0) {
    const std::size_t count = level == Level::quick ? 1 << 14 : 1 << 18;
    return ending_in_largest(
        {{256, count / 256}, BlockFillings(cell.from, format, seed).next(largest, count).codes});
  }
  BlockCodes all{{one.columns, 0}};
  const auto keep = [&](const BlockCase& call) {
    const BlockCodes& codes = call.period;
    for (std::size_t block = 0; block < scale_shape(format, codes.shape).count(); ++block) {
      const BlockSpan span = block_span(format, codes.shape, block);
      for (std::size_t lane = 0; lane < span.count(); ++lane)
        all.inputs.push_back(codes.inputs[span.index(lane)]);
      all.shape.rows += one.rows;
    }
  };
  QuantizerCalls calls(cell, level, seed, derives_tensor_scale(format) ? largest : 0, keep);
  calls.boundaries(element_budget(level));
  calls.each_lane();
  calls.plain_blocks();
  // A NaN would leave that whole tensor open.
  if (derives_tensor_scale(format)) return ending_in_largest(std::move(all));
  calls.specials();
  return all;
}

}  // namespace castcheck
