// Float sums and products on integers alone, so that the host's modes have no say in them.
// An inexact result has its last bit set. That far below any format's precision, the bit makes a
// later rounding come out as it would from the exact value.
#pragma once

#include <cstdint>

#include "castcheck/types.h"

namespace castcheck::impl {

struct SoftFloat {
  enum class Kind : std::uint8_t { zero, finite, infinite, nan };
  static constexpr int kLeadingBit = 62;

  Kind kind = Kind::zero;
  bool negative = false;
  int exponent = 0;               // of the leading bit
  std::uint64_t significand = 0;  // normalised, if finite
};

// For formats with IEEE's infinities and NaNs.
SoftFloat unpack_ieee(Format format, std::uint64_t code);

// For exponents in f64's normal range. NaN comes out positive and quiet.
std::uint64_t pack_f64(const SoftFloat& x);

SoftFloat operator-(SoftFloat x);
SoftFloat operator+(SoftFloat x, SoftFloat y);
SoftFloat operator*(const SoftFloat& x, const SoftFloat& y);  // of at most 31 significant bits each

// For anything but NaN.
bool magnitude_less(const SoftFloat& x, const SoftFloat& y);

}  // namespace castcheck::impl
