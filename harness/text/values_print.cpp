#include <fmt/format.h>

#include <algorithm>

#include "harness/text/values.h"
#include "model/format.h"
#include "model/names.h"
#include "reference/decode.h"
#include "reference/placement.h"
#include "reference/ranks.h"

namespace castcheck {
namespace {

using reference::Exact;
using reference::Integer;

constexpr std::size_t kFloatDigits = 17;
constexpr std::size_t kMidpointDigits = 22;  // enough to tell a midpoint from 64-bit neighbours

std::string decimal(bool negative, const Exact& x, std::size_t most_digits) {
  const std::string sign = negative ? "-" : "";
  if (x.significand.is_zero()) return sign + "0.0";

  // x = scaled * 10^power, exactly.
  const int power = std::min(x.exponent, 0);
  const Integer scaled =
      x.exponent < 0 ? x.significand * pow(Integer(5), -x.exponent) : x.significand << x.exponent;
  std::string digits = scaled.str();
  int leading = power + static_cast<int>(digits.size()) - 1;
  if (digits.size() > most_digits) {
    digits = ((Integer(digits.substr(0, most_digits + 1)) + 5) / 10).str();
    if (digits.size() > most_digits) ++leading;
  }
  digits.erase(digits.find_last_not_of('0') + 1);

  if (leading < -4 || leading >= static_cast<int>(most_digits)) {
    if (digits.size() > 1) digits.insert(1, 1, '.');
    return fmt::format("{}{}e{:+03}", sign, digits, leading);
  }
  if (leading < 0) return sign + "0." + std::string(-leading - 1, '0') + digits;
  digits.resize(std::max<std::size_t>(digits.size(), leading + 2), '0');
  return sign + digits.insert(leading + 1, 1, '.');
}

std::string neighbour_text(Format to, Format list, bool negative, const Integer& rank,
                           const reference::Neighbour& neighbour) {
  if (!neighbour.out_of_range) {
    return fmt::format("{} ({})", hex_code(to, neighbour.code), value_text(to, neighbour.code));
  }
  return decimal(negative, reference::value_at_rank(list, rank), kMidpointDigits) +
         " (out of range)";
}

}  // namespace

std::string value_text(Format format, std::uint64_t code) {
  if (code > code_mask(format)) return "not a code of " + std::string(name(format));
  const reference::Value value = reference::decode(format, code);
  const std::string sign = value.negative ? "-" : "";
  if (value.kind == reference::Value::Kind::signalling_nan) return sign + "snan";
  if (!value.is_finite()) return sign + (value.is_nan() ? "nan" : "inf");
  if (!is_float(format)) return sign + value.magnitude.significand.str();
  return decimal(value.negative, value.magnitude, kFloatDigits);
}

std::string fraction_text(std::uint64_t fraction) {
  // An odd one may have been rounded, which only a tiny one would show.
  if (fraction % 2 == 1 && fraction >> 32 == 0) return "under 2^-32";
  return decimal(false, {fraction, -64}, fraction % 2 == 1 ? 9 : kFloatDigits);
}

std::string between_text(Format from, Format to, std::uint64_t input) {
  using reference::Position;
  const reference::Placement placed = reference::place(from, to, input);
  if (to == Format::boolean || placed.position == Position::on_lower) return "";

  const Exact x = reference::decode(from, input).magnitude;
  const Format list = rounds_to_integral(from, to) ? Format::u64 : to;
  const bool negative = placed.negative && !is_unsigned_float(to);
  const reference::Bracket around = reference::bracket(list, x);
  const Exact middle = midpoint(reference::value_at_rank(list, around.lower_rank),
                                reference::value_at_rank(list, around.lower_rank + 1));

  std::string where = "on";
  if (placed.position != Position::midpoint) {
    const bool beyond = placed.position == Position::above_midpoint;
    const bool near = (beyond ? x - middle : middle - x) < Exact{1, around.step_exponent - 8};
    where = std::string(near ? "just " : "") + (beyond != negative ? "above" : "below");
  }
  std::string first = neighbour_text(to, list, negative, around.lower_rank, placed.lower);
  std::string second = neighbour_text(to, list, negative, around.lower_rank + 1, placed.upper);
  if (negative) std::swap(first, second);
  return fmt::format("{} and {}, {} the midpoint {}", first, second, where,
                     decimal(negative, middle, kMidpointDigits));
}

}  // namespace castcheck
