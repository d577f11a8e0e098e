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
  return format == Format::e8m0 ? -info(format).bias : 1 - info(format).bias;
}

int mantissa_bits_in_binade(Format format, int exponent) {
  return format == Format::hif8 ? hif8::mantissa_bits(exponent) : info(format).mantissa_bits;
}

Bracket bracket(Format format, const Exact& magnitude) {
  if (!is_float(format)) return in_even_steps(magnitude, 0, 0);

  const int least = format == Format::hif8 ? hif8::kLeastExponent : least_normal_exponent(format);
  if (magnitude.significand.is_zero() || binade(magnitude) < least) {
    if (format == Format::e8m0) return {0, least, Position::on_lower};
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
  if (format == Format::e8m0) return {1, static_cast<int>(rank) - info(format).bias};
  if (format == Format::hif8) {
    if (rank.is_zero()) return {0};
    int exponent = hif8::kLeastExponent;
    while (hif8_first_rank(exponent + 1) <= rank) ++exponent;
    const int mantissa_bits = hif8::mantissa_bits(exponent);
    return {rank - hif8_first_rank(exponent) + (1 << mantissa_bits), exponent - mantissa_bits};
  }
  const int mantissa_bits = info(format).mantissa_bits;
  const int binades_above_least = std::max(static_cast<int>(rank >> mantissa_bits) - 1, 0);
  return {rank - (Integer(binades_above_least) << mantissa_bits),
          least_normal_exponent(format) + binades_above_least - mantissa_bits};
}

}  // namespace castcheck::reference
