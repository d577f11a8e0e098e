// Where the judge of blocks draws each line: just inside it, and just outside.
#include <gmock/gmock.h>

#include <bit>
#include <cmath>

#include "harness/judge/blocks/tally.h"
#include "model/hash.h"
#include "reference/blocks/rules.h"
#include "reference/decode.h"

namespace castcheck {
namespace {

std::uint32_t f32_code(float value, int steps = 0) {
  return std::bit_cast<std::uint32_t>(value) + steps;
}

using Words = std::vector<std::uint32_t>;

// A letter for the scale if there is one, and then for each lane: passed, open, zero's sign, Wrong.
std::string rulings(const std::string& cell_name, Block block, Rigour rigour = Rigour::usual) {
  const BlockCell cell = parse_block_cell(cell_name);
  block.format = cell.format;
  BlockJudge judge(cell, rigour, 4);
  const Footing footing = judge.footing(block);
  const auto letter = [](Ruling ruling) { return "pozW"[static_cast<int>(ruling)]; };
  std::string text = footing.of_scale ? std::string{letter(*footing.of_scale), ' '} : "";
  for (std::size_t lane = 0; lane < block.size(); ++lane)
    text += letter(judge.lane(footing, block, lane));
  return text;
}

std::string of_quantizer(const std::string& format, const Words& inputs, std::uint32_t scale,
                         const std::vector<std::uint8_t>& elements, Rigour rigour = Rigour::usual) {
  const std::string from = format.starts_with("hif4") ? "bf16" : "f32";
  return rulings("quantize " + from + " -> " + format,
                 {.inputs = inputs, .scale = scale, .elements = elements}, rigour);
}

TEST(BlockJudge, ElementsAreJudgedUnderTheTargetsOwnScale) {
  EXPECT_EQ(of_quantizer("mxfp4", {f32_code(6), f32_code(2)}, 0x80, {5, 2}), "W pp");
  EXPECT_EQ(of_quantizer("mxfp4", {f32_code(6), f32_code(2)}, 0x80, {7, 4}), "W WW");
  EXPECT_EQ(of_quantizer("mxfp4", {f32_code(6), f32_code(2)}, 0xFF, {7, 4}), "W oo");
}

TEST(BlockJudge, MxHasNoToleranceButItsOpenCases) {
  EXPECT_EQ(of_quantizer("mxfp4", {f32_code(6), f32_code(2.5F, 1), f32_code(-0.1F), 0}, 0x7F,
                         {7, 4, 0, 0x10}),
            "p pWzW");
  EXPECT_EQ(of_quantizer("mxfp4", {f32_code(-0.1F), f32_code(6)}, 0x7F, {0, 7}, Rigour::strict),
            "p Wp");
  EXPECT_EQ(of_quantizer("mxfp4", {0, 0}, 0x7F, {0, 1}), "o pW");
  EXPECT_EQ(of_quantizer("mxfp4", {0}, 0x7F, {0}, Rigour::strict), "W p");
  EXPECT_EQ(of_quantizer("mxfp4", {0}, 0xFF, {0}), "W o");
  EXPECT_EQ(of_quantizer("mxfp4", {f32_code(0x1p-126F), f32_code(0x1p-127F)}, 0, {0, 0}), "p oo");
  EXPECT_EQ(of_quantizer("mxfp4", {f32_code(0x1p-126F), f32_code(0x1p-127F)}, 0, {4, 0}), "p pW");
  EXPECT_EQ(of_quantizer("mxfp4", {f32_code(NAN), f32_code(1)}, 3, {1, 1}), "o oo");
  EXPECT_EQ(of_quantizer("mxfp4", {f32_code(NAN), f32_code(1)}, 0xFF, {0, 1}, Rigour::strict),
            "p pW");
  EXPECT_EQ(of_quantizer("mx:mxint8", {f32_code(-1.999F), f32_code(-1.99F)}, 0x7F, {0x80, 0x80}),
            "p pW");
}

TEST(BlockJudge, RceilHasABandOnlyWhereF32CanMissIt) {
  const auto scale_ruling = [](const char* format, std::uint32_t largest, std::uint32_t scale) {
    return of_quantizer(format, {largest}, scale, {1})[0];
  };
  EXPECT_EQ(scale_ruling("mxfp4:rule=rceil", f32_code(6, 1), 0x7F), 'W');
  EXPECT_EQ(scale_ruling("mxfp4:rule=rceil", f32_code(0x1.8p-125F, 1), 0x00), 'p');
  EXPECT_EQ(scale_ruling("mxfp4:rule=rceil", f32_code(0x1.8p-124F, 1), 0x01), 'W');
  EXPECT_EQ(scale_ruling("mxfp4:rule=rceil:limit=4", f32_code(4, 8), 0x7F), 'p');
  EXPECT_EQ(scale_ruling("mxfp4:rule=rceil:limit=4", f32_code(4, 9), 0x7F), 'W');
  EXPECT_EQ(scale_ruling("mx:mxint8:rule=rceil", f32_code(127.0F / 64), 0x80), 'p');
}

TEST(BlockJudge, Nvfp4IsNearWithinTheBandAndExactUnderPowersOfTwo) {
  // Under the scale 1.5, 3.75 is the tie between 2 and 3, and 2^-20 of it is 15 steps.
  EXPECT_EQ(of_quantizer("nvfp4",
                         {f32_code(9), f32_code(3.75F, 15), f32_code(3.75F, 16),
                          f32_code(3.75F, -14), f32_code(3.75F, -15)},
                         0x3C, {7, 4, 4, 5, 5}),
            "p ppWpW");
  EXPECT_EQ(of_quantizer("nvfp4", {f32_code(9), f32_code(3.75F)}, 0x3C, {7, 5}, Rigour::exact),
            "p pW");
  EXPECT_EQ(of_quantizer("nvfp4", {f32_code(6), f32_code(2.5F)}, 0x38, {7, 5}), "p pW");
  EXPECT_EQ(of_quantizer("nvfp4:t=3", {f32_code(18), f32_code(7.5F)}, 0x38, {7, 5}), "p pp");
  EXPECT_EQ(of_quantizer("nvfp4", {f32_code(6.375F, 12)}, 0x38, {7}), "p p");
  EXPECT_EQ(of_quantizer("nvfp4", {f32_code(6.375F, 13)}, 0x38, {7}), "W p");
  EXPECT_EQ(of_quantizer("nvfp4", {f32_code(0.005F)}, 0x7E, {0}), "p p");
  EXPECT_EQ(of_quantizer("nvfp4", {f32_code(0.005F)}, 0x00, {7}), "p o");
  EXPECT_EQ(of_quantizer("nvfp4", {f32_code(0.006F)}, 0x00, {7}), "W o");
  EXPECT_EQ(of_quantizer("nvfp4", {0}, 0x7F, {0}), "W o");
  EXPECT_EQ(of_quantizer("nvfp4:t=2^-101", {f32_code(1)}, 0x11, {1}), "o o");
}

TEST(BlockJudge, AnF32ScaleHasItsBandAndItsZero) {
  EXPECT_EQ(of_quantizer("scaled:i8", {f32_code(127)}, f32_code(1, 8), {127}), "p p");
  EXPECT_EQ(of_quantizer("scaled:i8", {f32_code(127)}, f32_code(1, 9), {127}), "W p");
  EXPECT_EQ(of_quantizer("scaled:i8", {f32_code(127)}, f32_code(1, -17), {127}), "W p");
  EXPECT_EQ(of_quantizer("scaled:i8:scale=1", {f32_code(2.5F)}, f32_code(1), {3}), "p W");
  EXPECT_EQ(of_quantizer("scaled:i8:scale=3", {f32_code(7.5F), f32_code(NAN)}, f32_code(3), {3, 9}),
            "p po");
  EXPECT_EQ(of_quantizer("scaled:i8", {0, 0}, f32_code(1), {0, 1}), "p pW");
  EXPECT_EQ(of_quantizer("scaled:e4m3fn", {0, 0}, 0, {0x7E, 0x7F}), "p pW");
  EXPECT_EQ(of_quantizer("scaled:i8", {0}, f32_code(INFINITY), {0}), "W o");
  EXPECT_EQ(of_quantizer("scaled:i8", {f32_code(0x1p-125F)}, 0, {0}), "o o");
}

TEST(BlockJudge, Hif4IsOpenOnlyWhereAscendClamps) {
  EXPECT_EQ(of_quantizer("hif4", {0x40E0, 0x3F80}, 0x101C0, {7, 1}), "p pp");
  EXPECT_EQ(of_quantizer("hif4", {0x40E0, 0x3F80}, 0x001C0, {7, 2}), "W pp");
  EXPECT_EQ(of_quantizer("hif4", {0}, 0x01, {0}), "W p");
  EXPECT_EQ(of_quantizer("hif4:recipe=ascend", {0}, 0x01, {0}), "o o");
}

TEST(BlockJudge, DequantizersAreExactForMxAndNearOtherwise) {
  EXPECT_EQ(rulings("dequantize mxfp4 -> f32",
                    {.scale = 0x7F, .elements = {7, 8}, .values = {f32_code(6, 1), 0}}),
            "Wz");
  EXPECT_EQ(
      rulings("dequantize mxfp4 -> f32", {.scale = 0xFE, .elements = {3, 4}, .values = {0, 0}}),
      "Wo");
  EXPECT_EQ(rulings("dequantize mxfp4 -> f32",
                    {.scale = 0xFF, .elements = {0, 0}, .values = {0xFFC00001, 0}}),
            "pW");
  EXPECT_EQ(
      rulings("dequantize nvfp4 -> f32",
              {.scale = 0x38, .elements = {2, 2}, .values = {f32_code(1, 8), f32_code(1, 9)}}),
      "pW");
}

TEST(BlockJudge, FakeQuantizationNeedsOneAcceptedScaleForAllOfItsValues) {
  const auto of_values = [](const std::string& format, const Words& inputs, const Words& values) {
    return rulings("fake-quantize f32 -> " + format + " -> f32",
                   {.inputs = inputs, .values = values});
  };
  const Words on_a_threshold = {f32_code(6.375F), f32_code(2.1F)};
  EXPECT_EQ(of_values("nvfp4", on_a_threshold, {f32_code(6), f32_code(2)}), "pp");
  EXPECT_EQ(of_values("nvfp4", on_a_threshold, {f32_code(6.75F), f32_code(2.25F)}), "pp");
  EXPECT_EQ(of_values("nvfp4", on_a_threshold, {f32_code(6), f32_code(2.25F)}), "pW");
  EXPECT_EQ(of_values("nvfp4", {0, 0}, {0, f32_code(NAN)}), "pW");
  EXPECT_EQ(of_values("scaled:i8", {f32_code(127), f32_code(2.5F)}, {f32_code(127), f32_code(3)}),
            "pW");
  EXPECT_EQ(
      of_values("scaled:i8", {f32_code(127), f32_code(2.5F)}, {f32_code(127, -1), f32_code(3, -1)}),
      "pp");
}

TEST(BlockJudge, ATensorScaleThatIsReportedMustBeNear) {
  const auto mismatches = [](std::uint32_t input, std::uint32_t t, std::uint32_t scale,
                             std::uint8_t element) {
    Results results;
    const Policy policy;
    BlockTally tally(parse_block_cell("quantize f32 -> nvfp4:t=amax"), policy, results);
    tally.add(BlockCodes{{1}, {input}, {scale}, {element}, {}, t});
    tally.finish();
    return suite_totals(results, Suite::block).counts.mismatched;
  };
  EXPECT_EQ(mismatches(f32_code(2688), f32_code(1, 8), 0x7E, 7), 0U);
  EXPECT_EQ(mismatches(f32_code(2688), f32_code(1, 9), 0x7E, 7), 1U);
  EXPECT_EQ(mismatches(0, 0, 0, 0), 0U);
  EXPECT_EQ(mismatches(1, 0, 0x7F, 7), 0U);
  EXPECT_EQ(mismatches(0, f32_code(INFINITY), 0, 0), 1U);
}

TEST(BlockOracle, ItsStepsGiveWhatTheReferenceDoes) {
  for (const auto& [text, scale] : std::initializer_list<std::pair<const char*, std::uint32_t>>{
           {"quantize f16 -> mx:e4m3fn:round=odd", 0x7A},
           {"quantize f32 -> nvfp4:t=0.3", 0x3D},
           {"quantize f16 -> scaled:u4:zero=5", 0x3DCCCCCD},
           {"quantize bf16 -> hif4:recipe=ascend", 0x101C1}}) {
    const BlockCell cell = parse_block_cell(text);
    BlockOracle oracle(cell, 4);
    for (std::uint64_t i = 0; i < 20000; ++i) {
      const std::uint32_t input = mix(i) & code_mask(cell.from);
      ASSERT_EQ(
          oracle.element(scale, i % 16, input),
          reference::element_for(cell.format, scale, i % 16, reference::decode(cell.from, input)))
          << text << ' ' << input;
    }
  }
}

}  // namespace
}  // namespace castcheck
