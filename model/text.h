// Text for people, whatever it is about.
#pragma once

#include <charconv>
#include <cstdint>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace castcheck {

std::string lowercase(std::string_view text);

// Control characters and bytes that are not UTF-8 become \xNN, so that a target can neither steer
// the terminal nor spoil a file. Past `most` bytes it is cut between characters, and ends in "...".
std::string printable(std::string_view text, std::size_t most = std::string::npos);

// A user's text for a one-line message: printable, shortened, and in quotes.
std::string in_quotes(std::string_view text);

// What stands between spaces.
std::vector<std::string_view> words_of(std::string_view text);

// As a shell would need it.
std::string shell_quoted(const std::string& word);

// "unknown <what> 'text'; choose from ..."
std::invalid_argument unknown_choice(std::string_view what, std::string_view text,
                                     std::span<const std::string_view> choices);

// The index of `text` among `choices`, in any letter case. Otherwise throws unknown_choice.
std::size_t parse_choice(std::string_view what, std::string_view text,
                         std::span<const std::string_view> choices);

// Upper-case hex of at least this many digits, with no prefix.
std::string hex_digits(std::uint64_t value, int digits);

// Nothing unless all of the text is one number that the type holds.
template <class Number>
std::optional<Number> whole_number(std::string_view digits, int base = 10) {
  Number number = 0;
  const auto parsed = std::from_chars(digits.data(), digits.data() + digits.size(), number, base);
  if (parsed.ec != std::errc() || parsed.ptr != digits.data() + digits.size()) return std::nullopt;
  return number;
}

// Up to 64 bits of hex in either case, with or without 0x.
std::optional<std::uint64_t> parse_hex(std::string_view text);

// "16,228"
std::string with_commas(std::uint64_t count);

// "1 cell", "16,228 cells"
std::string counted(std::uint64_t count, std::string_view noun);

}  // namespace castcheck
