// The f32 bits of every code of the two formats that have no fixed fields to shift.
#pragma once

#include <array>
#include <cstdint>

#include "impl/step.h"

namespace castcheck::impl {

using ValueTable = std::array<std::uint32_t, 256>;

inline constexpr std::uint32_t kF32Infinity = 0x7F800000;
inline constexpr std::uint32_t kF32QuietNan = 0x7FC00000;

constexpr std::uint32_t f32_power_of_two(int exponent) {
  return static_cast<std::uint32_t>(exponent + 127) << 23;
}

constexpr std::uint32_t hif8_magnitude_as_f32(int code) {
  if (code == 0) return 0;
  if (code < 0x08) return f32_power_of_two(code - 23);
  if (code == 0x6F) return kF32Infinity;
  const int exponent_bits = code >= 0x20 ? code / 0x20 + 1 : code / 0x10;
  const int mantissa_bits = exponent_bits > 2 ? 5 - exponent_bits : 3;
  int exponent = 0;
  if (exponent_bits > 0) {
    const int field = code >> mantissa_bits;
    const int top = 1 << (exponent_bits - 1);  // holds the sign, and stands for the hidden 1
    exponent = (top | (field & (top - 1))) * ((field & top) != 0 ? -1 : 1);
  }
  return f32_power_of_two(exponent) | (code & ((1 << mantissa_bits) - 1)) << (23 - mantissa_bits);
}

inline constexpr ValueTable kHif8Values = [] {
  ValueTable table{};
  for (int code = 0; code < 0x80; ++code) {
    table[code] = hif8_magnitude_as_f32(code);
    table[code + 0x80] = table[code] | 0x80000000;
  }
  table[0x80] = kF32QuietNan;
  return table;
}();

// The normal binades of hif8, each at its exponent plus kHif8Bias, modulo 32.
struct Hif8Binades {
  std::array<std::uint32_t, 32> first_code;
  std::array<std::uint32_t, 32> lost_bits;  // of the three that the widest mantissa has
};

inline constexpr Hif8Binades kHif8Binades = [] {
  Hif8Binades binades{};
  for (int exponent = -15; exponent <= 15; ++exponent) {
    const int index = (exponent + kHif8Bias) % 32;
    const int magnitude = exponent < 0 ? -exponent : exponent;
    binades.lost_bits[index] = magnitude < 8 ? magnitude / 4 : 2;
    std::uint32_t& code = binades.first_code[index];
    while (kHif8Values[code] != f32_power_of_two(exponent)) ++code;
  }
  return binades;
}();

// hif8's magnitudes in order of value, and how a bf16 significand finds its place among them.
struct Hif8Order {
  // All binades below the first round alike, and so do all above the last.
  static constexpr int kLowest = -24;
  static constexpr int kHighest = 16;

  std::array<std::uint16_t, 128> code_of_rank;
  // These two are at a binade's biased exponent, modulo 64.
  std::array<std::uint16_t, 64> dropped_bits;
  std::array<std::uint16_t, 64> rank_offset;  // to add to the bits that are kept
};

inline constexpr Hif8Order kHif8Order = [] {
  const auto count_below = [](std::uint32_t value) {
    int count = 0;
    for (int code = 0; code < 0x80; ++code) count += kHif8Values[code] < value ? 1 : 0;
    return count;
  };
  Hif8Order order{};
  for (int code = 0; code < 0x80; ++code) order.code_of_rank[count_below(kHif8Values[code])] = code;
  for (int exponent = Hif8Order::kLowest; exponent <= Hif8Order::kHighest; ++exponent) {
    const int index = (exponent + 127) % 64;
    if (exponent < 1 - kHif8Bias) {
      order.dropped_bits[index] = 8 - kHif8Bias - exponent;
      continue;
    }
    const bool tapered = exponent >= -15 && exponent <= 15;
    const int mantissa_bits =
        tapered ? kHif8RankBits - kHif8Binades.lost_bits[(exponent + kHif8Bias) % 32] : 0;
    order.dropped_bits[index] = 7 - mantissa_bits;
    order.rank_offset[index] = count_below(f32_power_of_two(exponent)) - (1 << mantissa_bits);
  }
  return order;
}();

inline constexpr ValueTable kE8m0Values = [] {
  ValueTable table{};
  table[0] = 0x00400000;  // subnormal in f32
  for (int code = 1; code < 0xFF; ++code) table[code] = f32_power_of_two(code - 127);
  table[0xFF] = kF32QuietNan;
  return table;
}();

}  // namespace castcheck::impl
