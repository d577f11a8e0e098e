// Ways in which quantizers and dequantizers go wrong, each as a change to the work on one block.
#pragma once

#include "harness/judge/blocks/evidence.h"
#include "harness/judge/causes/explanations.h"
#include "reference/exact.h"

namespace castcheck {

// Most have just one of the functions. Where that gives nothing, the step is done rightly. The
// block's `scale` is the one that its lanes are under.
struct BlockExplanation {
  std::string id;  // stable: users name it in known-deviation files
  std::string text;

  // To the format, the inputs, or the order of the answers, before the judge sees them.
  std::function<void(Block&)> change;
  // The scales that it may give, from the code of the largest magnitude.
  std::function<std::optional<Interval>(const Block&, std::uint32_t largest)> scale;
  // What a lane converts to its element, in place of the scaled input.
  std::function<std::optional<reference::Value>(const Block&, std::size_t lane)> scaled;
  // The element or the value that a lane gets.
  std::function<std::optional<std::uint32_t>(const Block&, std::size_t lane)> answer;
  // A fault in the cast of element_cell().
  std::optional<Explanation> of_cast;

  bool of_scales = false;  // which answers of a quantizer it is tried on
  bool of_lanes = false;
  int cost = 10;            // of two that fit, the cheaper is named
  bool is_fitted = false;   // its number was read off the answers, so a few fit by chance
  bool is_loose = false;    // it also gives some answers of any other inexact arithmetic
  bool is_setting = false;  // `change` only declares another format
  bool has_band = false;    // `scaled` is only as exact as f32 arithmetic

  bool is_tried_on(const BlockCell& cell, Fault fault) const {
    if (cell.operation == BlockOperation::fake_quantize) return fault == Fault::value;
    return fault == Fault::scale ? of_scales : fault == Fault::value && of_lanes;
  }
};

using BlockExplanations = std::vector<BlockExplanation>;

// From f32 to a quantizer's elements, or from a dequantizer's to f32.
Conversion element_cell(const BlockCell& cell);

// The numbers that the explanations with one should be tried with, as text, by the start of their
// ids: "least" has "2^-6".
using BlockHints = std::multimap<std::string, std::string>;
BlockHints hints_from(const BlockEvidence& evidence);

BlockExplanations block_explanations(const BlockCell& cell, const BlockHints& hints);

// Those with this id; none if the cell can have no such cause.
BlockExplanations block_explanations_named(const BlockCell& cell, std::string_view id);
// Whether some cell can.
bool is_block_cause(std::string_view id);

// If the cause only says that the target has another format, changes this one to it.
bool apply_settings(const BlockCell& cell, const Cause& cause, BlockFormat& format);

// ---- The parts of the list ----

// scale_faults.cpp
void add_scale_faults(const BlockCell& cell, const BlockHints& hints, BlockExplanations& list);
// maximum_faults.cpp
void add_maximum_faults(const BlockCell& cell, const BlockHints& hints, BlockExplanations& list);
// lane_faults.cpp
void add_lane_faults(const BlockCell& cell, BlockExplanations& list);
// narrow_arithmetic.cpp
void add_narrow_arithmetic(const BlockCell& cell, BlockExplanations& list);

// Another format, as a cause.
BlockExplanation other_setting(std::string id, std::string text,
                               std::function<void(BlockFormat&)> set);

// The hints of one kind that `parse` accepts.
template <class Parse>
auto hinted(const BlockHints& hints, const std::string& kind, Parse parse) {
  std::vector<decltype(parse(std::string()))> numbers;
  for (auto [hint, end] = hints.equal_range(kind); hint != end; ++hint) {
    try {
      numbers.push_back(parse(hint->second));
    } catch (const std::invalid_argument&) {
      // The id of a deviation may hold anything. It then names no cause.
    }
  }
  return numbers;
}

}  // namespace castcheck
