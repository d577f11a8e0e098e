#include "harness/judge/causes/blocks/theory.h"

#include <algorithm>
#include <set>

#include "reference/blocks/rules.h"
#include "reference/decode.h"
#include "reference/placement.h"

namespace castcheck {
namespace {

constexpr std::uint32_t kWideRange = 64;  // more scales than any band holds

}  // namespace

std::uint32_t as_cast_input(const BlockFormat& format, const reference::Value& scaled) {
  const reference::Value sum =
      format.zero_first ? reference::plus(scaled, format.zero_point) : scaled;
  return reference::round_into(Format::f32, sum, Round::odd, false);
}

BlockPredictor::BlockPredictor(const BlockCell& cell, Rigour rigour)
    : cell_(cell), judge_(cell, rigour, 12) {}

std::vector<bool> BlockPredictor::gives(const BlockTheory& theory, const Block& block,
                                        std::span<const JudgedAnswer> answers) {
  Block changed = block;
  for (const BlockExplanation* term : theory) {
    if (term->change) term->change(changed);
  }
  const auto all_under = [&](const Footing& footing) {
    changed.scale = footing.scale;
    std::vector<bool> given;
    for (const JudgedAnswer& answer : answers)
      given.push_back(answer.lane != kScaleLane && gives_lane(theory, footing, changed, answer));
    return given;
  };
  if (answers.size() == 1 && answers[0].lane == kScaleLane)
    return {gives_scale(theory, block, changed, answers[0].wrong)};

  const bool hides_scale = cell_.operation == BlockOperation::fake_quantize;
  const std::optional<Interval> scales =
      hides_scale ? scales_by(theory, changed, changed.largest != block.largest) : std::nullopt;
  if (!scales) return all_under(judge_.footing(changed));
  std::vector<bool> best;
  // From the middle, which is the likeliest.
  const std::uint64_t width = scales->last - scales->first + 1;
  for (std::uint64_t i = 0;
       i < width && (best.empty() || std::count(best.begin(), best.end(), false) > 0); ++i) {
    Footing footing = judge_.footing_under(changed, scales->first + (width / 2 + i) % width);
    // Values under a scale of zero or NaN are zero or NaN.
    if (footing.lanes == Footing::Lanes::unjudged) footing.lanes = Footing::Lanes::bound;
    std::vector<bool> given = all_under(footing);
    if (i == 0 ||
        std::count(given.begin(), given.end(), true) > std::count(best.begin(), best.end(), true))
      best = std::move(given);
  }
  return best;
}

void BlockPredictor::learn_scale_of_zeros(std::span<const KeptBlock* const> blocks) {
  std::set<std::uint32_t> scales;
  for (const KeptBlock* kept : blocks) {
    if (!cell_.has_values() && largest_of(cell_.from, kept->block) == 0)
      scales.insert(kept->block.scale);
  }
  if (scales.size() == 1) scale_of_zeros_ = *scales.begin();
}

Block BlockPredictor::corrected(Block block, std::span<const JudgedAnswer> answers) {
  const Footing footing = judge_.footing(block);
  if (answers.front().lane == kScaleLane) {
    block.scale = footing.expected_scale;
    return block;
  }
  for (std::size_t lane = 0; lane < block.size(); ++lane) {
    const std::uint32_t right = judge_.expected(footing, block, lane);
    if (cell_.has_values()) {
      block.values[lane] = right;
    } else {
      block.elements[lane] = right;
    }
  }
  return block;
}

// Nothing where the judge can say. It would accept too much of a largest magnitude that is changed
// to zero.
std::optional<Interval> BlockPredictor::scales_by(const BlockTheory& theory, const Block& block,
                                                  bool is_changed) {
  const std::uint32_t largest = largest_of(cell_.from, block);
  std::optional<Interval> last;
  for (const BlockExplanation* term : theory) {
    if (const auto scales = term->scale ? term->scale(block, largest) : std::nullopt) last = scales;
  }
  if (last) return last;
  if (!is_changed) return std::nullopt;
  const ScaleRange range = scale_range(cell_.from, block.format, largest);
  if (range.most - range.least < kWideRange) return std::nullopt;
  return Interval{range.expected, range.expected};
}

bool BlockPredictor::gives_scale(const BlockTheory& theory, const Block& block,
                                 const Block& changed, bool is_wrong) {
  const std::optional<Interval> scales = scales_by(theory, changed, false);
  if (!scales) {
    const Footing footing = judge_.footing(changed);
    if (footing.of_scale == Ruling::wrong) return false;
    if (!is_wrong || block.scale == footing.expected_scale) return true;
    // That nearly any scale would then be right does not say why it is this one.
    const ScaleRange range =
        scale_range(cell_.from, changed.format, largest_of(cell_.from, changed));
    const bool is_narrow =
        range.beyond == ScaleRange::Beyond::wrong && range.most - range.least < kWideRange;
    return is_narrow || scale_of_zeros_ == block.scale;
  }
  if (scales->first <= block.scale && block.scale <= scales->last) return true;
  // Between two right scales it need not choose.
  Block predicted = block;
  predicted.scale = scales->first;
  return judge_.footing(block).of_scale != Ruling::wrong &&
         judge_.footing(predicted).of_scale != Ruling::wrong;
}

std::optional<std::uint64_t> BlockPredictor::cast_by(const BlockTheory& theory,
                                                     const BlockFormat& format,
                                                     std::uint32_t input) const {
  std::vector<const Explanation*> faults;
  for (const BlockExplanation* term : theory) {
    if (term->of_cast) faults.push_back(&*term->of_cast);
  }
  if (faults.empty()) return std::nullopt;
  std::stable_sort(faults.begin(), faults.end(),
                   [](auto* a, auto* b) { return a->stage < b->stage; });
  BlockCell cell = cell_;
  cell.format = format;
  const Conversion cast = element_cell(cell);
  // A setting may have taken the zero point away, and with it the cast that the faults are of.
  if (cast.to != element_cell(cell_).to) return std::nullopt;
  Trace trace = Trace::of(cast, {}, {input});
  for (const Explanation* fault : faults) fault->apply(trace);
  return trace.result.bits;
}

// None if the theory leaves the lane's element to the judge.
std::vector<std::uint8_t> BlockPredictor::elements_by(const BlockTheory& theory,
                                                      const Footing& footing, const Block& block,
                                                      std::size_t lane) {
  const BlockFormat& format = block.format;
  if (footing.lanes != Footing::Lanes::bound) return {};
  std::optional<reference::Value> scaled;
  bool has_band = false;
  for (const BlockExplanation* term : theory) {
    if (scaled || !term->scaled) continue;
    scaled = term->scaled(block, lane);
    has_band = term->has_band;
  }
  const bool is_predicted = scaled.has_value();
  if (!is_predicted) {
    const auto is_of_cast = [](const BlockExplanation* term) { return term->of_cast.has_value(); };
    if (std::none_of(theory.begin(), theory.end(), is_of_cast)) return {};
    scaled = reference::scaled_input(format, block.scale, lane,
                                     reference::decode(cell_.from, block.inputs[lane]));
    has_band = footing.has_band && !divides_exactly(format, block.scale);
  }
  std::vector<reference::Value> tried = {*scaled};
  if (has_band && scaled->is_finite()) {
    const std::array<reference::Value, 2> band = band_around(*scaled);
    tried.insert(tried.end(), band.begin(), band.end());
  }
  // A cast's own input is an f32, which may have underflowed.
  if (!is_predicted && scaled->is_finite() &&
      reference::round_into(Format::f32, *scaled, Round::rint, false) << 33 == 0)
    tried.push_back(reference::finite(scaled->negative, {0}));
  std::vector<std::uint8_t> elements;
  for (const reference::Value& value : tried) {
    const std::optional<std::uint64_t> cast = cast_by(theory, format, as_cast_input(format, value));
    if (!cast) {
      elements.push_back(reference::convert_element(format, value));
    } else if (format.zero_point != 0 && !format.zero_first) {
      elements.push_back(reference::convert_element(format, reference::decode(Format::i16, *cast)));
    } else {
      elements.push_back(*cast);
    }
    // mxint8 may clamp at either.
    if (is_mxint8(format) && elements.back() == 0x80) elements.push_back(0x81);
    if (is_mxint8(format) && !cast &&
        reference::round_into(Format::i8, value, format.round, true) == 0x80)
      elements.push_back(0x80);
  }
  return elements;
}

bool BlockPredictor::gives_lane(const BlockTheory& theory, const Footing& footing,
                                const Block& block, const JudgedAnswer& answer) {
  const std::size_t lane = answer.lane;
  const std::uint32_t got = judge_.answer(block, lane);
  const Format format = cell_.has_values() ? cell_.to : block.format.element;
  // To leave a wrong answer open is not to give it.
  const auto is_right_now = [&] {
    const Ruling ruling = judge_.lane(footing, block, lane);
    if (ruling != Ruling::open || !answer.wrong) return ruling != Ruling::wrong;
    return judge_.compare(format, judge_.expected(footing, block, lane), got) != Ruling::wrong;
  };
  // Between two right answers it need not choose.
  const auto gives_answer = [&](std::uint32_t predicted) {
    return judge_.compare(format, predicted, got) != Ruling::wrong ||
           (judge_.ruling(footing, block, lane, predicted) != Ruling::wrong && is_right_now());
  };
  for (const BlockExplanation* term : theory) {
    if (const auto predicted = term->answer ? term->answer(block, lane) : std::nullopt)
      return gives_answer(*predicted);
  }
  if (!cell_.has_inputs()) {
    const std::optional<std::uint64_t> decoded =
        cast_by(theory, block.format, block.elements[lane]);
    if (!decoded || *decoded == reference::convert(element_cell(cell_), block.elements[lane]).bits)
      return is_right_now();
    const reference::Value product = reference::dequantized(
        block.format, block.scale, lane, reference::decode(Format::f32, *decoded));
    const std::array<reference::Value, 2> band =
        footing.has_band ? band_around(product) : std::array{product, product};
    const auto code = [&](std::size_t end) {
      return reference::round_into(format, band[end], Round::rint, false);
    };
    return gives_answer(code(0)) || (code(0) <= got && got <= code(1));
  }
  const std::vector<std::uint8_t> elements = elements_by(theory, footing, block, lane);
  if (elements.empty()) return is_right_now();
  return std::any_of(elements.begin(), elements.end(), [&](std::uint8_t element) {
    return judge_.against_element(footing, block, lane, element, got) != Ruling::wrong;
  });
}

}  // namespace castcheck
