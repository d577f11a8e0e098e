#include "reports/block_text.h"

#include <fmt/format.h>

#include "model/text.h"

namespace castcheck {

std::string lanes_text(const ShownBlock& block) {
  const std::vector<ShownLane>& lanes = block.lanes;
  std::string text = block.first_lane > 0 ? fmt::format("from lane {}: ", block.first_lane) : "";
  for (std::size_t i = 0, end = 0; i < lanes.size(); i = end) {
    while (end < lanes.size() && lanes[end].input == lanes[i].input) ++end;
    text +=
        (i > 0 ? ", " : "") + lanes[i].input + (end - i > 1 ? fmt::format(" x {}", end - i) : "");
  }
  return block.first_lane + lanes.size() < block.length ? text + ", ..." : text;
}

std::vector<std::pair<const char*, std::string>> block_facts(const FindingKey& key,
                                                             const ShownBlock& block) {
  std::string scale = block.expected_scale;
  if (!block.got_scale.empty() && block.got_scale != scale) {
    scale = fmt::format("expected {}, got {}", scale, block.got_scale);
  } else if (!block.largest.empty()) {
    scale += block.got_scale.empty() ? " is expected; the target gives none" : ", as expected";
  }
  return {{"block", lanes_text(block)},
          {"largest", block.largest},
          {"scale", scale},
          {key.check.starts_with("quantize") ? "element" : "value", block.element}};
}

BlockTotals block_totals(const Results& results) {
  BlockTotals sum;
  for (const auto& [key, check] : results.checks) {
    if (key.suite != Suite::block || check.counts.answered() == 0) continue;
    sum.blocks += check.blocks;
    sum.zero_signs += check.zero_signs;
    const bool dequantizes = key.name.starts_with("dequantize");
    ++(!check.is_exhaustive() ? sum.sampled_checks
       : dequantizes          ? sum.swept_dequantizers
                              : sum.swept_quantizers);
    if (key.name.ends_with("whole blocks)")) ++sum.whole_block_checks;
  }
  return sum;
}

std::string exhaustive_blocks_text(const Results& results) {
  const BlockTotals sum = block_totals(results);
  std::string text;
  if (sum.swept_quantizers > 0)
    text = "every pair of a largest magnitude and an input in " +
           counted(sum.swept_quantizers, "quantizer");
  if (sum.swept_dequantizers > 0) {
    text += fmt::format("{}every pair of a scale and an element in {}", text.empty() ? "" : "; ",
                        counted(sum.swept_dequantizers, "dequantizer"));
  }
  return text.empty() ? text : "exhaustive: " + text;
}

}  // namespace castcheck
