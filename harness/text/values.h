// Values as people write and read them.
#pragma once

#include <string>

#include "castcheck/types.h"

namespace castcheck {

// In decimal, to at most 17 significant digits for a float: "1.0", "-0.0", "6.1e-05", "inf", "nan".
std::string value_text(Format format, std::uint64_t code);

// "3F80 (1.0) and 3F81 (1.0078125), just above the midpoint 1.00390625". Empty where the input
// does not lie between two values of the target.
std::string between_text(Format from, Format to, std::uint64_t input);

// Of Placement::fraction: "0.625".
std::string fraction_text(std::uint64_t fraction);

struct ParsedValue {
  std::uint64_t code = 0;
  bool rounded = false;  // the text is not a value of the format; `code` is the nearest
};

// Reads bits (0x3F80), a hex float (0x1.8p3), a decimal number, inf or nan. Throws
// std::invalid_argument for anything else, and for what the format cannot come near.
ParsedValue parse_value(Format format, std::string_view text);

// A code of the format in hex. Throws std::invalid_argument otherwise.
std::uint64_t parse_code(Format format, std::string_view text);

}  // namespace castcheck
