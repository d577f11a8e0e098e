#include <gmock/gmock.h>

#include <algorithm>
#include <set>

#include "castcheck/convert.h"
#include "castcheck/reference.h"
#include "harness/cases/curated.h"
#include "harness/cases/inputs.h"
#include "harness/text/values.h"
#include "model/cells.h"
#include "model/names.h"
#include "model/rules.h"
#include "model/standard.h"

namespace castcheck {
namespace {

bool has_input(const Codes& codes, std::uint64_t code) {
  return std::binary_search(codes.begin(), codes.end(), code);
}

std::uint64_t widened(Format from, Format to, std::uint64_t code) {
  return reference::convert({from, to}, code).bits;
}

TEST(Curated, BothEnginesGiveEveryVectorAndQuickRunsIt) {
  ASSERT_GE(curated_vectors().size(), 47U);
  for (const CuratedVector& vector : curated_vectors()) {
    SCOPED_TRACE(vector.why);
    const reference::Result exact = reference::convert(vector.cell, vector.input);
    EXPECT_EQ(exact.bits, vector.expected);
    EXPECT_EQ(exact.flags, vector.flags);
    for (const InstructionSet set : supported_instruction_sets()) {
      std::uint64_t got = 0;
      EXPECT_EQ(convert_accumulating_flags(vector.cell, &vector.input, &got, 1, set), vector.flags);
      EXPECT_EQ(got, vector.expected);
    }
    EXPECT_TRUE(
        has_input(level_inputs(vector.cell.from, vector.cell.to, Level::quick, 7), vector.input));
  }
}

TEST(Curated, BothEnginesGiveWhatThePlatformsGave) {
  ASSERT_GE(platform_vectors().size(), 100U);
  for (const CuratedVector& vector : platform_vectors()) {
    SCOPED_TRACE(describe(vector.cell) + " " + hex_code(vector.cell.from, vector.input));
    const reference::Result exact = reference::convert(vector.cell, vector.input);
    const auto is_nan = [&](std::uint64_t code) {
      return reference::convert({vector.cell.to, Format::f64}, code).case_class == CaseClass::nan;
    };
    const bool any_nan = rules_of(vector.cell).nan == NanRule::any && is_nan(exact.bits);
    EXPECT_TRUE(any_nan ? is_nan(vector.expected) : exact.bits == vector.expected);
    EXPECT_EQ(exact.flags, vector.flags);
    for (const InstructionSet set : supported_instruction_sets()) {
      std::uint64_t got = 0;
      EXPECT_EQ(convert_accumulating_flags(vector.cell, &vector.input, &got, 1, set), vector.flags);
      EXPECT_EQ(got, exact.bits);
      convert(vector.cell, &vector.input, &got, 1, set);
      EXPECT_EQ(got, exact.bits);
    }
  }
}

TEST(Inputs, QuickHasEveryValueMidpointAndExponentForSmallTargets) {
  for (const FormatInfo& to : kStandardFormats) {
    if (to.bits > 8) continue;
    SCOPED_TRACE(to.name);
    const Codes inputs = level_inputs(Format::f32, to.format, Level::quick, 1);
    EXPECT_LE(inputs.size(), 20000U);
    std::set<float> values;
    for (std::uint64_t code = 0; code <= code_mask(to.format); ++code) {
      const auto value = std::bit_cast<float, std::uint32_t>(widened(to.format, Format::f32, code));
      if (std::isfinite(value)) values.insert(value);
    }
    double previous = *values.begin();
    for (const float value : values) {
      EXPECT_TRUE(has_input(inputs, std::bit_cast<std::uint32_t>(value))) << value;
      const auto middle = static_cast<float>((previous + value) / 2);
      EXPECT_TRUE(has_input(inputs, std::bit_cast<std::uint32_t>(middle))) << middle;
      previous = value;
    }
    for (std::uint64_t top = 0; top < 512; ++top) EXPECT_TRUE(has_input(inputs, top << 23)) << top;
  }
}

TEST(Inputs, StandardHasEveryMidpointOfA16BitTargetWithItsNeighbours) {
  const Codes inputs = level_inputs(Format::f32, Format::bf16, Level::standard, 1);
  for (std::uint64_t code = 0; code < 0x7F80; ++code) {
    for (const std::uint64_t low : {0x0000, 0x0001, 0x7FFF, 0x8000, 0x8001, 0xFFFF}) {
      ASSERT_TRUE(has_input(inputs, code << 16 | low)) << code;
      ASSERT_TRUE(has_input(inputs, 0x80000000 | code << 16 | low)) << code;
    }
  }
  EXPECT_EQ(level_inputs(Format::u16, Format::f64, Level::standard, 1).size(), 65536U);
}

TEST(Inputs, StandardHasLowBitsThresholdsAndPayloads) {
  const Codes narrow = level_inputs(Format::f64, Format::f32, Level::standard, 1);
  for (int bit = 0; bit < 28; ++bit) EXPECT_TRUE(has_input(narrow, 0x3FF0000010000000 | 1U << bit));
  for (int bit = 0; bit < 52; ++bit)
    EXPECT_TRUE(has_input(narrow, 0xFFF0000000000000 | 1ULL << bit));
  for (const std::uint64_t code : {0x47EFFFFFEFFFFFFF, 0x47EFFFFFF0000000, 0x380FFFFFEFFFFFFF,
                                   0x380FFFFFF0000000, 0x3690000000000001, 0x7FEFFFFFFFFFFFFF}) {
    EXPECT_TRUE(has_input(narrow, code)) << std::hex << code;
  }
  const Codes wrap = level_inputs(Format::i64, Format::i32, Level::standard, 1);
  for (const std::int64_t value : {INT64_MIN, INT64_MAX, -2147483649L, 2147483648L, 4294967296L}) {
    EXPECT_TRUE(has_input(wrap, value)) << value;
  }
}

TEST(Inputs, TheSeedChangesOnlyWhatIsRandom) {
  const auto with_seed = [](int seed) {
    return thinned_inputs(Format::f64, Format::i8, 256, seed);
  };
  EXPECT_EQ(with_seed(1), with_seed(1));
  EXPECT_NE(with_seed(1), with_seed(2));
  EXPECT_EQ(with_seed(1).size(), 256U);
}

TEST(Values, AreReadExactlyOnce) {
  EXPECT_EQ(parse_value(Format::f64, "0.1").code, 0x3FB999999999999AU);
  EXPECT_TRUE(parse_value(Format::f64, "0.1").rounded);
  EXPECT_FALSE(parse_value(Format::f16, "-1.5E1").rounded);
  EXPECT_EQ(parse_value(Format::f32, "-0x1.8p1").code, 0xC0400000U);
  EXPECT_EQ(parse_value(Format::f64, "5e-324").code, 1U);
  for (const char* huge : {"1e700", "1e1233", "0x1p4096"}) {
    EXPECT_THROW(parse_value(Format::f64, huge), std::invalid_argument) << huge;
  }
  EXPECT_EQ(parse_value(Format::f32, "-0").code, 0x80000000U);
  // Through a double this would be a tie, and go down.
  EXPECT_EQ(parse_value(Format::bf16, "1.00390625000000000000001").code, 0x3F81U);
  EXPECT_EQ(parse_value(Format::u64, "18446744073709551615").code, ~0ULL);
  EXPECT_EQ(parse_value(Format::i4, "-8").code, 8U);
  for (const char* bad : {"", "-", "1e", "1.2.3", "0x100", "128", "1.5", "nan", "0x"}) {
    EXPECT_THROW(parse_value(Format::i8, bad), std::invalid_argument) << bad;
  }
  EXPECT_THROW(parse_value(Format::e4m3fn, "inf"), std::invalid_argument);
  EXPECT_THROW(parse_value(Format::boolean, "2"), std::invalid_argument);
}

TEST(Values, ArePrintedSoThatTheyReadBack) {
  EXPECT_EQ(value_text(Format::f64, 0x3FF0100000001000), "1.0039062500009095");
  EXPECT_EQ(value_text(Format::f16, 0x0001), "5.9604644775390625e-08");
  EXPECT_EQ(value_text(Format::i64, 1ULL << 63), "-9223372036854775808");
  EXPECT_EQ(between_text(Format::f64, Format::bf16, 0x3FF0100000001000),
            "3F80 (1.0) and 3F81 (1.0078125), just above the midpoint 1.00390625");
  for (const std::uint64_t code : thinned_inputs(Format::f64, Format::f32, 300, 1)) {
    const std::string text = value_text(Format::f64, code);
    if (!text.ends_with("nan")) EXPECT_EQ(parse_value(Format::f64, text).code, code) << text;
  }
}

}  // namespace
}  // namespace castcheck
