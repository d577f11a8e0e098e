// Judges a quantizer's or a dequantizer's answers that came in files.
#pragma once

#include "harness/checks/files/block_files.h"
#include "reports/report.h"

namespace castcheck {

// The f32 that came with the answers as their tensor scale, or as its reciprocal g.
struct StoredTensorScale {
  std::uint32_t code = 0;
  bool is_inverse = false;

  BlockFormat applied_to(BlockFormat format) const;
};

// Finds the causes too. Under `t=amax`, `stored` is judged, and the blocks under it. Throws if
// nothing in the files binds the target.
void judge_block_files(BlockCell cell, const BlockPaths& paths, const BlockFileOptions& options,
                       std::optional<StoredTensorScale> stored, const Policy& policy,
                       Results& results);

}  // namespace castcheck
