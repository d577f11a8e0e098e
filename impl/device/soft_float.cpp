#include "impl/device/soft_float.h"

#include <bit>
#include <tuple>
#include <utility>

#include "model/format.h"

namespace castcheck::impl {
namespace {

using FloatKind = SoftFloat::Kind;

std::uint64_t shift_right_jamming(std::uint64_t bits, int count) {
  if (count > 63) return bits != 0;
  const std::uint64_t kept = bits >> count;
  return kept | (kept << count != bits);
}

// bits * 2^scale
SoftFloat normalised(bool negative, std::uint64_t bits, int scale) {
  if (bits == 0) return {FloatKind::zero, negative};
  const int leading = 63 - std::countl_zero(bits);
  const int shift = SoftFloat::kLeadingBit - leading;
  return {FloatKind::finite, negative, scale + leading,
          shift >= 0 ? bits << shift : shift_right_jamming(bits, -shift)};
}

}  // namespace

SoftFloat unpack_ieee(Format format, std::uint64_t code) {
  const FormatInfo& fields = info(format);
  const std::uint64_t hidden_bit = std::uint64_t{1} << fields.mantissa_bits;
  const std::uint64_t mantissa = code & (hidden_bit - 1);
  const int top_exponent = (1 << fields.exponent_bits) - 1;
  const int exponent = static_cast<int>(code >> fields.mantissa_bits & top_exponent);
  const bool negative = code >> (fields.bits - 1) & 1;
  if (exponent == top_exponent) return {mantissa ? FloatKind::nan : FloatKind::infinite, negative};
  const int scale = -fields.bias - fields.mantissa_bits;
  return exponent == 0 ? normalised(negative, mantissa, scale + 1)
                       : normalised(negative, hidden_bit | mantissa, scale + exponent);
}

std::uint64_t pack_f64(const SoftFloat& x) {
  if (x.kind == FloatKind::nan) return 0x7FF8000000000000;
  const std::uint64_t sign = std::uint64_t{x.negative} << 63;
  if (x.kind == FloatKind::zero) return sign;
  if (x.kind == FloatKind::infinite) return sign | 0x7FF0000000000000;
  // The leading bit carries into the exponent field, and makes up the bias of 1023.
  return sign | ((static_cast<std::uint64_t>(x.exponent + 1022) << 52) +
                 shift_right_jamming(x.significand, SoftFloat::kLeadingBit - 52));
}

SoftFloat operator-(SoftFloat x) {
  x.negative = !x.negative;
  return x;
}

SoftFloat operator+(SoftFloat x, SoftFloat y) {
  if (x.kind == FloatKind::nan || y.kind == FloatKind::nan) return {FloatKind::nan};
  if (magnitude_less(x, y)) std::swap(x, y);
  const bool subtracts = x.negative != y.negative;
  if (subtracts && !magnitude_less(y, x)) {
    return {x.kind == FloatKind::infinite ? FloatKind::nan : FloatKind::zero};
  }
  if (x.kind == FloatKind::infinite || y.kind == FloatKind::zero) return x;
  const std::uint64_t aligned = shift_right_jamming(y.significand, x.exponent - y.exponent);
  return normalised(x.negative, subtracts ? x.significand - aligned : x.significand + aligned,
                    x.exponent - SoftFloat::kLeadingBit);
}

SoftFloat operator*(const SoftFloat& x, const SoftFloat& y) {
  const auto either_is = [&](FloatKind kind) { return x.kind == kind || y.kind == kind; };
  const bool negative = x.negative != y.negative;
  if (either_is(FloatKind::nan)) return {FloatKind::nan};
  if (either_is(FloatKind::infinite)) {
    return {either_is(FloatKind::zero) ? FloatKind::nan : FloatKind::infinite, negative};
  }
  return normalised(negative, (x.significand >> 32) * (y.significand >> 32),
                    x.exponent + y.exponent - 2 * (SoftFloat::kLeadingBit - 32));
}

bool magnitude_less(const SoftFloat& x, const SoftFloat& y) {
  return std::tie(x.kind, x.exponent, x.significand) < std::tie(y.kind, y.exponent, y.significand);
}

}  // namespace castcheck::impl
