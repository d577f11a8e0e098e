// Elements and lists of them, as a device script spells them.
#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "castcheck/types.h"

namespace castcheck {

// Marks a code with bits beyond its format, which is otherwise taken for a typing error.
inline constexpr std::string_view kRawPrefix = "raw:";

enum class Spelling : std::uint8_t {
  exact,  // reads back as the same code: a short decimal where there is one, else bits
  decimal,
  bits,
};

std::string element_text(Format format, std::uint64_t code, Spelling spelling = Spelling::exact);

// "[1.5 0x7E00 0.0*6]"
std::string list_text(Format format, std::span<const std::uint64_t> codes,
                      Spelling spelling = Spelling::exact);

}  // namespace castcheck
