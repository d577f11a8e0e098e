// What every form of a report says of the block suite.
#pragma once

#include "reports/report.h"

namespace castcheck {

// "7.0, 0.25, 0.0 x 30"; for a dequantizer, its elements.
std::string lanes_text(const ShownBlock& block);

// What a finding says of its block, as labels and texts. An empty text stands for no row.
std::vector<std::pair<const char*, std::string>> block_facts(const FindingKey& key,
                                                             const ShownBlock& block);

// Which checks tried everything, and what that was. Empty if none did.
std::string exhaustive_blocks_text(const Results& results);

struct BlockTotals {
  std::uint64_t blocks = 0;
  std::uint64_t zero_signs = 0;
  std::uint64_t swept_quantizers = 0;
  std::uint64_t swept_dequantizers = 0;
  std::uint64_t sampled_checks = 0;
  std::uint64_t whole_block_checks = 0;  // that took no short block
};

BlockTotals block_totals(const Results& results);

}  // namespace castcheck
