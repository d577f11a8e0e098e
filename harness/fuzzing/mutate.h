// Moves a fuzzed call onto what random bytes seldom reach: ties, thresholds, subnormals and NaNs.
#pragma once

#include "harness/fuzzing/decode.h"
#include "model/hash.h"

namespace castcheck {

void mutate_call(FuzzedCall& call, std::span<const Conversion> cells, Random& random);

// Onto the thresholds of a scale and the ties under it, and among the cells, shapes and edges. What
// the target has `compared` with is tried as a largest magnitude, an input or a scale.
void mutate_call(FuzzedBlocks& call, const FuzzedBlockCells& cells,
                 std::span<const std::uint32_t> compared, Random& random);

}  // namespace castcheck
