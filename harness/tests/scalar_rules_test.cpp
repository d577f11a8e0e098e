// Literal expectations for the scalar helpers, on both models.
#include "harness/tests/device_rules.h"

namespace castcheck::device_rules {
namespace {

TEST_P(DeviceRules, OverflowsComparesTheExactValueWithTheClosedRange) {
  struct Edge {
    Format from;
    Format to;
    std::uint64_t fits;
    std::uint64_t does_not;
  };
  for (const Edge& edge : std::vector<Edge>{
           {i32, f16, 65504, 65505},
           {f32, f16, 0xC77FE000, 0xC77FE001},
           {f32, i32, 0x4EFFFFFF, 0x4F000000},  // 2^31
           {f32, i32, 0xCF000000, 0xCF000001},
           {f64, u64, 0x43EFFFFFFFFFFFFF, 0x43F0000000000000},
           {u64, i64, kLeastI64 - 1, kLeastI64},
           {i8, u8, 0, 0xFF},
           {f32, u8, 0x80000000, 0x80000001},
           {f32, boolean, kOne, kOne + 1},
           {i8, e1m2, 1, 2},
           {f32, e8m0, 0x7F000000, 0x7F000001},
           {f32, e8m0, 0, 0x80000001},
           {e8m0, f16, 0x8E, 0x8F},
           {e4m3fn, i8, 0x6F, 0x70},
           {e3m2, e2m1, 0x16, 0x17},
           {e2m1, boolean, 2, 3},
           {hif8, e4m3fn, 0x80, 0x6F},  // NaN and infinity
       }) {
    SCOPED_TRACE(std::string(name(edge.from)).append(" to ").append(name(edge.to)));
    EXPECT_FALSE(overflows(edge.from, edge.fits, edge.to));
    EXPECT_TRUE(overflows(edge.from, edge.does_not, edge.to));
  }
  EXPECT_FALSE(overflows(f32, kInfinity, hif8));
  EXPECT_FALSE(overflows(i64, kLeastI64, bf16));
  EXPECT_TRUE(overflows(f32, kNan, e2m1));
  EXPECT_TRUE(overflows(f32, kNan, boolean));
}

TEST_P(DeviceRules, OverflowsOnComplexAndOtherTypes) {
  const DataType real{.format = f64};
  const DataType other{DataType::Kind::other};
  const std::uint64_t beyond_f32 = 0x47F0000000000000;
  EXPECT_FALSE(first(Overflows{kComplex64, kOne, 0xB3FFFFFF, real}));
  EXPECT_TRUE(first(Overflows{kComplex64, kOne, 0xB4000000, real}));  // -2^-23
  EXPECT_TRUE(first(Overflows{kComplex64, kOne, kNan, real}));
  EXPECT_FALSE(first(Overflows{kComplex128, 0, 0x3CAFFFFFFFFFFFFF, real}));
  EXPECT_TRUE(first(Overflows{kComplex128, 0, 0x3CB0000000000000, real}));
  EXPECT_TRUE(first(Overflows{kComplex64, k65536, 0, {.format = f16}}));
  EXPECT_FALSE(first(Overflows{kComplex64, kNan, k65536, kComplex128}));
  EXPECT_TRUE(first(Overflows{kComplex128, 0, beyond_f32, kComplex64}));
  EXPECT_TRUE(first(Overflows{real, beyond_f32, 0, kComplex64}));
  EXPECT_TRUE(first(Overflows{real, 0, 0, other}));
  EXPECT_TRUE(first(Overflows{other, 0, 0, real}));
}

TEST_P(DeviceRules, Tiling) {
  using enum TilingHelper;
  struct Row {
    TilingHelper helper;
    Format format;
    std::int64_t x, y, result;
  };
  constexpr std::int64_t kLeast = INT64_MIN;
  for (const Row& row : std::vector<Row>{
           {floor_div, i8, -7, 2, -3},
           {floor_div, i8, 7, 0, 7},
           {floor_div, i8, -128, -1, 127},
           {floor_div, i64, kLeast, -1, INT64_MAX},
           {ceil_div, i8, 7, 2, 4},
           {ceil_div, i8, -7, 2, -3},
           {ceil_div, i8, 7, -2, -3},
           {ceil_div, i8, -7, -2, 4},
           {ceil_div, i8, -7, 0, -7},
           {ceil_div, u64, -1, 2, kLeast},
           {floor_align, u8, 255, 16, 240},
           {floor_align, i8, -128, -1, -128},
           {floor_align, i8, 7, 0, 0},
           {ceil_align, i32, 33, 32, 64},
           {ceil_align, u8, 250, 16, 255},
           {ceil_align, i8, -7, -2, -8},
           {ceil_align, i8, 7, 0, 0},
           {kernel_ceil_div, u8, 255, 2, 128},
           {kernel_ceil_div, i8, -7, 2, -3},
           {kernel_ceil_div, i16, -7, 7, 0x4924},
           {kernel_ceil_div, u32, -1, 2, 1L << 31},
           {kernel_ceil_div, u64, -1, 2, 0},
           {kernel_ceil_div, i32, -7, 7, 0x92492492},
           {kernel_ceil_align, u8, 250, 16, 0},
           {kernel_ceil_align, i32, 33, 32, 64},
       }) {
    const auto code = [&](std::int64_t value) { return value & code_mask(row.format); };
    EXPECT_EQ(first(Tiling{row.helper, row.format, code(row.x), code(row.y)}), code(row.result))
        << name(row.helper) << ' ' << name(row.format) << ' ' << row.x << ' ' << row.y;
  }
  EXPECT_TRUE(refuses(Tiling{kernel_ceil_div, i32, 7, 0}));
  EXPECT_TRUE(refuses(Tiling{kernel_ceil_align, u8, 7, 0x100}));
  EXPECT_TRUE(refuses(Tiling{ceil_div, i4, 7, 2}));
}

TEST_P(DeviceRules, IsFloatEqual) {
  EXPECT_TRUE(first(IsFloatEqual{f32, kOne, kOne + 1}));
  EXPECT_FALSE(first(IsFloatEqual{f32, kOne, kOne + 2}));
  EXPECT_TRUE(first(IsFloatEqual{f32, 0, 0x80000000}));
  EXPECT_TRUE(first(IsFloatEqual{f32, kInfinity, kInfinity}));
  EXPECT_FALSE(first(IsFloatEqual{f32, kInfinity, 0xFF800000}));
  EXPECT_FALSE(first(IsFloatEqual{f32, kInfinity, kOne}));
  EXPECT_FALSE(first(IsFloatEqual{f32, kNan, kNan}));
  EXPECT_FALSE(first(IsFloatEqual{f32, 0x7F7FFFFF, 0xFF7FFFFF}));
  // Epsilon plus half of its last place rounds back to epsilon; any more does not.
  EXPECT_TRUE(first(IsFloatEqual{f32, 0x34000000, 0xA8000000}));
  EXPECT_FALSE(first(IsFloatEqual{f32, 0x34000000, 0xA8000001}));
  EXPECT_TRUE(first(IsFloatEqual{f64, 0x3CB0000000000000, 0xB960000000000000}));
  EXPECT_FALSE(first(IsFloatEqual{f64, 0x3CB0000000000000, 0xB960000000000001}));
  EXPECT_TRUE(refuses(IsFloatEqual{f16, 0, 0}));
}

}  // namespace
}  // namespace castcheck::device_rules
