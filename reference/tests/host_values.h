// The tests' own reading of every format, in host arithmetic. The float layouts are typed in again
// here, so that a wrong record in model/ cannot make a test agree with it.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numeric>

#include "model/format.h"
#include "model/standard.h"

namespace castcheck::host {

using Real = long double;
static_assert(std::numeric_limits<Real>::digits >= 64, "every value must fit a Real exactly");

inline constexpr Real kInfinity = std::numeric_limits<Real>::infinity();
inline constexpr Real kNan = std::numeric_limits<Real>::quiet_NaN();

struct Layout {
  int bits;
  int mantissa_bits;  // in the least normal binade
  int least_normal_exponent;
  std::uint64_t largest_code;
  std::uint64_t infinity_code;  // 0 where there is none, like the next
  std::uint64_t nan_code;
  Low low = Low::subnormal;
  int padding_bits = 0;  // `bits` and the codes above are without them
};

inline std::uint64_t bit(int position) { return std::uint64_t{1} << position; }

// Goes down from the highest rank, past what a descriptor's keys set aside.
inline Layout described_layout(const FormatInfo& row) {
  const int bits = row.bits - row.padding_bits;
  const int rank_bits = row.exponent_bits + row.mantissa_bits;
  const Low low = row.low == Low::zero && row.mantissa_bits == 0 ? Low::subnormal : row.low;
  Layout fields{
      bits, row.mantissa_bits, (low == Low::subnormal ? 1 : 0) - row.bias, bit(rank_bits) - 1, 0, 0,
      low,  row.padding_bits};
  if (row.nan == NanKind::negzero) fields.nan_code = bit(rank_bits);
  if (row.nan == NanKind::ones) fields.nan_code = fields.largest_code--;
  if (row.nan == NanKind::ieee) {
    fields.largest_code -= bit(row.mantissa_bits) - 1;
    fields.nan_code = fields.largest_code + bit(row.mantissa_bits - 1);
  }
  if (row.infinity) fields.infinity_code = fields.largest_code--;
  return fields;
}

inline Layout layout(Format format) {
  if (!is_standard(format)) return described_layout(info(format));
  static constexpr Layout kLayouts[] = {
      {64, 52, -1022, 0x7FEFFFFFFFFFFFFF, 0x7FF0000000000000, 0x7FF8000000000000},  // f64
      {32, 23, -126, 0x7F7FFFFF, 0x7F800000, 0x7FC00000},                           // f32
      {16, 10, -14, 0x7BFF, 0x7C00, 0x7E00},                                        // f16
      {16, 7, -126, 0x7F7F, 0x7F80, 0x7FC0},                                        // bf16
      {8, 2, -14, 0x7B, 0x7C, 0x7E},                                                // e5m2
      {8, 3, -6, 0x7E, 0, 0x7F},                                                    // e4m3fn
      {8, 2, -15, 0x7F, 0, 0x80},                                                   // e5m2fnuz
      {8, 3, -7, 0x7F, 0, 0x80},                                                    // e4m3fnuz
      {6, 2, -2, 0x1F, 0, 0},                                                       // e3m2
      {6, 3, 0, 0x1F, 0, 0},                                                        // e2m3
      {4, 1, 0, 0x7, 0, 0},                                                         // e2m1
      {4, 2, 0, 0x7, 0, 0},                                                         // e1m2
      {4, 2, 0, 0x7, 0, 0},                                                         // hif4
      {8, 0, -127, 0xFE, 0, 0xFF, Low::normal},                                     // e8m0
      {8, 1, -15, 0x6E, 0x6F, 0x80},                                                // hif8
  };
  return kLayouts[static_cast<std::size_t>(format)];
}

inline bool keeps_negative_zero(Format format) {
  return is_float(format) && has_sign(format) &&
         layout(format).nan_code != bit(layout(format).bits - 1);
}

// The low seven bits of a hif8 code, with the infinity code standing at 49152.
inline Real hif8_magnitude(unsigned code) {
  if (code < 8) return code == 0 ? 0 : std::ldexp(Real{1}, static_cast<int>(code) - 23);
  const int exponent_bits = code >= 0x20 ? static_cast<int>(code >> 5) + 1 : code >= 0x10 ? 1 : 0;
  const int mantissa_bits = std::min(3, 5 - exponent_bits);
  int exponent = 0;
  if (exponent_bits > 0) {
    const unsigned field = code >> mantissa_bits;
    const unsigned hidden = 1U << (exponent_bits - 1);
    exponent = static_cast<int>(hidden + field % hidden) * ((field & hidden) != 0 ? -1 : 1);
  }
  const unsigned one = 1U << mantissa_bits;
  return std::ldexp(static_cast<Real>(one + code % one), exponent - mantissa_bits);
}

inline unsigned hif8_code_of_rank(std::uint64_t rank) {
  static const auto kCodes = [] {
    std::array<unsigned, 128> codes{};
    std::iota(codes.begin(), codes.end(), 0U);
    std::sort(codes.begin(), codes.end(),
              [](unsigned a, unsigned b) { return hif8_magnitude(a) < hif8_magnitude(b); });
    return codes;
  }();
  return kCodes.at(rank);
}

// A rank is an index into the format's magnitudes, in ascending order.
inline std::uint64_t largest_rank(Format format, bool negative = false) {
  if (is_float(format)) return format == Format::hif8 ? 126 : layout(format).largest_code;
  if (!has_sign(format)) return code_mask(format);
  return code_mask(format) / 2 + (negative ? 1 : 0);
}

// One rank past the largest is allowed: the value that a wider exponent would put there.
inline Real magnitude_at(Format format, std::uint64_t rank) {
  if (!is_float(format)) return static_cast<Real>(rank);
  if (format == Format::hif8) return hif8_magnitude(hif8_code_of_rank(rank));
  const Layout fields = layout(format);
  const std::uint64_t one = bit(fields.mantissa_bits);
  if (fields.low != Low::subnormal) {
    if (fields.low == Low::zero && rank == 0) return 0;
    return std::ldexp(
        static_cast<Real>(one + rank % one),
        fields.least_normal_exponent + static_cast<int>(rank / one) - fields.mantissa_bits);
  }
  const int binade = rank < one ? 0 : static_cast<int>(rank / one) - 1;
  return std::ldexp(static_cast<Real>(rank < one ? rank : one + rank % one),
                    fields.least_normal_exponent + binade - fields.mantissa_bits);
}

// The highest rank whose magnitude is at most `magnitude`, or 0 if there is none.
inline std::uint64_t rank_at_or_below(Format format, Real magnitude, bool negative = false) {
  std::uint64_t low = 0;
  std::uint64_t high = largest_rank(format, negative);
  while (low < high) {
    const std::uint64_t middle = high - (high - low) / 2;
    if (magnitude_at(format, middle) <= magnitude) {
      low = middle;
    } else {
      high = middle - 1;
    }
  }
  return low;
}

// The sign is dropped where the format cannot hold it.
inline std::uint64_t code_at(Format format, std::uint64_t rank, bool negative) {
  negative = negative && has_sign(format) && (rank != 0 || keeps_negative_zero(format));
  if (!is_float(format)) return (negative ? 0 - rank : rank) & code_mask(format);
  const std::uint64_t code = format == Format::hif8 ? hif8_code_of_rank(rank) : rank;
  const Layout fields = layout(format);
  return (negative ? code | bit(fields.bits - 1) : code) << fields.padding_bits;
}

// The finite code that truncates x.
inline std::uint64_t code_toward_zero(Format format, Real x) {
  return code_at(format, rank_at_or_below(format, std::fabs(x), x < 0), std::signbit(x));
}

inline Real value_of(Format format, std::uint64_t code) {
  if (!is_float(format)) {
    if (code <= largest_rank(format)) return static_cast<Real>(code);
    return -static_cast<Real>((0 - code) & code_mask(format));
  }
  const Layout fields = layout(format);
  code >>= fields.padding_bits;
  if (fields.nan_code != 0 && code == fields.nan_code) return kNan;
  const std::uint64_t sign = has_sign(format) ? code & bit(fields.bits - 1) : 0;
  const std::uint64_t rest = code - sign;
  Real magnitude = kNan;
  if (fields.infinity_code != 0 && rest == fields.infinity_code) {
    magnitude = kInfinity;
  } else if (format == Format::hif8) {
    magnitude = hif8_magnitude(static_cast<unsigned>(rest));
  } else if (rest <= fields.largest_code) {
    magnitude = magnitude_at(format, rest);
  }
  return sign != 0 ? -magnitude : magnitude;
}

inline Real largest(Format format) { return magnitude_at(format, largest_rank(format)); }

inline Real lowest(Format format) {
  return has_sign(format) ? -magnitude_at(format, largest_rank(format, true))
                          : magnitude_at(format, 0);
}

inline Real least_normal(Format format) {
  if (layout(format).low == Low::zero) return magnitude_at(format, 1);
  return std::ldexp(Real{1}, layout(format).least_normal_exponent);
}

}  // namespace castcheck::host
