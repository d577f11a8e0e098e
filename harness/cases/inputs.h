// The inputs that a level gives to a pair of formats.
#pragma once

#include <string_view>

#include "harness/cases/boundary.h"

namespace castcheck {

inline constexpr std::uint64_t kDefaultSeed = 1;

enum class Level : std::uint8_t { quick, standard, exhaustive };

std::string_view name(Level level);
Level parse_level(std::string_view text);

// Ascending and distinct, as are the next one's. At `exhaustive`, a 32-bit source gets its
// boundary inputs here; a sweep covers the rest.
Codes level_inputs(Format from, Format to, Level level, std::uint64_t seed);

// At most `limit` inputs, with an equal share for every kind of boundary that can fill one.
Codes thinned_inputs(Format from, Format to, std::size_t limit, std::uint64_t seed);

void sort_distinct(Codes& codes);

}  // namespace castcheck
