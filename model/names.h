// Names, codes and counts as users read and write them.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "castcheck/types.h"

namespace castcheck {

std::string lowercase(std::string_view text);

// User text made fit for a one-line message: in quotes, shortened, control bytes escaped.
std::string in_quotes(std::string_view text);

// The index of `text` among `choices`, in any letter case. Otherwise throws
// std::invalid_argument: "unknown <what> 'text'; choose from ...".
std::size_t parse_choice(std::string_view what, std::string_view text,
                         std::span<const std::string_view> choices);

CaseClass parse_case_class(std::string_view text);
bool parse_on_off(std::string_view text);
std::string_view on_off(bool on);

// Other spellings of a mode, separated by spaces.
std::string_view aliases(Round round);

// The vendor's name for `trunc` with saturation off. parse_round reads it as `trunc`.
bool is_trunc_with_overflow(std::string_view text);

// Upper-case hex at the format's full width, with no prefix.
std::string hex_code(Format format, std::uint64_t code);
std::string hex_digits(std::uint64_t value, int digits);

// Up to 64 bits of hex in either case, with or without 0x.
std::optional<std::uint64_t> parse_hex(std::string_view text);

// "inexact+overflow", or "none".
std::string flag_names(Flags flags);

// "16,228"
std::string with_commas(std::uint64_t count);

}  // namespace castcheck
