// The inputs on which converters go wrong, derived from the two formats.
#pragma once

#include <vector>

#include "castcheck/types.h"

namespace castcheck {

using Codes = std::vector<std::uint64_t>;

// One list of source codes for each kind of boundary, in both signs, ascending and distinct.
// `density` multiplies the spread within a binade and the random inputs.
std::vector<Codes> boundary_kinds(Format from, Format to, std::uint64_t seed, unsigned density);

}  // namespace castcheck
