// The registry of formats, as plain records. standard.h has the ones that are checked unasked.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "castcheck/types.h"

namespace castcheck {

enum class Encoding : std::uint8_t {
  fixed_field,    // sign, exponent and mantissa fields, with subnormals
  exponent_only,  // e8m0
  tapered,        // hif8
  signed_integer,
  unsigned_integer,
  boolean,
};

// Which codes are not finite numbers.
enum class Specials : std::uint8_t {
  none,
  ieee,               // the top exponent holds the infinities and the NaNs
  nan_all_ones,       // every bit below the sign set is NaN; no infinity
  nan_negative_zero,  // the code of -0 is the only NaN; no infinity
  tapered,            // the code of -0 is the only NaN; 6F and EF are the infinities
};

struct FormatInfo {
  Format format;
  std::string_view name;
  int bits;
  Encoding encoding;
  int exponent_bits;  // this field and the next two are 0 where the encoding has no such field
  int mantissa_bits;
  int bias;
  Specials specials;
  std::string_view aliases;  // separated by spaces
};

// clang-format off
inline constexpr auto kFormats = std::to_array<FormatInfo>({
  {Format::f64,      "f64",      64, Encoding::fixed_field,  11, 52, 1023, Specials::ieee, "double float64 fp64"},
  {Format::f32,      "f32",      32, Encoding::fixed_field,   8, 23,  127, Specials::ieee, "float float32 fp32"},
  {Format::f16,      "f16",      16, Encoding::fixed_field,   5, 10,   15, Specials::ieee, "half float16 fp16"},
  {Format::bf16,     "bf16",     16, Encoding::fixed_field,   8,  7,  127, Specials::ieee, "bfloat16"},
  {Format::e5m2,     "e5m2",      8, Encoding::fixed_field,   5,  2,   15, Specials::ieee, "float8_e5m2 fp8e5m2"},
  {Format::e4m3fn,   "e4m3fn",    8, Encoding::fixed_field,   4,  3,    7, Specials::nan_all_ones, "float8_e4m3fn fp8e4m3fn"},
  {Format::e5m2fnuz, "e5m2fnuz",  8, Encoding::fixed_field,   5,  2,   16, Specials::nan_negative_zero, "float8_e5m2fnuz"},
  {Format::e4m3fnuz, "e4m3fnuz",  8, Encoding::fixed_field,   4,  3,    8, Specials::nan_negative_zero, "float8_e4m3fnuz"},
  {Format::e3m2,     "e3m2",      6, Encoding::fixed_field,   3,  2,    3, Specials::none, "float6_e3m2fn"},
  {Format::e2m3,     "e2m3",      6, Encoding::fixed_field,   2,  3,    1, Specials::none, "float6_e2m3fn"},
  {Format::e2m1,     "e2m1",      4, Encoding::fixed_field,   2,  1,    1, Specials::none, "float4_e2m1fn fp4e2m1"},
  {Format::e1m2,     "e1m2",      4, Encoding::fixed_field,   1,  2,    1, Specials::none, "float4_e1m2 fp4e1m2"},
  {Format::hif4,     "hif4",      4, Encoding::fixed_field,   1,  2,    1, Specials::none, "hifloat4"},
  {Format::e8m0,     "e8m0",      8, Encoding::exponent_only, 8,  0,  127, Specials::nan_all_ones, "float8_e8m0fnu fp8e8m0"},
  {Format::hif8,     "hif8",      8, Encoding::tapered,       0,  0,    0, Specials::tapered, "hifloat8 hf8"},
  {Format::i4,       "i4",        4, Encoding::signed_integer,   0, 0, 0, Specials::none, "int4 s4 si4"},
  {Format::u4,       "u4",        4, Encoding::unsigned_integer, 0, 0, 0, Specials::none, "uint4 ui4"},
  {Format::i8,       "i8",        8, Encoding::signed_integer,   0, 0, 0, Specials::none, "int8 s8 si8"},
  {Format::u8,       "u8",        8, Encoding::unsigned_integer, 0, 0, 0, Specials::none, "uint8 ui8"},
  {Format::i16,      "i16",      16, Encoding::signed_integer,   0, 0, 0, Specials::none, "int16 s16 si16"},
  {Format::u16,      "u16",      16, Encoding::unsigned_integer, 0, 0, 0, Specials::none, "uint16 ui16"},
  {Format::i32,      "i32",      32, Encoding::signed_integer,   0, 0, 0, Specials::none, "int32 s32 si32"},
  {Format::u32,      "u32",      32, Encoding::unsigned_integer, 0, 0, 0, Specials::none, "uint32 ui32"},
  {Format::i64,      "i64",      64, Encoding::signed_integer,   0, 0, 0, Specials::none, "int64 s64 si64"},
  {Format::u64,      "u64",      64, Encoding::unsigned_integer, 0, 0, 0, Specials::none, "uint64 ui64"},
  {Format::boolean,  "bool",      1, Encoding::boolean,          0, 0, 0, Specials::none, "i1"},
});
// clang-format on

constexpr const FormatInfo& info(Format format) {
  return kFormats[static_cast<std::size_t>(format)];
}

constexpr bool is_float(Format format) { return info(format).encoding <= Encoding::tapered; }

constexpr bool is_signed_integer(Format format) {
  return info(format).encoding == Encoding::signed_integer;
}

// `bool` is neither a float nor an integer.
constexpr bool is_integer(Format format) {
  return is_signed_integer(format) || info(format).encoding == Encoding::unsigned_integer;
}

constexpr bool has_nan(Format format) { return info(format).specials != Specials::none; }

constexpr bool has_infinity(Format format) {
  return info(format).specials == Specials::ieee || info(format).specials == Specials::tapered;
}

constexpr bool has_negative_zero(Format format) {
  return info(format).encoding == Encoding::fixed_field &&
         info(format).specials != Specials::nan_negative_zero;
}

// The bits that a code of this format can have set.
constexpr std::uint64_t code_mask(Format format) {
  return ~std::uint64_t{0} >> (64 - info(format).bits);
}

// f64, f32, f16 and bf16, converted to themselves, round to an integral value.
constexpr bool rounds_to_integral(Format from, Format to) {
  return from == to && is_float(to) && info(to).bits >= 16;
}

}  // namespace castcheck
