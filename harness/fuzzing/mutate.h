// Moves a fuzzed call onto what random bytes seldom reach: ties, thresholds, subnormals and NaNs.
#pragma once

#include "harness/fuzzing/decode.h"
#include "model/hash.h"

namespace castcheck {

void mutate_call(FuzzedCall& call, std::span<const Conversion> cells, Random& random);

// Onto the thresholds of a scale and the ties under it, and among the cells, shapes and edges.
void mutate_blocks(FuzzedBlocks& call, const FuzzedBlockCells& cells, Random& random);

}  // namespace castcheck
