// A format's limits and special codes, for people.
#pragma once

#include <string>

#include "castcheck/types.h"

namespace castcheck {

// A line for each fact.
std::string format_sheet(Format format);

}  // namespace castcheck
