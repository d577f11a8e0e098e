// The inputs that a level gives to a pair of formats.
#pragma once

#include "harness/cases/boundary.h"
#include "reports/report.h"

namespace castcheck {

inline constexpr std::uint64_t kDefaultSeed = 1;

// Ascending and distinct, as are the next one's. At `exhaustive`, a source of 17 to 32 bits gets
// its boundary inputs here; a sweep covers the rest.
Codes level_inputs(Format from, Format to, Level level, std::uint64_t seed);

// The same, but denser for a cell of such a source that no sweep covers.
Codes level_inputs(const Conversion& cell, Level level, std::uint64_t seed);

// At most `limit` inputs, with an equal share for every kind of boundary that can fill one.
Codes thinned_inputs(Format from, Format to, std::size_t limit, std::uint64_t seed);

// As many of those as diagnosis samples, whatever the seed. They hold until another pair's are
// asked for.
const Codes& probe_inputs(Format from, Format to);

// One that converts exactly and raises no flag, if the pair has any: 1 in the standard pairs.
std::uint64_t harmless_input(Format from, Format to);

void sort_distinct(Codes& codes);

}  // namespace castcheck
