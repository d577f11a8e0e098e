// Checks the value and flags of every input in a range of a source of 17 to 32 bits.
#pragma once

#include <span>

#include "harness/checks/elements/exercise.h"

namespace castcheck {

struct Sweep {
  Conversion cell;
  std::uint32_t first = 0;
  std::uint32_t count = 0;  // a power of two, at most half of the codes, that divides `first`
  std::uint64_t seed = 0;
  // Those in the range also get the whole exercise: positions, shapes and every variant. So do the
  // inputs that known deviations name. Ascending.
  std::span<const std::uint64_t> boundary_inputs;
  ShapeWork shapes;
};

// Each input is counted once. Throws std::logic_error if the exact model contradicts the fast
// oracle.
Results sweep(Target& target, const Sweep& work, const Policy& policy);

}  // namespace castcheck
