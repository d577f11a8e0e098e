#include "model/names.h"

#include <algorithm>
#include <array>
#include <stdexcept>
#include <vector>

#include "model/cells.h"
#include "model/descriptor.h"
#include "model/format.h"

namespace castcheck {
namespace {

constexpr std::size_t kRoundCount = 8;
constexpr std::array<std::string_view, kRoundCount> kRoundNames = {
    "rint", "round", "floor", "ceil", "trunc", "odd", "hybrid", "stochastic"};
constexpr std::array<std::string_view, kRoundCount> kRoundAliases = {
    "rne rn nearest-even near_even",
    "rna nearest-away near_maxMag rmm",
    "rd down min rdn",
    "ru up max rup",
    "rz rtz minMag truncwithoverflow",
    "ro jam",
    "",
    ""};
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

// "sr-a:1" to "sr-c:32", in the order of their numbers.
const std::vector<std::string>& given_bits_names() {
  static const std::vector<std::string> names = [] {
    std::vector<std::string> all;
    for (const std::string variant : {"sr-a:", "sr-b:", "sr-c:"}) {
      for (int bits = 1; bits <= kMostRandomBits; ++bits)
        all.push_back(variant + std::to_string(bits));
    }
    return all;
  }();
  return names;
}

}  // namespace

std::string_view name(Format format) { return info(format).name; }
std::string_view name(Round round) {
  const auto number = static_cast<std::size_t>(round);
  if (takes_random_bits(round)) return given_bits_names()[number - kFirstGivenBitsMode];
  if (number >= kRoundCount) throw std::invalid_argument("the round mode is unknown");
  return kRoundNames[number];
}
std::string_view name(CaseClass case_class) {
  return kCaseClassNames.at(static_cast<std::size_t>(case_class));
}
std::string_view on_off(bool on) { return kOnOff[on ? 1 : 0]; }
std::string_view aliases(Round round) {
  return takes_random_bits(round) ? "" : kRoundAliases.at(static_cast<std::size_t>(round));
}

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
  if (has_word("e4m3 fp8e4m3", bare)) {
    throw std::invalid_argument("format " + in_quotes(text) +
                                " is ambiguous; choose e4m3fn (largest 448) or e4m3fnuz (240), or "
                                "e4m3ieee for one with infinities");
  }
  if (const auto described = parse_descriptor(bare)) return format_of(*described);
  throw std::invalid_argument(std::string(unknown_choice("format", text, names).what()) +
                              "; or give a descriptor, such as int2 or e5m6:nan=ieee");
}

Round parse_round(std::string_view text) {
  const std::string bare = lowercase_without("cast_", text);
  for (std::size_t i = 0; i < kRoundCount; ++i) {
    if (kRoundNames[i] == bare || has_word(kRoundAliases[i], bare)) return static_cast<Round>(i);
  }
  const std::vector<std::string>& given = given_bits_names();
  const auto found = std::find(given.begin(), given.end(), bare);
  if (found != given.end())
    return static_cast<Round>(kFirstGivenBitsMode + (found - given.begin()));
  const char* const with_bits = "sr-a:N, sr-b:N or sr-c:N, for N random bits from 1 to 32";
  if (bare.starts_with("sr"))
    throw std::invalid_argument("round mode " + in_quotes(text) + " must be " + with_bits);
  throw std::invalid_argument(std::string(unknown_choice("round mode", text, kRoundNames).what()) +
                              "; or " + with_bits);
}

bool is_trunc_with_overflow(std::string_view text) {
  return lowercase_without("cast_", text) == "truncwithoverflow";
}

CaseClass parse_case_class(std::string_view text) {
  return static_cast<CaseClass>(parse_choice("case class", text, kCaseClassNames));
}

bool parse_on_off(std::string_view text) { return parse_choice("saturation", text, kOnOff) == 1; }

std::string hex_code(Format format, std::uint64_t code) {
  return hex_digits(code, 2 * static_cast<int>(element_size(format)));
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

}  // namespace castcheck
