// The names and codes of the vocabulary, as users read and write them.
#pragma once

#include "castcheck/types.h"
#include "model/text.h"

namespace castcheck {

CaseClass parse_case_class(std::string_view text);
bool parse_on_off(std::string_view text);
std::string_view on_off(bool on);

// Other spellings of a mode, separated by spaces.
std::string_view aliases(Round round);

// The vendor's name for `trunc` with saturation off. parse_round reads it as `trunc`.
bool is_trunc_with_overflow(std::string_view text);

// Upper-case hex at the format's full width, with no prefix.
std::string hex_code(Format format, std::uint64_t code);

// "inexact+overflow", or "none".
std::string flag_names(Flags flags);

}  // namespace castcheck
