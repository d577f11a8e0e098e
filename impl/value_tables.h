// Tables for hif8, which has no fixed fields to shift.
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

// How a bf16 magnitude finds its rank among hif8's 128, and a rank its code. Offsets wrap around.
struct Hif8Order {
  // The exponent field of 2^-24. All binades from there down round alike.
  static constexpr int kLowest = 127 - 24;

  // These two are at an exponent field, modulo 64.
  std::array<std::uint16_t, 64> dropped_bits;
  std::array<std::uint16_t, 64> rank_offset;  // to add to the bits that are kept
  std::array<std::uint16_t, 64> code_offset;  // at half the rank: codes come in pairs
};

inline constexpr Hif8Order kHif8Order = [] {
  const auto rank_of = [](std::uint32_t value) {
    int count = 0;
    for (int code = 0; code < 0x80; ++code) count += kHif8Values[code] < value ? 1 : 0;
    return count;
  };
  Hif8Order order{};
  for (int code = 0; code < 0x80; code += 2) {
    const int rank = rank_of(kHif8Values[code]);
    order.code_offset[rank / 2] = code - rank;
  }
  const auto set_binade = [&](int exponent, int dropped_bits, int first_rank) {
    const int field = exponent + 127;
    order.dropped_bits[field % 64] = dropped_bits;
    order.rank_offset[field % 64] = first_rank - (field << 7 >> dropped_bits);
  };
  // Below the least value, the discarded bits take in the exponent field. All 16 stay below one
  // half; the field of 2^-23 ends in binary 1000, so its last 11 start at exactly one half.
  set_binade(-24, 16, 0);
  set_binade(-23, 11, 0);
  for (int exponent = -22; exponent <= 15; ++exponent) {
    const int mantissa_bits =
        exponent < -15 ? 0 : kHif8RankBits - kHif8Binades.lost_bits[(exponent + kHif8Bias) % 32];
    set_binade(exponent, 7 - mantissa_bits, rank_of(f32_power_of_two(exponent)));
  }
  return order;
}();

// The same for byte lanes, where a table has 16 entries.
struct Hif8Bytes {
  // The first entry serves the binades below it too, and the last those above.
  static constexpr int kFirstExponent = -16;
  using ByBinade = std::array<std::uint8_t, 32>;

  alignas(16) ByBinade factor;       // 2 to the power of the significand's bits that are kept
  alignas(16) ByBinade rank_offset;  // to add to those bits and the binades from 2^-22 up
  // At every eighth rank. The other seven flip the code's low bits by their own.
  alignas(16) std::array<std::uint8_t, 16> code;
};

inline constexpr Hif8Bytes kHif8Bytes = [] {
  Hif8Bytes bytes{};
  for (int binade = 0; binade < 32; ++binade) {
    const int exponent = Hif8Bytes::kFirstExponent + binade;
    const int field = exponent + 127;
    const int mantissa_bits = 7 - kHif8Order.dropped_bits[field % 64];
    bytes.factor[binade] = 2 << mantissa_bits;
    bytes.rank_offset[binade] =
        kHif8Order.rank_offset[field % 64] + ((field - 1) << mantissa_bits) - (exponent + 22);
  }
  for (int i = 0; i < 16; ++i) bytes.code[i] = 8 * i + kHif8Order.code_offset[4 * i];
  return bytes;
}();

}  // namespace castcheck::impl
