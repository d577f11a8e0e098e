// What to ask of a stochastic converter, beyond a level's inputs.
#pragma once

#include <cstdint>
#include <vector>

#include "harness/cases/boundary.h"
#include "reference/placement.h"

namespace castcheck {

// In a mode with given bits, the R to try with an input: the least, the greatest, the two beside
// its flip, and one more on each side. They ascend, and depend on no seed, so that naming the input
// is enough to try them again.
std::vector<std::uint32_t> randoms_to_try(Round round, std::uint64_t input,
                                          const reference::Placement& placed);

inline constexpr std::size_t kDrawnInputs = 2048;

// Under `stochastic`, inputs on which to measure bias. They lie between two values of the target,
// evenly over the step, in both signs, and from the first step to the last. They are in no order
// and may repeat; there are fewer than `count` only if the pair has hardly any.
Codes inputs_to_draw(Format from, Format to, std::size_t count, std::uint64_t seed);

}  // namespace castcheck
