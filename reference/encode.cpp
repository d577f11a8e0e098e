#include "reference/encode.h"

#include "model/format.h"
#include "reference/hif8.h"

namespace castcheck::reference {
namespace {

std::uint64_t top_bit(Format format) { return std::uint64_t{1} << (info(format).bits - 1); }

// The code of a float whose bits between the sign and the padding are `middle`.
std::uint64_t assemble(Format format, bool negative, std::uint64_t middle) {
  const std::uint64_t sign = negative && has_sign(format) ? top_bit(format) : 0;
  return sign | (middle << info(format).padding_bits);
}

// Of a format with fixed fields, whatever it stands for.
std::uint64_t highest_rank(const FormatInfo& row) {
  return (std::uint64_t{1} << (row.exponent_bits + row.mantissa_bits)) - 1;
}

std::uint64_t largest_finite_rank(const FormatInfo& row) {
  if (row.nan == NanKind::ieee) return highest_rank(row) - (std::uint64_t{1} << row.mantissa_bits);
  return highest_rank(row) - (row.nan == NanKind::ones ? 1 : 0) - (row.infinity ? 1 : 0);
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
    case Encoding::fixed_field: return largest_finite_rank(info(format));
    case Encoding::tapered: return below_sign - 1;
    case Encoding::signed_integer: return negative ? below_sign + 1 : below_sign;
    default: return negative ? 0 : code_mask(format);
  }
}

std::uint64_t encode(Format format, bool negative, std::uint64_t rank) {
  const bool shows_sign = negative && (rank != 0 || has_negative_zero(format));
  switch (info(format).encoding) {
    case Encoding::fixed_field: return assemble(format, shows_sign, rank);
    case Encoding::tapered: return assemble(format, shows_sign, hif8_code_of_rank(rank));
    default: return (negative ? 0 - rank : rank) & code_mask(format);
  }
}

std::uint64_t largest_code(Format format, bool negative) {
  return encode(format, negative, largest_rank(format, negative));
}

std::uint64_t infinity_code(Format format, bool negative) {
  return assemble(format, negative,
                  format == Format::hif8 ? hif8::kInfinity : largest_rank(format) + 1);
}

std::uint64_t nan_code(Format format, bool negative, std::uint64_t payload) {
  const FormatInfo& row = info(format);
  switch (row.nan) {
    case NanKind::ieee: {
      const std::uint64_t quiet = payload | std::uint64_t{1} << 63;
      const std::uint64_t top_exponent = largest_finite_rank(row) + 1;
      return assemble(format, negative, top_exponent | quiet >> (64 - row.mantissa_bits));
    }
    case NanKind::ones: return assemble(format, negative, highest_rank(row));
    default: return top_bit(format);
  }
}

bool is_nan_code(Format format, std::uint64_t code) {
  const FormatInfo& row = info(format);
  if (row.nan == NanKind::none) return false;
  if (row.nan == NanKind::ieee)
    return ((code >> row.padding_bits) & highest_rank(row)) > largest_finite_rank(row) + 1;
  code &= ~padding_mask(format);
  return code == nan_code(format, false) || code == nan_code(format, true);
}

}  // namespace castcheck::reference
