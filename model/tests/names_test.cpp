#include "model/names.h"

#include <gmock/gmock.h>

#include "model/cells.h"
#include "model/format.h"

namespace castcheck {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

TEST(Names, FormatsAreReadInEverySpelling) {
  for (const FormatInfo& format : kFormats) EXPECT_EQ(parse_format(format.name), format.format);
  EXPECT_EQ(parse_format("DT_FLOAT"), Format::f32);
  EXPECT_EQ(parse_format("bfloat16_t"), Format::bf16);
  EXPECT_EQ(parse_format("DT_FP8E4M3FN"), Format::e4m3fn);
  EXPECT_EQ(parse_format("ui8"), Format::u8);
  EXPECT_EQ(parse_format("S16"), Format::i16);
  EXPECT_EQ(parse_format("i1"), Format::boolean);
}

TEST(Names, BareE4m3IsRefusedWithBothCandidates) {
  EXPECT_THAT([] { parse_format("E4M3"); }, ThrowsMessage<std::invalid_argument>(testing::AllOf(
                                                HasSubstr("e4m3fn "), HasSubstr("e4m3fnuz"))));
}

TEST(Names, UnknownNamesListTheChoicesOnOneLine) {
  EXPECT_THAT([] { parse_format("f\n7"); },
              ThrowsMessage<std::invalid_argument>(HasSubstr("'f\\x0A7'; choose from f64 f32")));
  EXPECT_THROW(parse_format(""), std::invalid_argument);
  EXPECT_THROW(parse_format("double float64"), std::invalid_argument);
  EXPECT_THROW(parse_round(""), std::invalid_argument);
}

TEST(Names, ModesAreReadInEverySpelling) {
  EXPECT_EQ(parse_round("CAST_RINT"), Round::rint);
  EXPECT_EQ(parse_round("near_maxMag"), Round::round);
  EXPECT_EQ(parse_round("min"), Round::floor);
  EXPECT_EQ(parse_round("minMag"), Round::trunc);
  EXPECT_EQ(parse_round("jam"), Round::odd);
  EXPECT_TRUE(is_trunc_with_overflow("CAST_TRUNCWITHOVERFLOW"));
}

TEST(Names, HexIsFixedWidthOutAndLenientIn) {
  EXPECT_EQ(hex_code(Format::e2m1, 7), "07");
  EXPECT_EQ(hex_code(Format::f32, 0xab), "000000AB");
  EXPECT_EQ(parse_hex("0XfF"), 255U);
  EXPECT_EQ(parse_hex("0x"), std::nullopt);
  EXPECT_EQ(parse_hex("10000000000000000"), std::nullopt);
  EXPECT_EQ(with_commas(4294967296), "4,294,967,296");
}

TEST(Cells, TheMatrixHasEveryPairAndFourHybridCells) {
  EXPECT_EQ(all_cells().size(), 16228U);
  EXPECT_TRUE(std::is_sorted(all_cells().begin(), all_cells().end()));
  EXPECT_EQ(select_cells({.round = {Round::hybrid}}).size(), 4U);
  EXPECT_THROW(select_cells({.to = {Format::f16}, .round = {Round::hybrid}}),
               std::invalid_argument);
}

}  // namespace
}  // namespace castcheck
