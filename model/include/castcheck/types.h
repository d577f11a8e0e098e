// The vocabulary that the optimized library and the reference have in common.
// Enumerators keep their numbers in every release; new ones are added at the end.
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
};
// clang-format on

enum class Round : std::uint8_t { rint, round, floor, ceil, trunc, odd, hybrid };

enum class Profile : std::uint8_t { ieee, ascend };

// One cell of the conformance matrix.
struct Conversion {
  Format from = Format::f32;
  Format to = Format::f32;
  Round round = Round::rint;
  bool saturate = false;
  Profile profile = Profile::ieee;

  friend auto operator<=>(const Conversion&, const Conversion&) = default;
};

// Exception flags, with TestFloat's bit values.
using Flags = std::uint8_t;
inline constexpr Flags kInexact = 0x01;
inline constexpr Flags kUnderflow = 0x02;
inline constexpr Flags kOverflow = 0x04;
inline constexpr Flags kInvalid = 0x10;

// An input belongs to the first class that applies.
enum class CaseClass : std::uint8_t { nan, infinity, zero, overflow, tiny, tie, rounded, exact };

// False only for `hybrid` outside f32 or f16 to hif8 in the ascend profile.
bool exists(const Conversion& conversion);

// Bytes per element in a buffer. Formats under 8 bits take the low bits of one byte.
std::size_t element_size(Format format);

std::string_view name(Format format);
std::string_view name(Round round);
std::string_view name(Profile profile);
std::string_view name(CaseClass case_class);

// These take every documented alias, and throw std::invalid_argument with the valid choices.
Format parse_format(std::string_view text);
Round parse_round(std::string_view text);
Profile parse_profile(std::string_view text);

}  // namespace castcheck
