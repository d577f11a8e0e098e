// The platform suite: what the default run checks of the built-in beyond the standard cells.
#pragma once

#include <vector>

#include "castcheck/types.h"

namespace castcheck {

// Every shipped profile with each set of its options, every added format, some descriptors, and
// each kind of stochastic rounding, in a few cells each. Ascending.
const std::vector<Conversion>& platform_cells();

}  // namespace castcheck
