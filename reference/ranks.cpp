#include "reference/ranks.h"

#include <algorithm>

#include "model/format.h"
#include "reference/hif8.h"

namespace castcheck::reference {
namespace {

// The rank of 2^exponent.
int hif8_first_rank(int exponent) {
  const int listed = std::min(exponent, hif8::kGreatestExponent);
  int rank = 1;
  for (int e = hif8::kLeastExponent; e < listed; ++e) rank += 1 << hif8::mantissa_bits(e);
  return rank + ((exponent - listed) << hif8::mantissa_bits(listed));
}

// Within one binade the listed values are evenly spaced; `origin` is the rank that 0 would have.
Bracket in_even_steps(const Exact& x, int step_exponent, const Integer& origin) {
  return {whole_steps(x, step_exponent) + origin, step_exponent,
          position_in_step(x, step_exponent)};
}

bool has_uneven_first_step(Format format) {
  return info(format).low == Low::zero && info(format).mantissa_bits > 0;
}

Position position_in_first_gap(Format format, const Exact& x) {
  if (x.significand.is_zero()) return Position::on_lower;
  const Exact middle = midpoint({0}, least_normal(format));
  if (x < middle) return Position::below_midpoint;
  return middle < x ? Position::above_midpoint : Position::midpoint;
}

}  // namespace

Position position_in_step(const Exact& x, int step_exponent) {
  const int fraction_bits = step_exponent - x.exponent;
  if (fraction_bits <= 0 || x.significand.is_zero()) return Position::on_lower;
  const int lowest_set_bit = static_cast<int>(lsb(x.significand));
  const int half_bit = fraction_bits - 1;
  if (lowest_set_bit > half_bit) return Position::on_lower;
  if (lowest_set_bit == half_bit) return Position::midpoint;
  return bit_test(x.significand, half_bit) ? Position::above_midpoint : Position::below_midpoint;
}

int least_normal_exponent(Format format) {
  if (format == Format::hif8) return hif8::kLeastNormalExponent;
  const bool field_0_is_normal = !has_zero(format) || has_uneven_first_step(format);
  return (field_0_is_normal ? 0 : 1) - info(format).bias;
}

Exact least_normal(Format format) {
  if (!has_uneven_first_step(format)) return {1, least_normal_exponent(format)};
  const int mantissa_bits = info(format).mantissa_bits;
  return {power_of_two(mantissa_bits) + 1, least_normal_exponent(format) - mantissa_bits};
}

bool is_below_least_normal(Format format, const Exact& magnitude) {
  if (magnitude.significand.is_zero()) return true;
  const int above = binade(magnitude) - least_normal_exponent(format);
  return above < 0 || (above == 0 && magnitude < least_normal(format));
}

bool in_first_gap(Format format, const Exact& magnitude) {
  return has_uneven_first_step(format) && is_below_least_normal(format, magnitude);
}

std::uint64_t fraction_of_step(Format format, const Exact& magnitude, const Bracket& around) {
  if (around.position == Position::on_lower) return 0;
  if (!in_first_gap(format, magnitude)) {
    const int unit = around.step_exponent - 64;
    const bool cut = position_in_step(magnitude, unit) != Position::on_lower;
    return static_cast<std::uint64_t>(whole_steps(magnitude, unit) & ~std::uint64_t{0}) |
           (cut ? 1 : 0);
  }
  const Exact step = least_normal(format);
  const int unit = step.exponent - 64;
  const Integer units = whole_steps(magnitude, unit);
  const bool cut =
      position_in_step(magnitude, unit) != Position::on_lower || units % step.significand != 0;
  return static_cast<std::uint64_t>(units / step.significand) | (cut ? 1 : 0);
}

int mantissa_bits_in_binade(Format format, int exponent) {
  return format == Format::hif8 ? hif8::mantissa_bits(exponent) : info(format).mantissa_bits;
}

Bracket bracket(Format format, const Exact& magnitude) {
  if (!is_float(format)) return in_even_steps(magnitude, 0, 0);

  const int least = format == Format::hif8 ? hif8::kLeastExponent : least_normal_exponent(format);
  if (in_first_gap(format, magnitude)) return {0, least, position_in_first_gap(format, magnitude)};
  if (magnitude.significand.is_zero() || binade(magnitude) < least) {
    if (!has_zero(format)) return {0, least, Position::on_lower};
    return in_even_steps(magnitude, least - mantissa_bits_in_binade(format, least), 0);
  }

  const int exponent = binade(magnitude);
  const int mantissa_bits = mantissa_bits_in_binade(format, exponent);
  const std::int64_t per_binade = std::int64_t{1} << mantissa_bits;
  // A written number may lie so far past f64 that its rank does not fit 64 bits.
  const Integer first_rank = format == Format::hif8
                                 ? Integer(hif8_first_rank(exponent))
                                 : Integer(exponent + info(format).bias) * per_binade;
  return in_even_steps(magnitude, exponent - mantissa_bits, first_rank - per_binade);
}

Exact value_at_rank(Format format, const Integer& rank) {
  if (!is_float(format)) return {rank};
  if (rank.is_zero() && has_zero(format)) return {0};
  if (format == Format::hif8) {
    int exponent = hif8::kLeastExponent;
    while (hif8_first_rank(exponent + 1) <= rank) ++exponent;
    const int mantissa_bits = hif8::mantissa_bits(exponent);
    return {rank - hif8_first_rank(exponent) + (1 << mantissa_bits), exponent - mantissa_bits};
  }
  const int mantissa_bits = info(format).mantissa_bits;
  const int field = static_cast<int>(rank >> mantissa_bits);
  const bool subnormal = field == 0 && info(format).low == Low::subnormal;
  const Integer mantissa = rank - (Integer(field) << mantissa_bits);
  return {subnormal ? mantissa : mantissa + power_of_two(mantissa_bits),
          (subnormal ? 1 : field) - info(format).bias - mantissa_bits};
}

}  // namespace castcheck::reference
