#include "reference/encode.h"

#include "model/format.h"
#include "reference/hif8.h"

namespace castcheck::reference {
namespace {

std::uint64_t top_bit(Format format) { return std::uint64_t{1} << (info(format).bits - 1); }

std::uint64_t with_sign(Format format, bool negative, std::uint64_t unsigned_code) {
  return negative ? top_bit(format) | unsigned_code : unsigned_code;
}

std::uint64_t ieee_infinity(Format format) {
  return ((std::uint64_t{1} << info(format).exponent_bits) - 1) << info(format).mantissa_bits;
}

std::uint64_t hif8_code_of_rank(std::uint64_t rank) {
  if (rank < 8) return rank;
  std::uint64_t mantissa = rank - 8;
  int exponent = hif8::kLeastNormalExponent;
  while (mantissa >= 1U << hif8::mantissa_bits(exponent)) {
    mantissa -= 1U << hif8::mantissa_bits(exponent);
    ++exponent;
  }
  const hif8::Row& row = hif8::row_of_exponent(exponent);
  unsigned exponent_field = std::abs(exponent) - row.least_magnitude;
  if (exponent < 0) exponent_field |= 1U << (row.exponent_bits - 1);
  return (((row.prefix << row.exponent_bits) | exponent_field) << row.mantissa_bits) | mantissa;
}

}  // namespace

std::uint64_t largest_rank(Format format, bool negative) {
  const std::uint64_t below_sign = top_bit(format) - 1;
  switch (info(format).encoding) {
    case Encoding::fixed_field:
      if (info(format).specials == Specials::ieee) return ieee_infinity(format) - 1;
      return info(format).specials == Specials::nan_all_ones ? below_sign - 1 : below_sign;
    case Encoding::exponent_only: return code_mask(format) - 1;
    case Encoding::tapered: return below_sign - 1;
    case Encoding::signed_integer: return negative ? below_sign + 1 : below_sign;
    default: return negative ? 0 : code_mask(format);
  }
}

std::uint64_t encode(Format format, bool negative, std::uint64_t rank) {
  const bool shows_sign = negative && (rank != 0 || has_negative_zero(format));
  switch (info(format).encoding) {
    case Encoding::fixed_field: return with_sign(format, shows_sign, rank);
    case Encoding::exponent_only: return rank;
    case Encoding::tapered: return with_sign(format, shows_sign, hif8_code_of_rank(rank));
    default: return (negative ? 0 - rank : rank) & code_mask(format);
  }
}

std::uint64_t largest_code(Format format, bool negative) {
  return encode(format, negative, largest_rank(format, negative));
}

std::uint64_t infinity_code(Format format, bool negative) {
  return with_sign(format, negative,
                   format == Format::hif8 ? hif8::kInfinity : ieee_infinity(format));
}

std::uint64_t nan_code(Format format, bool negative) {
  switch (info(format).specials) {
    case Specials::ieee: {
      const std::uint64_t quiet_bit = std::uint64_t{1} << (info(format).mantissa_bits - 1);
      return with_sign(format, negative, ieee_infinity(format) | quiet_bit);
    }
    case Specials::nan_all_ones:
      return with_sign(format, negative || format == Format::e8m0, top_bit(format) - 1);
    default: return top_bit(format);
  }
}

bool is_nan_code(Format format, std::uint64_t code) {
  if (!has_nan(format)) return false;
  if (info(format).specials == Specials::ieee) {
    return (code & (top_bit(format) - 1)) > ieee_infinity(format);
  }
  return code == nan_code(format, false) || code == nan_code(format, true);
}

}  // namespace castcheck::reference
