// A format's limits and special codes, for people.
#pragma once

#include <string>

#include "castcheck/types.h"

namespace castcheck {

// Of a float.
std::uint64_t least_normal_code(Format format);

// A line for each fact.
std::string format_sheet(Format format);

}  // namespace castcheck
