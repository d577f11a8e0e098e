// The judge of blocks: the scale first, and then each lane under the target's own scale.
#pragma once

#include "harness/judge/blocks/oracle.h"
#include "harness/judge/blocks/scales.h"

namespace castcheck {

enum class Ruling : std::uint8_t { passed, open, zero_sign, wrong };

enum class Rigour : std::uint8_t {
  usual,
  strict,  // open results, NaN codes and the signs of zeros must be the reference's
  exact,   // and there is no band: for our own implementation
};

// What a block's scale means for its lanes.
struct Footing {
  enum class Lanes : std::uint8_t {
    bound,
    open,
    unjudged,  // the target's scale is no number to divide by
    vanish,    // they must dequantize to zero
  };

  std::optional<Ruling> of_scale;  // nothing if the target gives none
  std::uint32_t expected_scale = 0;
  std::uint32_t scale = 0;  // the target's; under fake quantization, the one that its values show
  Lanes lanes = Lanes::bound;
  bool has_band = false;
};

class BlockJudge {
 public:
  BlockJudge(const BlockCell& cell, Rigour rigour, int memory_bits = 16);

  // Before the block's lanes, and again if another block has come between.
  Footing footing(const Block& block);
  // As if a target that gives no scale had taken this one.
  Footing footing_under(const Block& block, std::uint32_t scale);

  Ruling lane(const Footing& footing, const Block& block, std::size_t lane) {
    return ruling(footing, block, lane, answer(block, lane));
  }
  // Of any element or value in that lane.
  Ruling ruling(const Footing& footing, const Block& block, std::size_t lane, std::uint32_t got) {
    const std::uint32_t right = expected(footing, block, lane);
    if (got == right && footing.lanes == Footing::Lanes::bound && !may_be_open_)
      return Ruling::passed;
    return doubtful_ruling(footing, block, lane, right, got);
  }

  // Whether the lane may hold anything.
  bool is_open(const Footing& footing, const Block& block, std::size_t lane);

  // An element or a value, by the cell.
  std::uint32_t answer(const Block& block, std::size_t lane) const {
    return cell_.has_values() ? block.values[lane] : block.elements[lane];
  }
  std::uint32_t expected(const Footing& footing, const Block& block, std::size_t lane) {
    const std::uint8_t element = cell_.has_inputs()
                                     ? oracle_.element(footing.scale, lane, block.inputs[lane])
                                     : block.elements[lane];
    return cell_.has_values() ? oracle_.value(footing.scale, lane, element) : element;
  }

  // Of an element, or of a value that should be this element's.
  Ruling against_element(const Footing& footing, const Block& block, std::size_t lane,
                         std::uint8_t element, std::uint32_t got);
  // The elements that the values within the band of a scaled input convert to.
  std::vector<std::uint8_t> elements_near(const BlockFormat& format,
                                          const reference::Value& scaled) const;
  // Of two codes of the format: passed if they are the same result, or else zero_sign or wrong.
  Ruling compare(Format format, std::uint32_t expected, std::uint32_t got) const;

 private:
  bool are_neighbours(std::uint8_t a, std::uint8_t b);
  const ScaleRange& range_for(const Block& block);
  Ruling scale_ruling(const ScaleRange& range, std::uint32_t expected, const Block& block) const;
  void stand_on(const Block& block, std::uint32_t scale, Footing& footing);
  void stand_on_shown_scale(const Block& block, const ScaleRange& range, Footing& footing);
  bool shows_its_scale(const Block& block, const Footing& footing);
  Ruling doubtful_ruling(const Footing& footing, const Block& block, std::size_t lane,
                         std::uint32_t right, std::uint32_t got);
  bool is_open_lane(const Footing& footing, const Block& block, std::size_t lane,
                    std::uint32_t right);
  Ruling within_band(const Footing& footing, const Block& block, std::size_t lane,
                     std::uint32_t got);

  BlockCell cell_;
  Rigour rigour_;
  BlockOracle oracle_;
  bool may_be_open_ = false;  // some lanes of the block, although it is bound
  std::vector<int> order_;    // of the element codes by value, once needed; both zeros have 0
  BlockFormat ranges_format_;
  std::array<std::optional<std::pair<std::uint32_t, ScaleRange>>, 64> ranges_;
};

}  // namespace castcheck
