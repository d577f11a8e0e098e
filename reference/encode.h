// From a sign and a rank to a code, and the special codes.
// A rank is a value's index in the ascending list of its format's non-negative values.
#pragma once

#include <cstdint>

#include "castcheck/types.h"

namespace castcheck::reference {

// The rank of the largest finite magnitude with that sign.
std::uint64_t largest_rank(Format format, bool negative = false);

// The sign is dropped where the format cannot show it. An integer keeps its low bits.
std::uint64_t encode(Format format, bool negative, std::uint64_t rank);

std::uint64_t largest_code(Format format, bool negative);

// Only for formats that have them.
std::uint64_t infinity_code(Format format, bool negative);
// A quiet NaN. Where the format has IEEE NaNs, its mantissa takes the top bits of `payload`.
std::uint64_t nan_code(Format format, bool negative, std::uint64_t payload = 0);

bool is_nan_code(Format format, std::uint64_t code);

}  // namespace castcheck::reference
