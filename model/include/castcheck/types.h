// The vocabulary that the optimized library and the reference have in common.
// Enumerators keep their numbers in every release; new ones are added at the end.
//
// parse_format, parse_round and parse_profile also return values that have no enumerator: for a
// descriptor, "sr-a:16" or "arm+fz". Their numbers hold only within one process, so store names.
#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <string_view>

namespace castcheck {

// clang-format off
enum class Format : std::uint8_t {
  f64, f32, f16, bf16, e5m2, e4m3fn, e5m2fnuz, e4m3fnuz, e3m2, e2m3, e2m1, e1m2, hif4, e8m0, hif8,
  i4, u4, i8, u8, i16, u16, i32, u32, i64, u64, boolean,
  tf32, e4m3ieee, e3m4, e4m3b11fnuz, ue4m3, ue5m3, dlfloat16,
};

// `stochastic` is for judging a converter that has its own generator; no library computes it.
enum class Round : std::uint8_t { rint, round, floor, ceil, trunc, odd, hybrid, stochastic };

enum class Profile : std::uint8_t {
  ieee, ascend, x86, arm, riscv, wasm, rust, java, ptx, onnx24, onnx19,
};
// clang-format on

std::string_view name(Format format);
std::string_view name(Round round);
std::string_view name(Profile profile);

namespace detail {

// Numbers from here on are given out at run time, in the order in which names are met.
inline constexpr std::uint8_t kFirstAssignedNumber = 40;

template <class Named>
constexpr std::strong_ordering stable_order(Named a, Named b) {
  const auto first = static_cast<std::uint8_t>(a);
  const auto second = static_cast<std::uint8_t>(b);
  if (first < kFirstAssignedNumber || second < kFirstAssignedNumber) return first <=> second;
  return name(a) <=> name(b);
}

}  // namespace detail

// One cell of the conformance matrix.
struct Conversion {
  Format from = Format::f32;
  Format to = Format::f32;
  Round round = Round::rint;
  bool saturate = false;
  Profile profile = Profile::ieee;

  friend bool operator==(const Conversion&, const Conversion&) = default;
  // By the fields in turn, and the same in every process.
  friend constexpr std::strong_ordering operator<=>(const Conversion& a, const Conversion& b) {
    if (a.from != b.from) return detail::stable_order(a.from, b.from);
    if (a.to != b.to) return detail::stable_order(a.to, b.to);
    if (a.round != b.round) return a.round <=> b.round;
    if (a.saturate != b.saturate) return a.saturate <=> b.saturate;
    return detail::stable_order(a.profile, b.profile);
  }
};

// Exception flags, with TestFloat's bit values.
using Flags = std::uint8_t;
inline constexpr Flags kInexact = 0x01;
inline constexpr Flags kUnderflow = 0x02;
inline constexpr Flags kOverflow = 0x04;
inline constexpr Flags kInvalid = 0x10;

// An input belongs to the first class that applies.
enum class CaseClass : std::uint8_t { nan, infinity, zero, overflow, tiny, tie, rounded, exact };

// False for `hybrid` outside f32 or f16 to hif8 in the ascend profile, and for a stochastic mode
// unless it goes from f64, f32, f16 or bf16 to an integer or to a less precise float with a zero.
bool exists(const Conversion& conversion);

// Bytes per element in a buffer: 1, 2, 4 or 8. A code takes the low bits.
std::size_t element_size(Format format);

std::string_view name(CaseClass case_class);

// These take every documented spelling, and throw std::invalid_argument with the cause. A process
// can hold 215 formats that have no enumerator, and as many profiles.
Format parse_format(std::string_view text);
Round parse_round(std::string_view text);
Profile parse_profile(std::string_view text);

}  // namespace castcheck
