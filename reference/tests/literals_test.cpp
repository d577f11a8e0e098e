// Literal answers: each format's limits and codes, and a row for each rule on special inputs.
#include <gtest/gtest.h>

#include <bit>
#include <cmath>
#include <iterator>
#include <limits>
#include <sstream>
#include <stdexcept>

#include "model/names.h"
#include "reference/tests/authority.h"

namespace castcheck::reference {
namespace {

using enum Format;

constexpr double kInf = std::numeric_limits<double>::infinity();
constexpr double kQuietNan = std::numeric_limits<double>::quiet_NaN();

Result from_double(Format to, double x, bool saturate = false) {
  return convert({f64, to, Round::rint, saturate}, std::bit_cast<std::uint64_t>(x));
}

// Checks both directions. From f64 to itself is a rounding, so the host vouches for that format.
void expect_code_means(Format format, std::uint64_t code, double value) {
  SCOPED_TRACE(std::string(name(format)) + " " + hex_code(format, code));
  EXPECT_EQ(host::value_of(format, code), value);
  if (format == f64) return;
  const Result decoded = convert({format, f64}, code);
  EXPECT_EQ(decoded.bits, std::bit_cast<std::uint64_t>(value));
  EXPECT_EQ(decoded.flags, 0);
  const Result encoded = from_double(format, value);
  EXPECT_EQ(encoded.bits, code);
  EXPECT_EQ(encoded.flags, 0);
}

struct CodedValue {
  std::uint64_t code;
  double value;
};

struct FloatLimits {
  Format format;
  CodedValue least;
  CodedValue least_normal;
  std::uint64_t one;
  CodedValue largest;
  // What these inputs become by rint without saturation.
  std::uint64_t infinity, minus_infinity, nan, minus_nan, minus_zero;
};

// clang-format off
constexpr FloatLimits kFloatLimits[] = {
  {f64,      {1, 0x1p-1074}, {0x0010000000000000, 0x1p-1022}, 0x3FF0000000000000, {0x7FEFFFFFFFFFFFFF, 0x1.FFFFFFFFFFFFFp1023},
             0x7FF0000000000000, 0xFFF0000000000000, 0x7FF8000000000000, 0xFFF8000000000000, 0x8000000000000000},
  {f32,      {1, 0x1p-149}, {0x00800000, 0x1p-126}, 0x3F800000, {0x7F7FFFFF, 0x1.FFFFFEp127},
             0x7F800000, 0xFF800000, 0x7FC00000, 0xFFC00000, 0x80000000},
  {f16,      {1, 0x1p-24},  {0x0400, 0x1p-14},  0x3C00, {0x7BFF, 65504},    0x7C00, 0xFC00, 0x7E00, 0xFE00, 0x8000},
  {bf16,     {1, 0x1p-133}, {0x0080, 0x1p-126}, 0x3F80, {0x7F7F, 0xFFp120}, 0x7F80, 0xFF80, 0x7FC0, 0xFFC0, 0x8000},
  {e5m2,     {1, 0x1p-16},  {0x04, 0x1p-14},  0x3C, {0x7B, 57344},   0x7C, 0xFC, 0x7E, 0xFE, 0x80},
  {e4m3fn,   {1, 0x1p-9},   {0x08, 0x1p-6},   0x38, {0x7E, 448},     0x7F, 0xFF, 0x7F, 0xFF, 0x80},
  {e5m2fnuz, {1, 0x1p-17},  {0x04, 0x1p-15},  0x40, {0x7F, 57344},   0x80, 0x80, 0x80, 0x80, 0x00},
  {e4m3fnuz, {1, 0x1p-10},  {0x08, 0x1p-7},   0x40, {0x7F, 240},     0x80, 0x80, 0x80, 0x80, 0x00},
  {e3m2,     {1, 0.0625},   {0x04, 0.25},     0x0C, {0x1F, 28},      0x1F, 0x3F, 0x00, 0x00, 0x20},
  {e2m3,     {1, 0.125},    {0x08, 1},        0x08, {0x1F, 7.5},     0x1F, 0x3F, 0x00, 0x00, 0x20},
  {e2m1,     {1, 0.5},      {0x02, 1},        0x02, {0x07, 6},       0x07, 0x0F, 0x00, 0x00, 0x08},
  {e1m2,     {1, 0.25},     {0x04, 1},        0x04, {0x07, 1.75},    0x07, 0x0F, 0x00, 0x00, 0x08},
  {hif4,     {1, 0.25},     {0x04, 1},        0x04, {0x07, 1.75},    0x07, 0x0F, 0x00, 0x00, 0x08},
  {e8m0,     {0, 0x1p-127}, {0x00, 0x1p-127}, 0x7F, {0xFE, 0x1p127}, 0xFF, 0xFF, 0xFF, 0xFF, 0x00},
  {hif8,     {1, 0x1p-22},  {0x7E, 0x1p-15},  0x08, {0x6E, 32768},   0x6F, 0xEF, 0x80, 0x80, 0x00},
};
// clang-format on

struct IntegerLimits {
  Format format;
  std::uint64_t least_code, largest_code;
  std::int64_t least;
  std::uint64_t largest;
};

constexpr IntegerLimits kIntegerLimits[] = {
    {i4, 0x8, 0x7, -8, 7},
    {u4, 0, 0xF, 0, 15},
    {i8, 0x80, 0x7F, -128, 127},
    {u8, 0, 0xFF, 0, 255},
    {i16, 0x8000, 0x7FFF, -32768, 32767},
    {u16, 0, 0xFFFF, 0, 65535},
    {i32, 0x80000000, 0x7FFFFFFF, -2147483648, 2147483647},
    {u32, 0, 0xFFFFFFFF, 0, 4294967295},
    {i64, 0x8000000000000000, 0x7FFFFFFFFFFFFFFF, -9223372036854775807 - 1, 9223372036854775807},
    {u64, 0, 0xFFFFFFFFFFFFFFFF, 0, 18446744073709551615U},
};

static_assert(std::size(kFloatLimits) + std::size(kIntegerLimits) + 1 == kStandardFormats.size(),
              "every format but bool needs a row");

TEST(Limits, OfEachFloat) {
  for (const FloatLimits& limits : kFloatLimits) {
    const Format format = limits.format;
    SCOPED_TRACE(name(format));
    for (const CodedValue& known :
         {limits.least, limits.least_normal, CodedValue{limits.one, 1}, limits.largest}) {
      expect_code_means(format, known.code, known.value);
    }
    EXPECT_EQ(convert({u8, format}, 1).bits, limits.one);
    EXPECT_EQ(from_double(format, kInf, true).bits, limits.largest.code);
    EXPECT_EQ(from_double(format, kInf).bits, limits.infinity);
    EXPECT_EQ(from_double(format, -kInf).bits, limits.minus_infinity);
    EXPECT_EQ(from_double(format, kQuietNan).bits, limits.nan);
    EXPECT_EQ(from_double(format, -kQuietNan).bits, limits.minus_nan);
    EXPECT_EQ(from_double(format, -0.0).bits, limits.minus_zero);

    const double normal = limits.least_normal.value;
    EXPECT_NE(from_double(format, normal).case_class, CaseClass::tiny);
    EXPECT_EQ(from_double(format, std::nextafter(normal, 0)).case_class, CaseClass::tiny);
  }
}

TEST(Limits, OfEachInteger) {
  for (const IntegerLimits& limits : kIntegerLimits) {
    SCOPED_TRACE(name(limits.format));
    EXPECT_EQ(convert({limits.format, i64}, limits.least_code).bits,
              static_cast<std::uint64_t>(limits.least));
    EXPECT_EQ(convert({limits.format, u64}, limits.largest_code).bits, limits.largest);
    EXPECT_EQ(from_double(limits.format, -1e30, true).bits, limits.least_code);
    EXPECT_EQ(from_double(limits.format, 1e30, true).bits, limits.largest_code);
  }
}

TEST(Limits, OfBool) {
  expect_code_means(boolean, 0, 0);
  expect_code_means(boolean, 1, 1);
}

TEST(Codes, OfHif8UnderEachPrefixAndExponentSign) {
  constexpr CodedValue kCodes[] = {
      {0x00, 0},      {0x07, 0x1p-16}, {0x0F, 1.875},  {0x10, 2},         {0x17, 3.75},
      {0x18, 0.5},    {0x20, 4},       {0x2F, 15},     {0x30, 0.25},      {0x38, 0.125},
      {0x40, 16},     {0x41, 20},      {0x4F, 224},    {0x50, 0.0625},    {0x5F, 0x1.Cp-7},
      {0x60, 256},    {0x6D, 24576},   {0x70, 0x1p-8}, {0x7F, 0x1.8p-15}, {0x81, -0x1p-22},
      {0xEE, -32768}, {0xEF, -kInf},
  };
  for (const CodedValue& known : kCodes) expect_code_means(hif8, known.code, known.value);
}

TEST(Codes, OfTheFourBitFloats) {
  constexpr double kE2m1[] = {0, 0.5, 1, 1.5, 2, 3, 4, 6};
  constexpr double kE1m2[] = {0, 0.25, 0.5, 0.75, 1, 1.25, 1.5, 1.75};
  for (std::uint64_t code = 0; code < 16; ++code) {
    const double sign = code < 8 ? 1 : -1;
    expect_code_means(e2m1, code, sign * kE2m1[code % 8]);
    expect_code_means(e1m2, code, sign * kE1m2[code % 8]);
    expect_code_means(hif4, code, sign * kE1m2[code % 8]);
  }
}

// A row reads: from to round saturation profile input, then bits flags class and "open" or "-".
void expect_rows(std::initializer_list<const char*> rows) {
  for (const char* row : rows) {
    std::istringstream fields(row);
    const std::vector<std::string> word{std::istream_iterator<std::string>(fields), {}};
    ASSERT_EQ(word.size(), 10U) << row;
    const Conversion cell{parse_format(word[0]), parse_format(word[1]), parse_round(word[2]),
                          parse_on_off(word[3]), parse_profile(word[4])};
    const Result expected{parse_hex(word[6]).value(),
                          static_cast<Flags>(parse_hex(word[7]).value()), parse_case_class(word[8]),
                          word[9] == "open"};
    EXPECT_EQ(convert(cell, parse_hex(word[5]).value()), expected) << row;
  }
}

TEST(Rules, OverflowAwayFromZeroGoesBeyondUnlessSaturating) {
  expect_rows({
      "f32 f16      rint   off ieee    477FEFFF  7BFF 01 rounded  -",
      "f32 f16      rint   off ieee    477FF000  7C00 05 overflow -",
      "f32 f16      round  off ascend  C77FF000  FC00 05 overflow -",
      "f32 f16      ceil   off ieee    477FE001  7C00 05 overflow -",
      "f32 f16      floor  off ascend  C77FE001  FC00 05 overflow -",
      "f32 f16      rint   on  ieee    C77FF000  FBFF 05 overflow -",
      "f32 e4m3fn   rint   off ieee    43E80000  7E   01 tie      -",
      "f32 e4m3fn   round  off ieee    C3E80000  FF   05 overflow -",
      "f32 e4m3fnuz rint   off ieee    C3780000  80   05 overflow -",
      "f32 e2m1     rint   off ieee    C0E00000  0F   05 overflow -",
      "u16 f16      rint   off ieee    FFFF      7C00 05 overflow -",
      "f32 hif8     rint   off ieee    47200000  6E   01 tie      -",
      "f32 hif8     hybrid off ascend  C7000000  EF   05 overflow -",
      "f32 hif8     hybrid on  ascend  C7000000  EE   05 overflow -",
  });
}

TEST(Rules, OverflowTowardZeroGivesTheLargestValue) {
  expect_rows({
      "f32 f16    trunc off ieee    477FFFFF  7BFF 01 rounded  -",
      "f32 f16    trunc off ieee    47800000  7BFF 05 overflow -",
      "f32 f16    trunc off ascend  47800000  7BFF 05 overflow open",
      "f32 f16    trunc on  ascend  47800000  7BFF 05 overflow -",
      "f32 f16    floor off ascend  47800000  7BFF 05 overflow open",
      "f32 f16    ceil  off ascend  C7800000  FBFF 05 overflow open",
      "f32 f16    odd   off ascend  477FFFFF  7BFF 01 rounded  -",
      "f32 e4m3fn odd   off ascend  43E00001  7E   05 overflow open",
      "f32 e2m1   trunc off ascend  41000000  07   05 overflow -",
  });
}

TEST(Rules, InfinityIntoAFloat) {
  expect_rows({
      "f32  f16      trunc off ascend  FF800000  FC00 00 infinity -",
      "f32  f16      rint  on  ieee    FF800000  FBFF 10 infinity -",
      "f16  f16      rint  on  ieee    7C00      7BFF 10 infinity -",
      "f32  e4m3fn   trunc off ieee    FF800000  FF   10 infinity -",
      "f32  e5m2fnuz rint  off ieee    7F800000  80   10 infinity -",
      "hif8 e3m2     rint  off ieee    EF        3F   10 infinity -",
  });
}

TEST(Rules, NanIntoAFloat) {
  expect_rows({
      "f32      f16  rint off ieee    FFC12345  FE00 00 nan -",
      "f32      f16  rint on  ieee    7FC00000  7E00 00 nan -",
      "f32      f16  rint off ascend  7FC00000  7E00 00 nan -",
      "f32      f16  rint on  ascend  FFC00000  0000 10 nan -",
      "f32      f16  rint off ieee    7FA00000  7E00 10 nan -",
      "e5m2     f16  rint off ieee    FD        FE00 10 nan -",
      "e4m3fn   f16  rint off ieee    FF        FE00 00 nan -",
      "e4m3fnuz f16  rint off ieee    80        7E00 00 nan -",
      "hif8     f16  rint off ieee    80        7E00 00 nan -",
      "e8m0     f16  rint off ieee    FF        7E00 00 nan -",
      "f32      e2m1 rint off ieee    FFC00000  00   10 nan open",
      "f32      e2m1 rint on  ieee    FFC00000  00   10 nan open",
      "f32      e2m1 rint off ascend  FFC00000  00   10 nan -",
      "f32      e2m1 rint on  ascend  FFC00000  00   10 nan -",
  });
}

TEST(Rules, IntoE8m0) {
  expect_rows({
      "f32 e8m0 rint  off ieee    3FC00000  80 01 tie      -",
      "f32 e8m0 rint  off ieee    40400000  81 01 tie      -",
      "f32 e8m0 odd   off ieee    40100000  81 01 rounded  -",
      "f32 e8m0 floor off ieee    C0100000  80 10 rounded  open",
      "f32 e8m0 ceil  off ascend  C0100000  81 10 rounded  -",
      "f32 e8m0 rint  off ieee    00000000  00 10 zero     open",
      "f32 e8m0 rint  off ascend  80000000  00 10 zero     -",
      "f32 e8m0 rint  off ieee    00400000  00 00 exact    -",
      "f32 e8m0 ceil  off ieee    003FFFFF  00 03 tiny     open",
      "f32 e8m0 ceil  off ascend  003FFFFF  00 03 tiny     -",
      "f32 e8m0 rint  off ieee    7F400000  FF 05 overflow -",
      "f32 e8m0 rint  on  ieee    7F400000  FE 05 overflow -",
      "f32 e8m0 rint  off ascend  7F400000  FE 05 overflow -",
      "f32 e8m0 odd   off ascend  7F400000  FE 05 overflow -",
      "f32 e8m0 rint  off ieee    FF400000  FF 10 overflow open",
      "f32 e8m0 rint  off ieee    7F800000  FF 10 infinity -",
      "f32 e8m0 rint  off ieee    FF800000  FF 10 infinity open",
      "f32 e8m0 rint  off ascend  FF800000  FE 10 infinity -",
      "f32 e8m0 rint  off ieee    FFC00000  FF 00 nan      -",
      "f32 e8m0 rint  on  ascend  FFC00000  FF 00 nan      -",
  });
}

TEST(Rules, IntoAnInteger) {
  expect_rows({
      "f32 u8 rint  off ieee    BECCCCCD  00 01 rounded  -",
      "f32 u8 floor on  ieee    BECCCCCD  00 10 overflow -",
      "f32 i8 rint  off ieee    C3008000  80 01 tie      -",
      "f32 i8 rint  off ieee    42FF0000  80 10 overflow open",
      "f32 i8 rint  off ascend  42FF0000  80 10 overflow -",
      "f32 i8 rint  on  ieee    42FF0000  7F 10 overflow -",
      "f32 u8 rint  off ascend  BF800000  FF 10 overflow -",
      "f32 i8 rint  off ascend  7F7FFFFF  00 10 overflow -",
      "i16 u8 rint  off ieee    0101      01 10 overflow -",
      "f32 i8 rint  off ieee    FF800000  80 10 infinity open",
      "f32 i8 rint  off ascend  7F800000  7F 10 infinity -",
      "f32 i8 rint  on  ieee    7F800000  7F 10 infinity -",
      "f32 i8 rint  off ieee    7FC00000  00 10 nan      open",
      "f32 i8 rint  on  ieee    7FC00000  00 10 nan      open",
      "f32 i8 rint  off ascend  7FC00000  00 10 nan      -",
      "f32 i8 rint  on  ascend  7FC00000  00 10 nan      -",
      "f32 i8 ceil  off ieee    00000001  01 01 rounded  -",
      "f32 i8 floor off ieee    80000000  00 00 zero     -",
  });
}

TEST(Rules, IntoBool) {
  expect_rows({
      "f32 bool rint  off ieee  80000000  0 00 zero     -",
      "f32 bool rint  off ieee  3F800000  1 00 exact    -",
      "f32 bool rint  off ieee  BF800000  1 00 rounded  -",
      "f32 bool trunc off ieee  3F000000  1 00 rounded  -",
      "i16 bool rint  off ieee  0100      1 00 rounded  -",
      "f32 bool rint  off ieee  FF800000  1 00 infinity -",
      "f32 bool rint  off ieee  7F800001  1 00 nan      -",
  });
}

TEST(Rules, TininessIsJudgedAfterRounding) {
  expect_rows({
      "f32 f16  rint   off ieee    33800000  0001 00 tiny -",
      "f32 f16  rint   off ieee    B3000000  8000 03 tiny -",
      "f32 f16  rint   off ieee    387FEFFF  0400 03 tiny -",
      "f32 f16  rint   off ieee    387FF000  0400 01 tiny -",
      "f32 f16  ceil   off ieee    387FE000  0400 03 tiny -",
      "f32 f16  ceil   off ieee    387FE001  0400 01 tiny -",
      "f32 hif8 round  off ascend  37DFFFFF  7E   03 tiny -",
      "f32 hif8 round  off ascend  37E00000  7E   01 tiny -",
      "f32 hif8 hybrid off ascend  37DF0000  7E   03 tiny -",
      "f32 hif8 hybrid off ascend  37E03FFF  07   01 tiny -",
      "f32 hif8 hybrid off ascend  B3800000  00   03 tiny -",
  });
}

TEST(Rules, HybridMayMoveARepresentableValue) {
  expect_rows({
      "f32 hif8 hybrid off ascend  41800000  41 01 rounded -",
      "f32 hif8 hybrid off ascend  41700000  2F 00 exact   -",
      "f16 hif8 hybrid off ascend  4C00      40 00 exact   -",
  });
}

TEST(Rules, OnlyTheFourWideFloatsRoundToIntegralValues) {
  expect_rows({
      "f32  f32  ceil  off ieee  3F000000  3F800000 01 tie     -",
      "f32  f32  rint  off ieee  BE99999A  80000000 01 rounded -",
      "bf16 bf16 odd   off ieee  4010      4040     01 rounded -",
      "f16  f16  rint  off ieee  0001      0000     01 tiny    -",
      "f16  f16  trunc off ieee  7BFF      7BFF     00 exact   -",
      "e5m2 e5m2 rint  off ieee  38        38       00 exact   -",
      "hif8 hif8 ceil  off ieee  18        18       00 exact   -",
  });
}

TEST(Rules, BitsAboveTheSourceAreIgnored) {
  expect_rows({
      "i4   i8  rint off ieee  F7        07   00 exact -",
      "e2m1 f16 rint off ieee  F2        3C00 00 exact -",
      "bool u8  rint off ieee  FE        00   00 zero  -",
      "f16  u8  rint off ieee  FFFF3C00  01   00 exact -",
  });
}

TEST(Rules, HybridIsRefusedOutsideItsFourCells) {
  EXPECT_THROW(convert({f32, hif8, Round::hybrid, false, Profile::ieee}, 0), std::invalid_argument);
  EXPECT_THROW(convert({bf16, hif8, Round::hybrid, false, Profile::ascend}, 0),
               std::invalid_argument);
  EXPECT_THROW(convert({f32, f16, Round::hybrid, false, Profile::ascend}, 0),
               std::invalid_argument);
}

}  // namespace
}  // namespace castcheck::reference
