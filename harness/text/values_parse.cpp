#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <stdexcept>

#include "harness/text/values.h"
#include "model/format.h"
#include "model/names.h"
#include "reference/exact.h"
#include "reference/placement.h"

namespace castcheck {
namespace {

using reference::Exact;
using reference::Integer;
using reference::Value;

constexpr std::size_t kLongestNumber = 1200;  // any f64 can be written exactly in fewer digits
constexpr int kLargestWrittenExponent = 5000;

std::optional<int> parse_exponent(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  const std::optional<int> exponent = whole_number<int>(text);
  if (!exponent) return std::nullopt;
  return std::clamp(*exponent, -kLargestWrittenExponent, kLargestWrittenExponent);
}

// digits * 10^power. A quotient with no end gets a last bit set, far below any format's precision.
Exact scale_by_ten(const Integer& digits, int power) {
  if (power >= 0) return {digits * pow(Integer(5), power), power};
  return reference::quotient({digits, power}, {pow(Integer(5), -power)}, 128);
}

std::optional<Exact> parse_magnitude(std::string_view text) {
  const bool hex = text.starts_with("0x");
  if (hex) text.remove_prefix(2);
  const std::size_t marker = text.find(hex ? 'p' : 'e');
  const auto exponent =
      marker == std::string_view::npos ? 0 : parse_exponent(text.substr(marker + 1));

  const std::string_view alphabet = hex ? "0123456789abcdef" : "0123456789";
  Integer digits;
  int digit_count = 0;
  std::optional<int> point;
  for (const char c : text.substr(0, marker)) {
    if (c == '.' && !point) {
      point = digit_count;
      continue;
    }
    if (alphabet.find(c) == std::string_view::npos) return std::nullopt;
    digits = digits * alphabet.size() + alphabet.find(c);
    ++digit_count;
  }
  if (!exponent || digit_count == 0) return std::nullopt;
  const int fraction_digits = digit_count - point.value_or(digit_count);
  if (hex) return Exact{digits, *exponent - 4 * fraction_digits};
  return scale_by_ten(digits, *exponent - fraction_digits);
}

std::optional<Value> parse_number(std::string_view text) {
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  if (text == "inf" || text == "infinity") return Value{Value::Kind::infinity, negative};
  if (text == "nan") return Value{Value::Kind::quiet_nan, negative};
  const auto magnitude = text.size() <= kLongestNumber ? parse_magnitude(text) : std::nullopt;
  if (!magnitude) return std::nullopt;
  return reference::finite(negative, *magnitude);
}

}  // namespace

ParsedValue parse_value(Format format, std::string_view text) {
  const std::string lower = lowercase(text);
  const auto refusal = [&](std::string_view why) {
    return std::invalid_argument(
        fmt::format("{} is not a value of {}: {}", in_quotes(text), name(format), why));
  };
  if (lower.starts_with("0x") && lower.find_first_of(".p") == std::string::npos) {
    const auto code = parse_hex(lower);
    if (code && *code <= code_mask(format)) return {*code};
    throw refusal("its codes are 0x0 to 0x" + hex_code(format, code_mask(format)));
  }
  const auto value = parse_number(lower);
  if (!value)
    throw refusal("write a decimal (1.5), a hex float (0x1.8p0), bits (0x3F), inf or nan");

  // `bool` is read as the narrowest unsigned integer, and then held to 0 and 1.
  const Format to = format == Format::boolean ? Format::u4 : format;
  const Conversion nearest{to == Format::u64 ? Format::i64 : Format::u64, to};
  const reference::Result result =
      reference::conclude(nearest, reference::place(*value, to)).result;
  if ((result.flags & (kInvalid | kOverflow)) != 0 || result.bits > code_mask(format)) {
    throw refusal("it is out of the format's range");
  }
  if (!is_float(format) && result.flags != 0) throw refusal("it is not a whole number");
  return {result.bits, result.flags != 0};
}

std::uint64_t parse_code(Format format, std::string_view text) {
  const auto code = parse_hex(text);
  if (code && *code <= code_mask(format)) return *code;
  throw std::invalid_argument(
      fmt::format("{} is not a code of {} in hex", in_quotes(text), name(format)));
}

}  // namespace castcheck
