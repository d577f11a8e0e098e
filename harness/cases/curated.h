// corpus/curated.csv, platforms.csv and board.txt, embedded at build time.
#pragma once

#include <string>
#include <vector>

#include "castcheck/types.h"
#include "harness/scripts/script.h"

namespace castcheck {

struct CuratedVector {
  Conversion cell;
  std::uint64_t input = 0;
  std::uint64_t expected = 0;
  Flags flags = 0;
  std::string why;
};

const std::vector<CuratedVector>& curated_vectors();

// Captured from the platforms. Where a profile allows any NaN, these have the platform's own.
const std::vector<CuratedVector>& platform_vectors();

// What Huawei's PyPTO examples report from an Ascend950PR board.
const Script& board_measurements();

// Throws std::logic_error if the reference departs from a vector: no verdict could be trusted.
void require_reference_agrees_with_curated_vectors();

}  // namespace castcheck
