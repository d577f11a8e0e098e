#include "harness/cli/testfloat_names.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <utility>

#include "model/format.h"
#include "model/text.h"

namespace castcheck::cli {
namespace {

using TestFloatType = std::pair<std::string_view, std::optional<Format>>;

constexpr auto kTestFloatTypes = std::to_array<TestFloatType>({
    {"ui32", Format::u32},
    {"ui64", Format::u64},
    {"i32", Format::i32},
    {"i64", Format::i64},
    {"f16", Format::f16},
    {"bf16", Format::bf16},
    {"f32", Format::f32},
    {"f64", Format::f64},
    {"extf80", std::nullopt},
    {"f128", std::nullopt},
});

constexpr auto kTestFloatModes = std::to_array<std::pair<std::string_view, Round>>({
    {"near_even", Round::rint},
    {"neareven", Round::rint},
    {"nearest_even", Round::rint},
    {"near_maxmag", Round::round},
    {"nearmaxmag", Round::round},
    {"nearest_maxmag", Round::round},
    {"minmag", Round::trunc},
    {"min", Round::floor},
    {"max", Round::ceil},
    {"odd", Round::odd},
});

// Removes the text up to the first underscore, and returns it.
std::string_view take_name_part(std::string_view& rest) {
  const std::string_view part = rest.substr(0, rest.find('_'));
  rest.remove_prefix(std::min(part.size() + 1, rest.size()));
  return part;
}

const TestFloatType* find_testfloat_type(std::string_view text) {
  for (const TestFloatType& type : kTestFloatTypes) {
    if (type.first == text) return &type;
  }
  return nullptr;
}

std::invalid_argument no_testfloat_conversion(const std::string& word) {
  return std::invalid_argument(
      in_quotes(word) +
      " is not one of TestFloat's conversions, and castcheck checks no other function; give a "
      "name such as f32_to_f16, f64_to_ui32 or f32_roundToInt, or any cell by --from and --to");
}

Format format_in_function(std::string_view text, const std::string& word) {
  const TestFloatType* const type = find_testfloat_type(text);
  if (type == nullptr) throw no_testfloat_conversion(word);
  if (type->second) return *type->second;
  throw std::invalid_argument(fmt::format(
      "{} needs extF80 or f128, and castcheck has no format of over 64 bits", in_quotes(word)));
}

}  // namespace

bool looks_like_testfloat_function(std::string_view word) {
  const std::string lower = lowercase(word);
  std::string_view rest = lower;
  const auto is_of_a_name = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
  return find_testfloat_type(take_name_part(rest)) != nullptr && !rest.empty() &&
         std::all_of(rest.begin(), rest.end(), is_of_a_name);
}

TestFloatFunction parse_testfloat_function(const std::string& word) {
  const std::string lower = lowercase(word);
  std::string_view rest = lower;
  TestFloatFunction function{word, format_in_function(take_name_part(rest), word)};
  const std::string_view operation = take_name_part(rest);
  const bool to_whole = operation == "roundtoint";
  if (!to_whole && operation != "to") throw no_testfloat_conversion(word);
  function.to = to_whole ? function.from : format_in_function(take_name_part(rest), word);
  // f32 -> f32 would round to a whole number, which f32_to_f32 does not say.
  if ((!is_float(function.from) && !is_float(function.to)) ||
      (!to_whole && function.from == function.to) || lower.ends_with('_')) {
    throw no_testfloat_conversion(word);
  }
  if (rest.empty()) return function;

  const std::string_view variant = take_name_part(rest);
  function.exact = variant != "r";
  function.round = testfloat_round(rest);
  const bool is_known = variant == "r" || variant == "rx"
                            ? function.round && (to_whole || is_integer(function.to))
                            : variant == "x" && to_whole && rest.empty();
  if (!is_known) throw no_testfloat_conversion(word);
  return function;
}

std::optional<Round> testfloat_round(std::string_view mode) {
  const std::string lower = lowercase(mode);
  for (const auto& [text, round] : kTestFloatModes) {
    if (text == lower) return round;
  }
  return std::nullopt;
}

}  // namespace castcheck::cli
