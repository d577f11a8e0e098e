// Moves a fuzzed call onto what random bytes seldom reach: ties, thresholds, subnormals and NaNs.
#pragma once

#include "harness/fuzzing/decode.h"
#include "model/hash.h"

namespace castcheck {

void mutate_call(FuzzedCall& call, std::span<const Conversion> cells, Random& random);

}  // namespace castcheck
