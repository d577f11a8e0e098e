#include "harness/judge/causes/blocks/explanations.h"

#include <algorithm>

#include "reference/blocks/rules.h"
#include "reports/cause_ids.h"

namespace castcheck {
namespace {

// Those about an input's bits would speak of the scaled input, which has none. Joined ones are left
// to the search.
bool can_befall_elements(const BlockCell& cell, const Explanation& explanation) {
  const std::string& id = explanation.id;
  if (!explanation.names_one_answer() || id.starts_with("flag-") || id.starts_with("tininess") ||
      id.starts_with("profile:") || single_ids(id).size() > 1)
    return false;
  return !cell.has_inputs() || (id != "inputs-flushed" && id != "decoded-as-normal" &&
                                id != "input-bytes-swapped" && !id.starts_with("reads-as:"));
}

void add_cast_faults(const BlockCell& cell, BlockExplanations& list) {
  const char* const where =
      cell.has_inputs() ? "in converting a scaled input, " : "in decoding an element, ";
  for (Explanation& explanation : explanations_for(element_cell(cell), {})) {
    if (!can_befall_elements(cell, explanation)) continue;
    const std::string& id = explanation.id;
    if (cell.has_inputs() && cell.format.family == BlockFamily::mx && id.starts_with("round:")) {
      const Round mode = parse_round(id.substr(id.find(':') + 1));
      list.push_back(other_setting(id, where + explanation.text,
                                   [mode](BlockFormat& format) { format.round = mode; }));
      list.back().of_lanes = true;
      list.back().of_scales = false;
      continue;
    }
    list.push_back({.id = explanation.id,
                    .text = where + explanation.text,
                    .of_lanes = true,
                    .cost = explanation.cost + 1,
                    .is_fitted = explanation.cost > 12});
    list.back().of_cast = std::move(explanation);
  }
}

}  // namespace

Conversion element_cell(const BlockCell& cell) {
  if (!cell.has_inputs()) return {cell.format.element, Format::f32};
  // The zero point comes after the rounding, and the clamp after that.
  const bool adds_later = cell.format.zero_point != 0 && !cell.format.zero_first;
  return {Format::f32, adds_later ? Format::i16 : cell.format.element,
          reference::element_round(cell.format), true};
}

BlockExplanation other_setting(std::string id, std::string text,
                               std::function<void(BlockFormat&)> set) {
  return {.id = std::move(id),
          .text = std::move(text),
          .change = [set = std::move(set)](Block& block) { set(block.format); },
          .of_scales = true,
          .cost = 8,
          .is_setting = true};
}

BlockExplanations block_explanations(const BlockCell& cell, const BlockHints& hints) {
  BlockExplanations list;
  if (cell.has_inputs()) {
    add_scale_faults(cell, hints, list);
    add_maximum_faults(cell, hints, list);
  }
  add_lane_faults(cell, list);
  add_narrow_arithmetic(cell, list);
  add_cast_faults(cell, list);
  return list;
}

BlockExplanations block_explanations_named(const BlockCell& cell, std::string_view id) {
  const std::size_t colon = std::min(id.find(':'), id.size());
  BlockHints hints;
  if (colon < id.size()) hints.emplace(id.substr(0, colon), id.substr(colon + 1));
  BlockExplanations named = block_explanations(cell, hints);
  std::erase_if(named, [&](const BlockExplanation& explanation) { return explanation.id != id; });
  return named;
}

bool apply_settings(const BlockCell& cell, const Cause& cause, BlockFormat& format) {
  if (!cause.fits() || !cause.scope.empty()) return false;
  Block block{format};
  bool are_all_settings = true;
  for (const std::string& id : single_ids(cause.id)) {
    const BlockExplanations named = block_explanations_named(cell, id);
    const bool is_setting = !named.empty() && named.front().is_setting;
    if (is_setting) named.front().change(block);
    are_all_settings = are_all_settings && is_setting;
  }
  format = block.format;
  return are_all_settings;
}

bool is_block_cause(std::string_view id) {
  const auto can_have_it = [&](const char* cell) {
    return !block_explanations_named(parse_block_cell(cell), id).empty();
  };
  const std::array cells = {"quantize f32 -> mx:e4m3fn",
                            "quantize f32 -> mx:e2m1:rule=rceil:size=1048576:round=round (packed)",
                            "quantize f16 -> mx:e5m2:rule=ceil",
                            "quantize f32 -> mx:mxint8",
                            "quantize f32 -> nvfp4:t=3",
                            "quantize f32 -> nvfp4:t=amax",
                            "quantize f32 -> scaled:i8:zero=1",
                            "quantize f32 -> scaled:u8:zero=1:zero-first=yes",
                            "quantize f32 -> scaled:e4m3fnuz",
                            "quantize f32 -> scaled:i4",
                            "quantize bf16 -> hif4",
                            "quantize bf16 -> hif4:recipe=ascend",
                            "dequantize mx:e4m3fn -> f32",
                            "dequantize mx:e5m2 -> f32",
                            "dequantize nvfp4 -> bf16",
                            "dequantize scaled:i8:zero=1 -> f32"};
  return std::any_of(cells.begin(), cells.end(), can_have_it);
}

}  // namespace castcheck
