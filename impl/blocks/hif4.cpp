#include "impl/blocks/hif4.h"

#include <algorithm>
#include <bit>
#include <limits>

#include "impl/value_tables.h"

namespace castcheck::impl {
namespace {

// A code is the exponent and two mantissa bits of an f32, counted from 2^-48.
constexpr std::uint32_t kLeastHif4Scale = f32_power_of_two(-48);
constexpr int kBitsBelowHif4Code = 21;

float without_last_bits(float value, int count) {
  const auto bits = std::bit_cast<std::uint32_t>(value);
  const std::uint32_t to_even = (1U << (count - 1)) - 1 + (bits >> count & 1);
  return std::bit_cast<float>((bits + to_even) >> count << count);
}

float nearest_bf16(float value) { return without_last_bits(value, 16); }

}  // namespace

// Products of two bf16 values are exact in f32, unless they are far too small to matter.
std::uint32_t choose_hif4_scale(Hif4Recipe recipe, const std::uint32_t* largest, float* factors) {
  const std::uint32_t most = *std::max_element(largest, largest + kHif4Fours);
  if (most >= kF32Infinity) {
    std::fill_n(factors, kHif4Fours, 0);
    return kHif4Nan;
  }
  const float seventh = nearest_bf16(std::bit_cast<float>(most) * (73.0F / 512));
  const float base = without_last_bits(std::clamp(seventh, 0x1p-48F, 49152.0F), kBitsBelowHif4Code);
  const float reciprocal = nearest_bf16(1 / base);
  const auto reaches = [&](std::uint32_t magnitude, std::uint32_t bound) -> std::uint32_t {
    const float y = std::bit_cast<float>(magnitude) * reciprocal;
    return (recipe == Hif4Recipe::ascend ? nearest_bf16(y) : y) >= static_cast<float>(bound);
  };
  std::uint32_t scale =
      (std::bit_cast<std::uint32_t>(base) - kLeastHif4Scale) >> kBitsBelowHif4Code;
  for (std::size_t eight = 0; eight < kHif4Fours / 2; ++eight) {
    const std::uint32_t u = reaches(std::max(largest[2 * eight], largest[2 * eight + 1]), 4);
    scale |= u << (8 + eight);
    for (const std::size_t four : {2 * eight, 2 * eight + 1}) {
      const std::uint32_t v = reaches(largest[four], 2 << u);
      scale |= v << (16 + four);
      factors[four] = reciprocal / static_cast<float>(1 << (u + v));
    }
  }
  return scale;
}

void read_hif4_scale(std::uint32_t scale, float* factors) {
  const std::uint32_t code = scale & 0xFF;
  const float base = code == kHif4Nan
                         ? std::numeric_limits<float>::quiet_NaN()
                         : std::bit_cast<float>(kLeastHif4Scale + (code << kBitsBelowHif4Code));
  for (std::size_t four = 0; four < kHif4Fours; ++four) {
    const std::uint32_t doublings = (scale >> (8 + four / 2) & 1) + (scale >> (16 + four) & 1);
    factors[four] = base * static_cast<float>(1 << doublings);
  }
}

}  // namespace castcheck::impl
