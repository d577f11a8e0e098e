// Formats as plain records: those with a name here, and descriptors as they are met.
// standard.h has the ones that are checked unasked.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "castcheck/types.h"

namespace castcheck {

enum class Encoding : std::uint8_t {
  fixed_field,  // from the top: a sign or none, exponent, mantissa, padding
  tapered,      // hif8
  signed_integer,
  unsigned_integer,
  boolean,
};

// Which codes are NaN. Exponent and mantissa, read as one number, are a code's rank.
enum class NanKind : std::uint8_t {
  none,
  ieee,     // the top exponent, with any mantissa but 0
  ones,     // the highest rank
  negzero,  // the code of -0
};

// What exponent field 0 stands for.
enum class Low : std::uint8_t {
  subnormal,
  zero,    // a normal binade whose first code is zero
  normal,  // a normal binade; there is no zero
};

struct FormatInfo {
  Format format;
  std::string_view name;
  int bits;  // with any padding
  Encoding encoding;
  int exponent_bits;  // this field and the next two are 0 where the encoding has no such field
  int mantissa_bits;
  int bias;
  NanKind nan;
  bool infinity;             // with fixed fields, it has the rank after the largest finite one
  std::string_view aliases;  // separated by spaces
  Low low = Low::subnormal;
  int padding_bits = 0;
};

// clang-format off
inline constexpr auto kFormats = std::to_array<FormatInfo>({
  {Format::f64,         "f64",         64, Encoding::fixed_field,      11, 52, 1023, NanKind::ieee,    true,  "double float64 fp64"},
  {Format::f32,         "f32",         32, Encoding::fixed_field,       8, 23,  127, NanKind::ieee,    true,  "float float32 fp32"},
  {Format::f16,         "f16",         16, Encoding::fixed_field,       5, 10,   15, NanKind::ieee,    true,  "half float16 fp16"},
  {Format::bf16,        "bf16",        16, Encoding::fixed_field,       8,  7,  127, NanKind::ieee,    true,  "bfloat16"},
  {Format::e5m2,        "e5m2",         8, Encoding::fixed_field,       5,  2,   15, NanKind::ieee,    true,  "float8_e5m2 fp8e5m2"},
  {Format::e4m3fn,      "e4m3fn",       8, Encoding::fixed_field,       4,  3,    7, NanKind::ones,    false, "float8_e4m3fn fp8e4m3fn"},
  {Format::e5m2fnuz,    "e5m2fnuz",     8, Encoding::fixed_field,       5,  2,   16, NanKind::negzero, false, "float8_e5m2fnuz"},
  {Format::e4m3fnuz,    "e4m3fnuz",     8, Encoding::fixed_field,       4,  3,    8, NanKind::negzero, false, "float8_e4m3fnuz"},
  {Format::e3m2,        "e3m2",         6, Encoding::fixed_field,       3,  2,    3, NanKind::none,    false, "float6_e3m2fn"},
  {Format::e2m3,        "e2m3",         6, Encoding::fixed_field,       2,  3,    1, NanKind::none,    false, "float6_e2m3fn"},
  {Format::e2m1,        "e2m1",         4, Encoding::fixed_field,       2,  1,    1, NanKind::none,    false, "float4_e2m1fn fp4e2m1"},
  {Format::e1m2,        "e1m2",         4, Encoding::fixed_field,       1,  2,    1, NanKind::none,    false, "float4_e1m2 fp4e1m2"},
  {Format::hif4,        "hif4",         4, Encoding::fixed_field,       1,  2,    1, NanKind::none,    false, "hifloat4"},
  {Format::e8m0,        "e8m0",         8, Encoding::fixed_field,       8,  0,  127, NanKind::ones,    false, "float8_e8m0fnu fp8e8m0", Low::normal},
  {Format::hif8,        "hif8",         8, Encoding::tapered,           0,  0,    0, NanKind::negzero, true,  "hifloat8 hf8"},
  {Format::i4,          "i4",           4, Encoding::signed_integer,    0,  0,    0, NanKind::none,    false, "int4 s4 si4"},
  {Format::u4,          "u4",           4, Encoding::unsigned_integer,  0,  0,    0, NanKind::none,    false, "uint4 ui4"},
  {Format::i8,          "i8",           8, Encoding::signed_integer,    0,  0,    0, NanKind::none,    false, "int8 s8 si8"},
  {Format::u8,          "u8",           8, Encoding::unsigned_integer,  0,  0,    0, NanKind::none,    false, "uint8 ui8"},
  {Format::i16,         "i16",         16, Encoding::signed_integer,    0,  0,    0, NanKind::none,    false, "int16 s16 si16"},
  {Format::u16,         "u16",         16, Encoding::unsigned_integer,  0,  0,    0, NanKind::none,    false, "uint16 ui16"},
  {Format::i32,         "i32",         32, Encoding::signed_integer,    0,  0,    0, NanKind::none,    false, "int32 s32 si32"},
  {Format::u32,         "u32",         32, Encoding::unsigned_integer,  0,  0,    0, NanKind::none,    false, "uint32 ui32"},
  {Format::i64,         "i64",         64, Encoding::signed_integer,    0,  0,    0, NanKind::none,    false, "int64 s64 si64"},
  {Format::u64,         "u64",         64, Encoding::unsigned_integer,  0,  0,    0, NanKind::none,    false, "uint64 ui64"},
  {Format::boolean,     "bool",         1, Encoding::boolean,           0,  0,    0, NanKind::none,    false, "i1"},
  {Format::tf32,        "tf32",        32, Encoding::fixed_field,       8, 10,  127, NanKind::ieee,    true,  "tfloat32", Low::subnormal, 13},
  {Format::e4m3ieee,    "e4m3ieee",     8, Encoding::fixed_field,       4,  3,    7, NanKind::ieee,    true,  "float8_e4m3"},
  {Format::e3m4,        "e3m4",         8, Encoding::fixed_field,       3,  4,    3, NanKind::ieee,    true,  "float8_e3m4"},
  {Format::e4m3b11fnuz, "e4m3b11fnuz",  8, Encoding::fixed_field,       4,  3,   11, NanKind::negzero, false, "float8_e4m3b11fnuz"},
  {Format::ue4m3,       "ue4m3",        7, Encoding::fixed_field,       4,  3,    7, NanKind::ones,    false, ""},
  {Format::ue5m3,       "ue5m3",        8, Encoding::fixed_field,       5,  3,   15, NanKind::ones,    false, ""},
  {Format::dlfloat16,   "dlfloat16",   16, Encoding::fixed_field,       6,  9,   31, NanKind::ones,    false, "", Low::zero},
});
// clang-format on
static_assert(kFormats.size() <= detail::kFirstAssignedNumber);

// Throws std::invalid_argument for a number that no descriptor has been given.
const FormatInfo& described_format(Format format);

constexpr const FormatInfo& info(Format format) {
  const auto number = static_cast<std::size_t>(format);
  return number < kFormats.size() ? kFormats[number] : described_format(format);
}

constexpr bool is_float(Format format) { return info(format).encoding <= Encoding::tapered; }

constexpr bool is_signed_integer(Format format) {
  return info(format).encoding == Encoding::signed_integer;
}

// `bool` is neither a float nor an integer.
constexpr bool is_integer(Format format) {
  return is_signed_integer(format) || info(format).encoding == Encoding::unsigned_integer;
}

constexpr bool has_sign(const FormatInfo& row) {
  if (row.encoding == Encoding::fixed_field)
    return row.bits > row.exponent_bits + row.mantissa_bits + row.padding_bits;
  return row.encoding == Encoding::tapered || row.encoding == Encoding::signed_integer;
}

constexpr bool has_sign(Format format) { return has_sign(info(format)); }
constexpr bool has_zero(Format format) { return info(format).low != Low::normal; }
constexpr bool has_nan(Format format) { return info(format).nan != NanKind::none; }
constexpr bool has_ieee_nans(Format format) { return info(format).nan == NanKind::ieee; }
constexpr bool has_infinity(Format format) { return info(format).infinity; }

constexpr bool is_unsigned_float(Format format) { return is_float(format) && !has_sign(format); }

constexpr bool has_negative_zero(Format format) {
  return is_float(format) && has_sign(format) && info(format).nan != NanKind::negzero;
}

// A sign, an exponent and a mantissa, with subnormals and no padding.
constexpr bool is_plain_float(Format format) {
  const FormatInfo& row = info(format);
  return row.encoding == Encoding::fixed_field && has_sign(row) && row.low == Low::subnormal &&
         row.padding_bits == 0 && row.mantissa_bits > 0;
}

// The bits that a code of this format can have set, padding included.
constexpr std::uint64_t code_mask(Format format) {
  return ~std::uint64_t{0} >> (64 - info(format).bits);
}

constexpr bool fills_its_element(Format format) {
  const int bits = info(format).bits;
  return bits == 8 || bits == 16 || bits == 32 || bits == 64;
}

// The low bits that are ignored on input and zero on output.
constexpr std::uint64_t padding_mask(Format format) {
  return (std::uint64_t{1} << info(format).padding_bits) - 1;
}

// f64, f32, f16 and bf16, converted to themselves, round to an integral value.
constexpr bool rounds_to_integral(Format from, Format to) {
  return from == to && to <= Format::bf16;
}

}  // namespace castcheck
