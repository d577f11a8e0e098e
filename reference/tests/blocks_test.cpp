// The block formats on values whose answers were worked out from the rules.
#include <gmock/gmock.h>

#include <bit>
#include <cmath>

#include "castcheck/reference.h"
#include "model/blocks.h"
#include "model/elements.h"
#include "model/text.h"

namespace castcheck::reference {
namespace {

// "SCALE: ELEMENTS", in hex. hif4's inputs are cut to bf16.
std::string quantized(std::string_view block, const std::vector<float>& values) {
  const BlockFormat format = parse_block_format(block);
  const Format from = format.family == BlockFamily::hif4 ? Format::bf16 : Format::f32;
  std::vector<std::uint64_t> codes;
  for (const float value : values)
    codes.push_back(std::bit_cast<std::uint32_t>(value) >> (32 - info(from).bits));
  std::uint32_t scale = 0;
  Bytes elements(values.size());
  quantize(from, format, {values.size()}, to_bytes(from, codes).data(), &scale, elements.data());
  std::string text = hex_digits(scale, 2) + ':';
  for (const std::uint8_t element : elements) text += ' ' + hex_digits(element, 1);
  return text;
}

std::string dequantized_bits(std::string_view block, std::uint32_t scale, std::uint8_t element,
                             Format to = Format::f32) {
  std::uint32_t value = 0;
  dequantize(to, parse_block_format(block), {1}, &scale, &element, &value);
  return hex_digits(value, 4);
}

TEST(Blocks, EachMxRuleStepsAtItsOwnThreshold) {
  const auto scales = [](const std::string& options) {
    std::string text;
    for (const float a : {4.0F, 5.0F, 6.0F, 6.5F, 7.0F})
      text += quantized("mx:e2m1:" + options, {a}).substr(0, 3);
    return text;
  };
  EXPECT_EQ(scales("rule=floor"), "7F:7F:7F:7F:7F:");
  EXPECT_EQ(scales("rule=even"), "7F:7F:7F:7F:80:");
  EXPECT_EQ(scales("rule=rceil"), "7F:7F:7F:80:80:");
  EXPECT_EQ(scales("rule=ceil"), "7F:80:80:80:80:");
  EXPECT_EQ(scales("rule=rceil:limit=6.5"), "7F:7F:7F:7F:80:");
  EXPECT_EQ(scales("least=8"), "80:80:80:80:80:");
}

TEST(Blocks, MxElementsSaturateAndKeepTheirMode) {
  EXPECT_EQ(quantized("mxfp8", {957, -1}), "80: 7E B0");
  EXPECT_EQ(quantized("mxfp4", {6, 2.5F, -0.25F}), "7F: 7 4 8");
  EXPECT_EQ(quantized("mxfp4:round=round", {6, 2.5F, -0.25F}), "7F: 7 5 9");
  EXPECT_EQ(quantized("mx:mxint8", {-1.999F, 1, 0x1p-7F}), "7F: 81 40 0");
  EXPECT_EQ(quantized("mx:mxint8:rule=even", {2 - 0x1p-7F}), "80: 40");
}

TEST(Blocks, MxScalesAreClampedAtBothEnds) {
  EXPECT_EQ(quantized("mxfp4", {0, -0.0F}), "00: 0 8");
  EXPECT_EQ(quantized("mxfp4", {0x1p-127F, 0x1p-149F}), "00: 2 0");
  EXPECT_EQ(quantized("mx:mxint8:rule=ceil", {0x1.8p127F}), "FE: 60");
}

TEST(Blocks, ANanOrAnInfinityGivesANanScaleAndZeros) {
  EXPECT_EQ(quantized("mxfp8", {1, -INFINITY}), "FF: 0 0");
  EXPECT_EQ(quantized("nvfp4", {NAN, -1}), "7F: 0 0");
  EXPECT_EQ(quantized("scaled:i8:zero=3", {1, NAN}), "7FC00000: 0 0");
  EXPECT_EQ(quantized("hif4", {7, INFINITY}), "FF: 0 0");
  EXPECT_EQ(quantized("scaled:e4m3fn:scale=2", {-INFINITY, NAN, 2}), "40000000: FE 7F 38");
}

TEST(Blocks, Nvfp4RoundsTheExactQuotients) {
  EXPECT_EQ(quantized("nvfp4", {10, -2, 0.4F}), "3D: 7 A 0");
  EXPECT_EQ(quantized("nvfp4:t=0.5", {6, 2.5F}), "40: 7 4");
  EXPECT_EQ(quantized("nvfp4:g=2", {6, 2.5F}), "40: 7 4");
  EXPECT_EQ(quantized("nvfp4", {1e6F, -2000}), "7E: 7 E");
  EXPECT_EQ(quantized("nvfp4", {-0.005F}), "00: 8");
  EXPECT_EQ(quantized("nvfp4:least=2^-9", {-0.005F}), "01: D");
  EXPECT_EQ(quantized("nvfp4:t=amax", {2.625F, -1.3125F}), "7E: 7 D");
}

TEST(Blocks, AnF32ScaleIsDerivedOrGiven) {
  EXPECT_EQ(quantized("scaled:e4m3fn", {896, 34, 38}), "40000000: 7E 58 5A");
  EXPECT_EQ(quantized("scaled:i8:least=254", {5, -7}), "40000000: 2 FC");
  EXPECT_EQ(quantized("scaled:e4m3fn", {-0.0F, 0x1p-149F}), "00: 0 0");
  EXPECT_EQ(quantized("scaled:u8:scale=1:zero=3", {0.5F, -9, 1e30F}), "3F800000: 3 0 FF");
  EXPECT_EQ(quantized("scaled:u8:scale=1:zero=3:zero-first=yes", {0.5F}), "3F800000: 4");
}

TEST(Blocks, Hif4HasThreeLevelsAndTwoRecipes) {
  EXPECT_EQ(quantized("hif4", {7, 1, 0, 0, 1, 0.375F}), "101C0: 7 1 0 0 2 1");
  EXPECT_EQ(quantized("hif4", {7, 0.5F}), "101C0: 7 1");
  EXPECT_EQ(quantized("hif4:recipe=ascend", {7, 0.5F}), "101C0: 7 0");
  EXPECT_EQ(quantized("hif4", {0}), "00: 0");
  EXPECT_EQ(quantized("hif4", {1e30F}), "101FE: 7");
}

TEST(Blocks, DequantizingRoundsOnce) {
  EXPECT_EQ(dequantized_bits("mxfp4", 0x00, 0x2), "400000");
  EXPECT_EQ(dequantized_bits("mxfp4", 0xFF, 0x0), "7FC00000");
  EXPECT_EQ(dequantized_bits("mxfp4", 0xFE, 0xF), "FF800000");
  EXPECT_EQ(dequantized_bits("mx:mxint8", 0x7F, 0x80), "C0000000");
  EXPECT_EQ(dequantized_bits("mxfp4", 0x7F - 25, 0x5, Format::f16), "0002");
  EXPECT_EQ(dequantized_bits("nvfp4:g=4", 0x3D, 0xF), "C01C0000");
  EXPECT_EQ(dequantized_bits("scaled:u4:zero=8", 0x3F000000, 0x3), "C0200000");
  EXPECT_EQ(dequantized_bits("hif4", 0x101C1, 0x7, Format::bf16), "410C");
}

TEST(Blocks, TilesAndShortBlocksHaveTheirOwnScales) {
  const std::vector<float> matrix = {448, 1, 224, 2, 3, 4, 112, 5, 56};
  std::vector<float> scales(4);
  Bytes elements(9);
  quantize(Format::f32, parse_block_format("scaled:e4m3fn:size=2x2"), {3, 3}, matrix.data(),
           scales.data(), elements.data());
  EXPECT_THAT(scales, testing::ElementsAre(1, 0.5F, 0.25F, 0.125F));
  EXPECT_THAT(elements, testing::ElementsAre(0x7E, 0x38, 0x7E, 0x40, 0x44, 0x50, 0x7E, 0x5A, 0x7E));
}

}  // namespace
}  // namespace castcheck::reference
