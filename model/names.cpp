#include "model/names.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <stdexcept>

#include "model/cells.h"
#include "model/format.h"

namespace castcheck {
namespace {

constexpr std::array<std::string_view, kRoundCount> kRoundNames = {
    "rint", "round", "floor", "ceil", "trunc", "odd", "hybrid"};
constexpr std::array<std::string_view, kRoundCount> kRoundAliases = {
    "rne rn nearest-even near_even",
    "rna nearest-away near_maxMag",
    "rd down min",
    "ru up max",
    "rz rtz minMag truncwithoverflow",
    "ro jam",
    ""};
constexpr std::array<std::string_view, 2> kProfileNames = {"ieee", "ascend"};
constexpr std::array<std::string_view, 2> kOnOff = {"off", "on"};
constexpr std::array<std::string_view, kCaseClassCount> kCaseClassNames = {
    "nan", "infinity", "zero", "overflow", "tiny", "tie", "rounded", "exact"};

bool has_word(std::string_view words, const std::string& word) {
  return !word.empty() && word.find(' ') == std::string::npos &&
         (' ' + lowercase(words) + ' ').find(' ' + word + ' ') != std::string::npos;
}

std::string lowercase_without(std::string_view prefix, std::string_view text) {
  std::string lower = lowercase(text);
  if (lower.starts_with(prefix)) lower.erase(0, prefix.size());
  return lower;
}

std::invalid_argument unknown(std::string_view what, std::string_view text,
                              std::span<const std::string_view> choices) {
  std::string message("unknown ");
  message.append(what).append(" ").append(in_quotes(text)).append("; choose from");
  for (const std::string_view choice : choices) message.append(" ").append(choice);
  return std::invalid_argument(message);
}

}  // namespace

std::string lowercase(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return lower;
}

std::string in_quotes(std::string_view text) {
  constexpr std::size_t kLongest = 120;
  std::string quoted = "'";
  for (const char c : text.substr(0, kLongest)) {
    const auto byte = static_cast<unsigned char>(c);
    if (byte < 0x20 || byte == 0x7F) {
      quoted.append("\\x").append(hex_digits(byte, 2));
    } else {
      quoted += c;
    }
  }
  return quoted + (text.size() > kLongest ? "...'" : "'");
}

std::size_t parse_choice(std::string_view what, std::string_view text,
                         std::span<const std::string_view> choices) {
  const std::string lower = lowercase(text);
  for (std::size_t i = 0; i < choices.size(); ++i) {
    if (lowercase(choices[i]) == lower) return i;
  }
  throw unknown(what, text, choices);
}

std::string_view name(Format format) { return info(format).name; }
std::string_view name(Round round) { return kRoundNames.at(static_cast<std::size_t>(round)); }
std::string_view name(Profile profile) {
  return kProfileNames.at(static_cast<std::size_t>(profile));
}
std::string_view name(CaseClass case_class) {
  return kCaseClassNames.at(static_cast<std::size_t>(case_class));
}
std::string_view on_off(bool on) { return kOnOff[on ? 1 : 0]; }
std::string_view aliases(Round round) { return kRoundAliases.at(static_cast<std::size_t>(round)); }

Format parse_format(std::string_view text) {
  std::string bare = lowercase_without("dt_", text);
  if (bare.ends_with("_t")) bare.resize(bare.size() - 2);
  std::array<std::string_view, kFormats.size()> names;
  for (const FormatInfo& format : kFormats) {
    if (format.name == bare) return format.format;
    names[static_cast<std::size_t>(format.format)] = format.name;
  }
  for (const FormatInfo& format : kFormats) {
    if (has_word(format.aliases, bare)) return format.format;
  }
  if (has_word("e4m3 fp8e4m3 float8_e4m3", bare)) {
    throw std::invalid_argument("format " + in_quotes(text) +
                                " is ambiguous; choose e4m3fn (largest 448) or e4m3fnuz (240)");
  }
  throw unknown("format", text, names);
}

Round parse_round(std::string_view text) {
  const std::string bare = lowercase_without("cast_", text);
  for (std::size_t i = 0; i < kRoundCount; ++i) {
    if (kRoundNames[i] == bare || has_word(kRoundAliases[i], bare)) return static_cast<Round>(i);
  }
  throw unknown("round mode", text, kRoundNames);
}

bool is_trunc_with_overflow(std::string_view text) {
  return lowercase_without("cast_", text) == "truncwithoverflow";
}

Profile parse_profile(std::string_view text) {
  return static_cast<Profile>(parse_choice("profile", text, kProfileNames));
}

CaseClass parse_case_class(std::string_view text) {
  return static_cast<CaseClass>(parse_choice("case class", text, kCaseClassNames));
}

bool parse_on_off(std::string_view text) { return parse_choice("saturation", text, kOnOff) == 1; }

std::string hex_digits(std::uint64_t value, int digits) {
  std::string text;
  for (; value != 0 || static_cast<int>(text.size()) < digits; value >>= 4) {
    text += "0123456789ABCDEF"[value & 15];
  }
  std::reverse(text.begin(), text.end());
  return text;
}

std::string hex_code(Format format, std::uint64_t code) {
  return hex_digits(code, 2 * static_cast<int>(element_size(format)));
}

std::optional<std::uint64_t> parse_hex(std::string_view text) {
  if (text.starts_with("0x") || text.starts_with("0X")) text.remove_prefix(2);
  std::uint64_t value = 0;
  const auto parsed = std::from_chars(text.data(), text.data() + text.size(), value, 16);
  if (parsed.ec != std::errc() || parsed.ptr != text.data() + text.size()) return std::nullopt;
  return value;
}

std::string flag_names(Flags flags) {
  std::string text;
  if ((flags & kInvalid) != 0) text += "+invalid";
  if ((flags & kOverflow) != 0) text += "+overflow";
  if ((flags & kUnderflow) != 0) text += "+underflow";
  if ((flags & kInexact) != 0) text += "+inexact";
  if ((flags & ~(kInvalid | kOverflow | kUnderflow | kInexact)) != 0) text += "+other";
  return text.empty() ? "none" : text.substr(1);
}

std::string with_commas(std::uint64_t count) {
  const std::string digits = std::to_string(count);
  std::string text;
  for (std::size_t i = 0; i < digits.size(); ++i) {
    if (i > 0 && (digits.size() - i) % 3 == 0) text += ',';
    text += digits[i];
  }
  return text;
}

}  // namespace castcheck
