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
  const bool negative = field(code, format.bits - 1, 1) != 0;
  const int exponent = static_cast<int>(field(code, format.mantissa_bits, format.exponent_bits));
  const std::uint64_t mantissa = field(code, 0, format.mantissa_bits);

  if (is_nan_code(format.format, code)) {
    const bool quiet =
        format.specials != Specials::ieee || field(code, format.mantissa_bits - 1, 1) != 0;
    return {quiet ? Value::Kind::quiet_nan : Value::Kind::signalling_nan,
            negative && has_negative_zero(format.format)};
  }
  if (format.specials == Specials::ieee && exponent == (1 << format.exponent_bits) - 1) {
    return {Value::Kind::infinity, negative};
  }
  if (exponent == 0) return finite(negative, {mantissa, 1 - format.bias - format.mantissa_bits});
  const std::uint64_t hidden_one = std::uint64_t{1} << format.mantissa_bits;
  return finite(negative, {hidden_one + mantissa, exponent - format.bias - format.mantissa_bits});
}

Value decode_exponent_only(const FormatInfo& format, std::uint64_t code) {
  if (is_nan_code(format.format, code)) return {Value::Kind::quiet_nan};
  return finite(false, {1, static_cast<int>(code) - format.bias});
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
    case Encoding::exponent_only: return decode_exponent_only(info(format), code);
    case Encoding::tapered: return decode_hif8(code);
    default: return decode_integer(info(format), code);
  }
}

}  // namespace castcheck::reference
