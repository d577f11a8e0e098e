// Conversions whose wrong answer depends on the input alone. Each is written as such bugs are
// found, and shares nothing with the explanations that must recognise it.
#include <algorithm>
#include <array>
#include <cmath>

#include "harness/tests/catalogue/parts.h"

namespace castcheck::catalogue {
namespace {

using Code = std::uint64_t;

constexpr Code kSign = 0x80000000;
constexpr Code kInfinity = 0x7F800000;

float as_float(Code x) { return std::bit_cast<float>(static_cast<std::uint32_t>(x)); }
Code code_of(float x) { return std::bit_cast<std::uint32_t>(x); }
float magnitude(Code x) { return std::fabs(as_float(x)); }
bool is_nan(Code x) { return (x & ~kSign) > kInfinity; }

Code right(const Conversion& cell, Code x) { return right_answer(cell, x).bits; }

Code half_up_to_bf16(Code x) { return (x + 0x8000) >> 16; }

Code even_to_bf16(Code x) {
  return is_nan(x) ? (x >> 16) | 0x40 : (x + 0x7FFF + ((x >> 16) & 1)) >> 16;
}

// ---- Rounding

Code double_through_float(const Conversion&, Code x) {
  return even_to_bf16(code_of(static_cast<float>(std::bit_cast<double>(x))));
}

Code integer_through_float(const Conversion&, Code x) {
  return even_to_bf16(code_of(static_cast<float>(static_cast<std::int64_t>(x))));
}

Code float_through_half(const Conversion& cell, Code x) {
  return right({Format::f16, cell.to}, right({cell.from, Format::f16}, x));
}

Code chopped_to_float_first(const Conversion& cell, Code x) {
  return right({Format::f32, cell.to}, right({cell.from, Format::f32, Round::trunc}, x));
}

Code high_word_only(const Conversion& cell, Code x) {
  return right(cell, std::isnan(std::bit_cast<double>(x)) ? x : x >> 32 << 32);
}

Code add_half_and_shift(const Conversion&, Code x) {
  return (x & 0x7FFF) > 0x7C00 ? 0x7E : (x + 0x80) >> 8;
}

Code midpoint_table(const Conversion&, Code x) {
  constexpr std::array<float, 7> kMidpoints = {0.25, 0.75, 1.25, 1.75, 2.5, 3.5, 5};
  Code code = (x & kSign) >> 28;
  for (const float midpoint : kMidpoints) code += magnitude(x) >= midpoint ? 1 : 0;
  return code;
}

Code golden_script(const Conversion&, Code x) {
  if (is_nan(x)) return 0;
  return (x & kSign) >> 16 | std::min<Code>(half_up_to_bf16(x & ~kSign), 0x7F7F);
}

Code bias_without_parity(const Conversion&, Code x) {
  return is_nan(x) ? 0x7FC0 : (x + 0x7FFF) >> 16;
}

Code floor_of_plus_half(const Conversion&, Code x) {
  if (is_nan(x)) return 0;
  const double whole = std::floor(static_cast<double>(as_float(x)) + 0.5);
  return static_cast<std::int64_t>(std::clamp(whole, -0x1p31, 0x1p31 - 1));
}

Code integer_chopped(const Conversion&, Code x) {
  const std::int64_t value = static_cast<std::int32_t>(x);
  const Code size = std::abs(value);
  const int dropped = std::max(static_cast<int>(std::bit_width(size)) - 8, 0);
  return (value < 0 ? 0x8000 : 0) | code_of(static_cast<float>(size >> dropped << dropped)) >> 16;
}

Code fields_rounded_apart(const Conversion& cell, Code x) {
  if (!(magnitude(x) >= 0x1p-6F && magnitude(x) <= 448)) return right(cell, x);
  const Code exponent = ((x >> 23) & 0xFF) - 127 + 7;
  const Code mantissa = ((x + 0x7FFFF + ((x >> 20) & 1)) >> 20) & 7;
  return (x & kSign) >> 24 | exponent << 3 | mantissa;
}

Code exponent_field_only(const Conversion&, Code x) {
  return is_nan(x) ? 0xFF : std::min<Code>((x >> 23) & 0xFF, 0xFE);
}

// Three rows of a table by exponent hold a shift that is one too long.
Code bad_table_rows(const Conversion& cell, Code x) {
  const Code exponent = (x >> 23) & 0xFF;
  const Code code = right(cell, x);
  return exponent >= 131 && exponent <= 133 ? (code & 0xFC00) | (code & 0x3FF) >> 1 : code;
}

// ---- The top of the range

Code range_test_first(const Conversion& cell, Code x) {
  return magnitude(x) > 57344 ? (x & kSign) >> 24 | 0x7C : right(cell, x);
}

Code top_binade_clamped(const Conversion& cell, Code x) {
  return magnitude(x) >= 256 ? (x & kSign) >> 24 | 0x7E : right(cell, x);
}

Code clamp_then_round(const Conversion&, Code x) {
  const float value = as_float(x);
  if (is_nan(x)) return 0;
  if (value >= 128) return 0x7F;
  if (value <= -129) return 0x80;
  return std::lrint(value) & 0xFF;
}

Code always_saturates(const Conversion& cell, Code x) {
  return right(cell, is_nan(x) ? x : code_of(std::clamp(as_float(x), -65504.0F, 65504.0F)));
}

Code never_saturates(const Conversion& cell, Code x) { return right({cell.from, cell.to}, x); }

Code plain_narrowing(const Conversion&, Code x) { return x & 0xFF; }

Code negation_overflows(const Conversion& cell, Code x) {
  if (x < 0x80) return right(cell, x);
  return 0x8000 | right(cell, (0 - x) & 0x7F);
}

// ---- The bottom of the range

Code subnormals_chopped(const Conversion& cell, Code x) {
  if (!(magnitude(x) < 1)) return right(cell, x);
  return (x & kSign) >> 28 | static_cast<Code>(magnitude(x) * 2);
}

Code denormals_are_zero(const Conversion&, Code x) {
  return even_to_bf16((x & kInfinity) == 0 ? x & kSign : x);
}

Code flush_to_zero(const Conversion& cell, Code x) {
  const Code code = right(cell, x);
  return (code & 0x7C00) == 0 ? code & 0x8000 : code;
}

Code narrow_exponent(const Conversion& cell, Code x) {
  if (!std::isfinite(as_float(x)) || as_float(x) == 0) return right(cell, x);
  const auto exponent = static_cast<std::int8_t>(std::ilogb(as_float(x)));
  return exponent > 15 ? (x & kSign) >> 24 | 0x6F : right(cell, x);
}

Code early_underflow(const Conversion& cell, Code x) {
  return magnitude(x) < 0x1p-22F ? 0 : right(cell, x);
}

Code sign_copied(const Conversion& cell, Code x) {
  return (x & kSign) >> 24 | right(cell, x & ~kSign);
}

Code zero_shortcut(const Conversion& cell, Code x) {
  return magnitude(x) <= 0x1p-17F ? 0 : right(cell, x);
}

Code scale_shifted(const Conversion&, Code x) { return x == 0xFF ? 0x7FC00000 : x << 23; }

// ---- NaN

Code nan_chopped(const Conversion&, Code x) { return is_nan(x) ? x >> 16 : even_to_bf16(x); }

Code nan_decoded(const Conversion&, Code x) {
  const int exponent = static_cast<int>(x >> 3) & 15;
  const auto significand = static_cast<float>((x & 7) | (exponent > 0 ? 8 : 0));
  return (x & 0x80) << 24 | code_of(std::ldexp(significand, std::max(exponent, 1) - 10));
}

Code nan_saturates_to_zero(const Conversion& cell, Code x) {
  return is_nan(x) ? 0 : right(cell, x);
}

// ---- Flags

Answer underflow_by_result(const Conversion& cell, Code x) {
  Answer answer = right_answer(cell, x);
  if ((answer.bits & kInfinity) != 0) answer.flags &= ~kUnderflow;
  return answer;
}

Answer tiny_before_rounding(const Conversion& cell, Code x) {
  Answer answer = right_answer(cell, x);
  if (magnitude(x) < 0x1p-14F && answer.flags != 0) answer.flags |= kUnderflow;
  return answer;
}

Answer never_inexact(const Conversion& cell, Code x) {
  Answer answer = right_answer(cell, x);
  answer.flags &= ~kInexact;
  return answer;
}

Answer every_nan_signals(const Conversion& cell, Code x) {
  return is_nan(x) ? Answer{0x7E00, kInvalid} : right_answer(cell, x);
}

}  // namespace

#define CASTCHECK_BY_NAME(function) \
  { #function, each < function> }

Converters element_faults() {
  return {
      CASTCHECK_BY_NAME(double_through_float), CASTCHECK_BY_NAME(integer_through_float),
      CASTCHECK_BY_NAME(float_through_half),   CASTCHECK_BY_NAME(chopped_to_float_first),
      CASTCHECK_BY_NAME(high_word_only),       CASTCHECK_BY_NAME(add_half_and_shift),
      CASTCHECK_BY_NAME(midpoint_table),       CASTCHECK_BY_NAME(golden_script),
      CASTCHECK_BY_NAME(bias_without_parity),  CASTCHECK_BY_NAME(floor_of_plus_half),
      CASTCHECK_BY_NAME(integer_chopped),      CASTCHECK_BY_NAME(fields_rounded_apart),
      CASTCHECK_BY_NAME(exponent_field_only),  CASTCHECK_BY_NAME(bad_table_rows),
      CASTCHECK_BY_NAME(range_test_first),     CASTCHECK_BY_NAME(top_binade_clamped),
      CASTCHECK_BY_NAME(clamp_then_round),     CASTCHECK_BY_NAME(always_saturates),
      CASTCHECK_BY_NAME(never_saturates),      CASTCHECK_BY_NAME(plain_narrowing),
      CASTCHECK_BY_NAME(negation_overflows),   CASTCHECK_BY_NAME(subnormals_chopped),
      CASTCHECK_BY_NAME(denormals_are_zero),   CASTCHECK_BY_NAME(flush_to_zero),
      CASTCHECK_BY_NAME(narrow_exponent),      CASTCHECK_BY_NAME(early_underflow),
      CASTCHECK_BY_NAME(sign_copied),          CASTCHECK_BY_NAME(zero_shortcut),
      CASTCHECK_BY_NAME(scale_shifted),        CASTCHECK_BY_NAME(nan_chopped),
      CASTCHECK_BY_NAME(nan_decoded),          CASTCHECK_BY_NAME(nan_saturates_to_zero),
      CASTCHECK_BY_NAME(underflow_by_result),  CASTCHECK_BY_NAME(tiny_before_rounding),
      CASTCHECK_BY_NAME(never_inexact),        CASTCHECK_BY_NAME(every_nan_signals),
  };
}

}  // namespace castcheck::catalogue
