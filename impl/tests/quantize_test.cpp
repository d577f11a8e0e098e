// Literal results of the block formats, worked out from their rules, and the calls that are
// refused.
#include <gmock/gmock.h>

#include <limits>
#include <stdexcept>

#include "impl/tests/block_support.h"

namespace castcheck::impl_tests {
namespace {

using Codes = std::vector<std::uint64_t>;

constexpr float kInfinite = std::numeric_limits<float>::infinity();
constexpr float kNotANumber = std::numeric_limits<float>::quiet_NaN();

// The values are one block, alone and then filled up with zeros, which other kernels take.
void expect_block(const char* spelling, std::vector<float> values, std::uint64_t scale,
                  Bytes elements, Format from = Format::f32) {
  const BlockFormat format = parse_block_format(spelling);
  for (const std::size_t length :
       {values.size(), std::max<std::size_t>(format.columns, values.size())}) {
    values.resize(length);
    elements.resize(length);
    for (const InstructionSet set : supported_instruction_sets()) {
      SCOPED_TRACE(testing::Message() << spelling << " on " << name(set) << ", " << values[0]);
      const Quantized got =
          quantized(from, format, {length}, floats_as(from, values), Packing::bytes, set);
      EXPECT_EQ(to_codes(scale_format(format), got.scales), Codes{scale});
      EXPECT_EQ(got.elements, elements);
    }
  }
}

void expect_values(const char* spelling, std::uint64_t scale, const Bytes& elements, Format to,
                   const Codes& values) {
  const BlockFormat format = parse_block_format(spelling);
  Quantized tensor{format, to_bytes(scale_format(format), Codes{scale}), elements};
  for (const std::size_t length : {elements.size(), std::max<std::size_t>(format.columns, 16)}) {
    tensor.elements.resize(length);
    for (const InstructionSet set : supported_instruction_sets()) {
      Codes got = to_codes(to, dequantized(to, tensor, {length}, Packing::bytes, set));
      got.resize(values.size());
      EXPECT_EQ(got, values) << spelling << " on " << name(set) << ", " << length << " elements";
    }
  }
}

TEST(Mx, TheFourRules) {
  expect_block("mx:e2m1", {5}, 0x7F, {0x6});
  expect_block("mx:e2m1", {7}, 0x7F, {0x7});
  expect_block("mx:e2m1:rule=even", {6.5}, 0x7F, {0x7});
  expect_block("mx:e2m1:rule=even", {7}, 0x80, {0x6});
  expect_block("mx:e2m1:rule=rceil", {6}, 0x7F, {0x7});
  expect_block("mx:e2m1:rule=rceil", {6.5}, 0x80, {0x5});
  expect_block("mx:e2m1:rule=ceil", {4}, 0x7F, {0x6});
  expect_block("mx:e2m1:rule=ceil", {5}, 0x80, {0x4});
  expect_block("mx:e2m1:rule=rceil:limit=4", {5}, 0x80, {0x4});
  expect_block("mx:e2m1:least=8", {1}, 0x80, {0x1});
}

TEST(Mx, ElementsRoundOnceAndSaturate) {
  expect_block("mx:e4m3fn", {957, -1}, 0x80, {0x7E, 0xB0});
  expect_block("mx:e2m1", {4, 0.25, 0x1.000002p-2, -0.75, -0.0}, 0x7F, {0x6, 0x0, 0x1, 0xA, 0x8});
  expect_block("mx:e2m1:round=round", {4, 0.25, 2.5}, 0x7F, {0x6, 0x1, 0x5});
  expect_block("mx:e2m1:round=ceil", {0x1p127, 0x1p-149, -0x1p-149}, 0xFC, {0x6, 0x1, 0x8});
  expect_block("mx:mxint8", {-1.999, 1.999, 0.5, 0x1p-7}, 0x7F, {0x81, 0x7F, 0x20, 0x00});
}

TEST(Mx, ZeroTinyAndNonFiniteBlocks) {
  expect_block("mx:e4m3fn", {0, -0.0}, 0x00, {0x00, 0x80});
  expect_block("mx:e4m3fn", {0x1p-127, -0x1p-136}, 0x00, {0x38, 0x81});
  expect_block("mx:e1m2:rule=ceil", {0x1.8p-127}, 0x01, {0x3});
  expect_block("mx:e1m2:rule=ceil", {0x1.8p127}, 0xFE, {0x6});
  expect_block("mx:e5m2", {-1, kInfinite}, 0xFF, {0x00, 0x00});
  expect_block("mx:e2m1", {-kNotANumber, -1}, 0xFF, {0x0, 0x0}, Format::f16);
}

TEST(Nvfp4, ScalesAndElements) {
  expect_block("nvfp4", {10, -2, 0.4}, 0x3D, {0x7, 0xA, 0x0});
  expect_block("nvfp4:t=3", {18, 3.75, 0x1.E00002p1, 5.25}, 0x38, {0x7, 0x2, 0x3, 0x4});
  expect_block("nvfp4:g=3", {2, 0.25, 0x1.FFFFFEp-3}, 0x38, {0x7, 0x2, 0x1});
  expect_block("nvfp4", {1e9, 448}, 0x7E, {0x7, 0x2});
  expect_block("nvfp4", {0x1p-8, -0x1p-8}, 0x00, {0x0, 0x8});
  expect_block("nvfp4:least=0x1p-9", {0x1p-8, -0x1p-8}, 0x01, {0x4, 0xC});
  expect_block("nvfp4", {-1, kInfinite}, 0x7F, {0x0, 0x0});
}

TEST(Nvfp4, TheTensorScaleIsOfFiniteInputs) {
  const Bytes input = floats_as(Format::f32, {kInfinite, -5376, kNotANumber, 1});
  for (const InstructionSet set : supported_instruction_sets()) {
    EXPECT_EQ(quantized(Format::f32, parse_block_format("nvfp4:t=amax"), {1, 4}, input,
                        Packing::nibbles, set),
              (Quantized{parse_block_format("nvfp4:t=2"), {0x7F, 0x7E, 0x7F, 0x1B}, {0xF0, 0x70}}));
  }
}

TEST(Scaled, DerivedAndGivenScales) {
  expect_block("scaled:e4m3fn", {896, -2}, 0x40000000, {0x7E, 0xB8});
  expect_block("scaled:i8:least=254", {3, -5}, 0x40000000, {0x02, 0xFE});
  expect_block("scaled:e4m3fn", {0, -0.0}, 0, {0x00, 0x00});
  expect_block("scaled:e4m3fn", {-1, kInfinite}, 0x7FC00000, {0x00, 0x00});
  expect_block("scaled:e4m3fn:scale=2", {-kInfinite, -kNotANumber}, 0x40000000, {0xFE, 0xFF});
  expect_block("scaled:u8:scale=1:zero=1", {0.5, 1.5, -3, 1e9, kNotANumber}, 0x3F800000,
               {1, 3, 0, 255, 0});
  expect_block("scaled:u8:scale=1:zero=1:zero-first=yes", {0.5, 1.5, 0x1.FFFFFEp-2}, 0x3F800000,
               {2, 2, 1});
}

TEST(Scaled, TilesShareBytesWhenPacked) {
  const BlockFormat format = parse_block_format("scaled:i4:size=2x2");
  const Bytes input = floats_as(Format::f32, {7, 1, 14, 2, -3, 4, 28, 4, -56});
  for (const InstructionSet set : supported_instruction_sets()) {
    EXPECT_EQ(
        quantized(Format::f32, format, {3, 3}, input, Packing::nibbles, set),
        (Quantized{format, floats_as(Format::f32, {1, 2, 4, 8}), {0x17, 0x27, 0x2D, 0x17, 0x09}}));
  }
}

TEST(Hif4, ThreeLevelsOfScale) {
  expect_block("hif4", {7, 1, 0, 0, 1, 0.375}, 0x0101C0, {7, 1, 0, 0, 2, 1}, Format::bf16);
  expect_block("hif4", {7, -0.5}, 0x0101C0, {0x7, 0x9}, Format::bf16);
  expect_block("hif4:recipe=ascend", {7, -0.5}, 0x0101C0, {0x7, 0x8}, Format::bf16);
  expect_block("hif4", {0, -0.0}, 0, {0x0, 0x8}, Format::bf16);
  expect_block("hif4", {-1, kNotANumber}, 0xFF, {0x0, 0x0}, Format::bf16);
}

TEST(Dequantize, RoundsEachProductOnce) {
  using enum Format;
  expect_values("mx:e4m3fn", 0x80, {0x7E, 0xB0, 0xFF}, f32, {0x44600000, 0xBF800000, 0x7FC00000});
  expect_values("mx:e5m2", 0x00, {0x01, 0xFC, 0xFD}, f32, {0x40, 0xFF800000, 0x7FC00000});
  expect_values("mx:mxint8", 0xFE, {0x7F, 0x80}, bf16, {0x7F7E, 0xFF80});
  expect_values("mx:e2m1", 0xFF, {0x0, 0xF}, f16, {0x7E00, 0x7E00});
  expect_values("nvfp4", 0x3D, {0xF7, 0xA, 0x8}, f32, {0x411C0000, 0xBFD00000, 0x80000000});
  expect_values("nvfp4:g=3", 0xB8, {0x2}, f32, {0xBEAAAAAB});
  // 1.5 times this scale is just above a tie of bf16, onto which f32 would round it.
  expect_values("scaled:e2m1", 0x3F30AAAB, {0x3}, bf16, {0x3F85});
  expect_values("nvfp4:t=0x1.615556p-1", 0x38, {0x3}, bf16, {0x3F85});
  expect_values("scaled:u8:zero=128", 0x40000000, {0, 128, 129}, f16, {0xDC00, 0x0000, 0x4000});
  expect_values("hif4", 0x0101C0, {7, 1, 0, 0, 2, 9}, bf16, {0x40E0, 0x3F80, 0, 0, 0x3F80, 0xBF00});
}

TEST(Refusal, BlockCallsThatCannotBeHad) {
  using testing::HasSubstr;
  using testing::ThrowsMessage;
  const auto expect_refused = [](Format wide, const BlockFormat& format, Packing packing,
                                 InstructionSet set, const char* cause) {
    std::array<std::uint64_t, 3> buffers = {7, 7, 7};
    const auto names_cause = ThrowsMessage<std::invalid_argument>(HasSubstr(cause));
    EXPECT_THAT(
        [&] { quantize(wide, format, {1}, &buffers[0], &buffers[1], &buffers[2], packing, set); },
        names_cause);
    EXPECT_THAT(
        [&] { dequantize(wide, format, {1}, &buffers[0], &buffers[1], &buffers[2], packing, set); },
        names_cause);
    EXPECT_THAT(buffers, testing::Each(7U));
  };
  const InstructionSet best = best_instruction_set();
  expect_refused(Format::f64, {}, Packing::bytes, best, "f64");
  expect_refused(Format::f32, {}, Packing::nibbles, best, "four bits");
  expect_refused(Format::f32, {.columns = 0}, Packing::bytes, best, "size");
  expect_refused(Format::f32, {}, Packing::bytes, static_cast<InstructionSet>(200),
                 "not available");
  EXPECT_THAT(
      [] { quantize(Format::f32, parse_block_format("hif4"), {}, nullptr, nullptr, nullptr); },
      ThrowsMessage<std::invalid_argument>(HasSubstr("bf16")));
  EXPECT_THAT(
      [] {
        dequantize(Format::f32, parse_block_format("nvfp4:t=amax"), {}, nullptr, nullptr, nullptr);
      },
      ThrowsMessage<std::invalid_argument>(HasSubstr("t=VALUE")));
}

}  // namespace
}  // namespace castcheck::impl_tests
