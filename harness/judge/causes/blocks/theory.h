// A quantizer as a whole: the reference, with some explanations acting on it.
#pragma once

#include "harness/judge/causes/blocks/explanations.h"

namespace castcheck {

using BlockTheory = std::vector<const BlockExplanation*>;

// The code, in the source of element_cell(), of a scaled input. It rounds as the input does.
std::uint32_t as_cast_input(const BlockFormat& format, const reference::Value& scaled);

class BlockPredictor {
 public:
  BlockPredictor(const BlockCell& cell, Rigour rigour);

  // Whether the theory gives each of these answers of the block.
  std::vector<bool> gives(const BlockTheory& theory, const Block& block,
                          std::span<const JudgedAnswer> answers);

  // The rules leave that scale to the target. A maximum that is taken for zero then gets it too.
  void learn_scale_of_zeros(std::span<const KeptBlock* const> blocks);

  // With the reference's answers in place of these.
  Block corrected(Block block, std::span<const JudgedAnswer> answers);

 private:
  std::optional<Interval> scales_by(const BlockTheory& theory, const Block& block, bool is_changed);
  bool gives_scale(const BlockTheory& theory, const Block& block, const Block& changed,
                   bool is_wrong);
  bool gives_lane(const BlockTheory& theory, const Footing& footing, const Block& block,
                  const JudgedAnswer& answer);
  std::vector<std::uint8_t> elements_by(const BlockTheory& theory, const Footing& footing,
                                        const Block& block, std::size_t lane);
  std::optional<std::uint64_t> cast_by(const BlockTheory& theory, const BlockFormat& format,
                                       std::uint32_t input) const;

  BlockCell cell_;
  BlockJudge judge_;
  std::optional<std::uint32_t> scale_of_zeros_;
};

}  // namespace castcheck
