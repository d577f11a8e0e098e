#include "reference/decode.h"

#include "model/format.h"
#include "reference/encode.h"
#include "reference/hif8.h"

namespace castcheck::reference {
namespace {

std::uint64_t field(std::uint64_t code, int lowest_bit, int width) {
  return (code >> lowest_bit) & ((std::uint64_t{1} << width) - 1);
}

Value decode_fixed_field(const FormatInfo& format, std::uint64_t code) {
  const int mantissa_bits = format.mantissa_bits;
  const bool negative = has_sign(format) && field(code, format.bits - 1, 1) != 0;
  const std::uint64_t rank = field(code, format.padding_bits, format.exponent_bits + mantissa_bits);
  const int exponent = static_cast<int>(rank >> mantissa_bits);
  const std::uint64_t mantissa = field(rank, 0, mantissa_bits);

  if (is_nan_code(format.format, code)) {
    if (format.nan != NanKind::ieee)
      return {Value::Kind::quiet_nan, negative && has_negative_zero(format.format)};
    const bool quiet = field(mantissa, mantissa_bits - 1, 1) != 0;
    return {quiet ? Value::Kind::quiet_nan : Value::Kind::signalling_nan,
            negative,
            {},
            mantissa << (64 - mantissa_bits)};
  }
  if (rank > largest_rank(format.format)) return {Value::Kind::infinity, negative};
  if (exponent == 0 && format.low == Low::subnormal)
    return finite(negative, {mantissa, 1 - format.bias - mantissa_bits});
  if (rank == 0 && format.low == Low::zero) return finite(negative, {0});
  const std::uint64_t hidden_one = std::uint64_t{1} << mantissa_bits;
  return finite(negative, {hidden_one + mantissa, exponent - format.bias - mantissa_bits});
}

Value decode_hif8(std::uint64_t code) {
  if (is_nan_code(Format::hif8, code)) return {Value::Kind::quiet_nan};
  const bool negative = field(code, 7, 1) != 0;
  const std::uint64_t rest = field(code, 0, 7);
  if (rest == hif8::kInfinity) return {Value::Kind::infinity, negative};

  for (const hif8::Row& row : hif8::kRows) {
    if (rest >> (row.exponent_bits + row.mantissa_bits) != row.prefix) continue;
    int exponent = 0;
    if (row.exponent_bits > 0) {
      exponent = row.least_magnitude +
                 static_cast<int>(field(rest, row.mantissa_bits, row.exponent_bits - 1));
      if (field(rest, row.mantissa_bits + row.exponent_bits - 1, 1) != 0) exponent = -exponent;
    }
    const std::uint64_t significand = (1U << row.mantissa_bits) + field(rest, 0, row.mantissa_bits);
    return finite(negative, {significand, exponent - row.mantissa_bits});
  }
  if (rest == 0) return finite(false, {0});
  return finite(negative, {1, static_cast<int>(rest) - hif8::kSubnormalBias});
}

Value decode_integer(const FormatInfo& format, std::uint64_t code) {
  if (is_signed_integer(format.format) && field(code, format.bits - 1, 1) != 0) {
    return finite(true, {power_of_two(format.bits) - code});
  }
  return finite(false, {code});
}

}  // namespace

Value decode(Format format, std::uint64_t code) {
  code &= code_mask(format);
  switch (info(format).encoding) {
    case Encoding::fixed_field: return decode_fixed_field(info(format), code);
    case Encoding::tapered: return decode_hif8(code);
    default: return decode_integer(info(format), code);
  }
}

}  // namespace castcheck::reference
