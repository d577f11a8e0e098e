// From a code to its value.
#pragma once

#include <cstdint>

#include "castcheck/types.h"
#include "reference/exact.h"

namespace castcheck::reference {

// Bits above the format's width are ignored, and so is padding.
Value decode(Format format, std::uint64_t code);

}  // namespace castcheck::reference
