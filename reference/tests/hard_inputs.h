// Random inputs that land where converters go wrong. Uniform bits would almost never hit a tie.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>

#include "reference/tests/host_values.h"

namespace castcheck::host {

using RandomBits = std::function<std::uint64_t()>;

// Within two of `center`, and at most `top`.
inline std::uint64_t draw_near(std::uint64_t center, std::uint64_t top, const RandomBits& next) {
  const std::uint64_t step = next() % 3;
  center = std::min(center, top);
  return next() % 2 == 0 ? center - std::min(step, center) : center + std::min(step, top - center);
}

// Favours the ends of the range, the edge of the subnormals, and the powers of two.
inline std::uint64_t draw_rank(Format format, const RandomBits& next) {
  const std::uint64_t top = largest_rank(format);
  const std::uint64_t normal = format == Format::hif8 ? 8
                               : is_float(format)     ? bit(layout(format).mantissa_bits)
                                                      : 1;
  const int position = static_cast<int>(next() % info(format).bits);
  switch (next() % 7) {
    case 0: return draw_near(0, top, next);
    case 1: return draw_near(normal - 1, top, next);
    case 2: return draw_near(top, top, next);
    case 3:
      return draw_near(is_float(format) ? next() % std::max<std::uint64_t>(top, 1) & (0 - normal)
                                        : bit(position),
                       top, next);
    case 4: return std::min(top, next() >> (63 - position));
    default: return top == 0 ? 0 : next() % top;
  }
}

// An infinity, or a NaN with a one-bit payload where there are payloads.
inline std::uint64_t draw_non_finite(Format format, const RandomBits& next) {
  const Layout fields = layout(format);
  const std::uint64_t sign = next() & (has_sign(format) ? bit(fields.bits - 1) : 0);
  if (fields.infinity_code != 0 && next() % 2 == 0) return fields.infinity_code | sign;
  if (!has_nan(format)) return fields.infinity_code | sign;
  if (!has_ieee_nans(format)) return fields.nan_code | sign;
  return fields.infinity_code | bit(static_cast<int>(next() % fields.mantissa_bits)) | sign;
}

// A value of the target, a midpoint or a quarter point; the last is where tininess changes.
inline Real draw_landmark(Format from, Format to, const RandomBits& next) {
  if (rounds_to_integral(from, to)) to = Format::u64;
  // Ranks of a much wider target would mostly lie outside the source's range.
  const std::uint64_t rank = next() % 3 == 0
                                 ? rank_at_or_below(to, magnitude_at(from, draw_rank(from, next)))
                                 : draw_rank(to, next);
  const Real below = magnitude_at(to, rank);
  const Real gap = is_float(to) ? magnitude_at(to, rank + 1) - below : 1;
  constexpr Real kFractions[] = {0, 0, 0.25, 0.5, 0.5, 0.5, 0.75, 1};
  return below + gap * kFractions[next() % 8];
}

inline std::uint64_t draw_input(Format from, Format to, const RandomBits& next) {
  const std::uint64_t kind = next() % 16;
  if (kind < 2) return next() & code_mask(from);
  if (kind == 2 && (has_nan(from) || has_infinity(from)))
    return draw_non_finite(from, next) << layout(from).padding_bits;
  const bool negative = next() % 2 == 0;
  if (kind < 5) return code_at(from, draw_rank(from, next), negative);

  const std::uint64_t top = largest_rank(from, negative);
  std::uint64_t rank = rank_at_or_below(from, draw_landmark(from, to, next), negative);
  if (kind >= 14) {  // a lone sticky bit
    rank = std::min(top, rank | bit(static_cast<int>(next() % info(from).bits * 3 / 4)));
  } else if (kind >= 10) {
    rank = draw_near(rank, top, next);
  }
  return code_at(from, rank, negative);
}

}  // namespace castcheck::host
