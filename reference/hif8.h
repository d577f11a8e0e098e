// The layout of hif8: below the sign, a prefix says how the other bits divide.
#pragma once

#include <array>
#include <cstdlib>

namespace castcheck::reference::hif8 {

struct Row {
  unsigned prefix;
  int exponent_bits;  // a sign, then the magnitude below its hidden 1
  int mantissa_bits;
  int least_magnitude;  // of the exponent
};

inline constexpr std::array<Row, 5> kRows = {{
    {0b11, 4, 1, 8},
    {0b10, 3, 2, 4},
    {0b01, 2, 3, 2},
    {0b001, 1, 3, 1},
    {0b0001, 0, 3, 0},
}};

// Under the prefix 0000, mantissa m is 2^(m - kSubnormalBias).
inline constexpr int kSubnormalBias = 23;
inline constexpr int kLeastExponent = 1 - kSubnormalBias;
inline constexpr int kLeastNormalExponent = -15;
inline constexpr int kGreatestExponent = 15;
inline constexpr unsigned kInfinity = 0x6F;

inline const Row& row_of_exponent(int exponent) {
  for (const Row& row : kRows) {
    if (std::abs(exponent) >= row.least_magnitude) return row;
  }
  return kRows.back();
}

inline int mantissa_bits(int exponent) {
  return exponent < kLeastNormalExponent ? 0 : row_of_exponent(exponent).mantissa_bits;
}

}  // namespace castcheck::reference::hif8
