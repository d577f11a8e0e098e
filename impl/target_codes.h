// What the planners need to know of a cell: ranks, special codes and rounding directions.
#pragma once

#include "impl/step.h"
#include "model/format.h"
#include "model/rules.h"
#include "model/stochastic.h"

namespace castcheck::impl {

constexpr std::uint64_t bit(int index) { return std::uint64_t{1} << index; }

// Here and below, a code is without its padding.
constexpr std::uint64_t unpadded_mask(Format format) {
  return code_mask(format) >> info(format).padding_bits;
}

constexpr std::uint64_t sign_bit(Format format) {
  return has_sign(format) ? unpadded_mask(format) / 2 + 1 : 0;
}

constexpr std::uint64_t magnitude_mask(Format format) {
  return unpadded_mask(format) & ~sign_bit(format);
}

// In a format that has infinity or NaN, the next rank is what lies beyond the finite values.
constexpr std::uint64_t largest_rank(Format format) {
  if (format == Format::hif8) return (15 + kHif8Bias) << kHif8RankBits;
  const FormatInfo& row = info(format);
  if (row.nan == NanKind::ieee) return magnitude_mask(format) - bit(row.mantissa_bits);
  return magnitude_mask(format) - (row.nan == NanKind::ones ? 1 : 0) - (row.infinity ? 1 : 0);
}

// An exponent above that of every finite value, and not below that of the rank after them.
constexpr int top_exponent(Format format) {
  return (1 << info(format).exponent_bits) - info(format).bias;
}

constexpr std::uint64_t canonical_nan(Format format) {
  switch (info(format).nan) {
    case NanKind::ieee: return largest_rank(format) + 1 + bit(info(format).mantissa_bits - 1);
    case NanKind::ones: return magnitude_mask(format);
    default: return sign_bit(format);
  }
}

// With M = 0, low=zero lists the same values as low=subnormal.
constexpr Low low_of(Format format) {
  const FormatInfo& row = info(format);
  return row.low == Low::zero && row.mantissa_bits == 0 ? Low::subnormal : row.low;
}

// A mode, seen from the magnitude of an input of one sign.
enum class Direction : std::uint8_t { nearest_even, nearest_away, away, toward_zero, odd };

Direction direction(const Conversion& cell, bool negative);

template <class Function>
BySign for_each_sign(const Conversion& cell, Function function) {
  return {function(direction(cell, false)), function(direction(cell, true))};
}

// Whether these become the largest value of a float target.
bool clamps_overflow(const Conversion& cell, const Rules& rules);
bool clamps_infinity(const Conversion& cell, const Rules& rules);

bool keeps_payload(const Conversion& cell, const Rules& rules);

Source describe_source(Format format);
Widening describe_nans(Format from);
Rounding describe_rounding(const Conversion& cell, bool wide);
// All but `tiny_below`.
FloatTarget describe_float_target(const Conversion& cell, const Rules& rules);
IntegerTarget describe_integer_target(const Conversion& cell, const Rules& rules);

}  // namespace castcheck::impl
