#include "model/names.h"

#include <gmock/gmock.h>

#include <algorithm>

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
  EXPECT_EQ(standard_cells().size(), 16228U);
  EXPECT_TRUE(std::is_sorted(standard_cells().begin(), standard_cells().end()));
  EXPECT_EQ(select_cells({.round = {Round::hybrid}}).size(), 4U);
  EXPECT_THROW(select_cells({.to = {Format::f16}, .round = {Round::hybrid}}),
               std::invalid_argument);
}

TEST(Standard, TheSetsAreThoseOfTheFirstRelease) {
  std::string names;
  for (const FormatInfo& format : kStandardFormats) names.append(format.name) += ' ';
  for (const Round round : kStandardRounds) names.append(name(round)) += ' ';
  for (const Profile profile : kStandardProfiles) names.append(name(profile)) += ' ';
  EXPECT_EQ(
      names,
      "f64 f32 f16 bf16 e5m2 e4m3fn e5m2fnuz e4m3fnuz e3m2 e2m3 e2m1 e1m2 hif4 e8m0 hif8 i4 u4 "
      "i8 u8 i16 u16 i32 u32 i64 u64 bool rint round floor ceil trunc odd hybrid ieee ascend ");
}

TEST(Standard, ALaterFormatModeOrProfileIsSelectedOnlyByName) {
  const Conversion later{Format::f32, Format::tf32, Round::stochastic, false, parse_profile("x86")};
  const CellFilter named{
      {later.from, later.from}, {later.to}, {later.round}, {false}, {later.profile}};
  EXPECT_TRUE(named.matches(later));
  EXPECT_TRUE(cells_of(named) == std::vector{later});
  for (const CellFilter& left_out : {CellFilter{named.from, {}, named.round, {}, named.profile},
                                     CellFilter{named.from, named.to, {}, {}, named.profile},
                                     CellFilter{named.from, named.to, named.round}}) {
    const std::vector<Conversion> cells = cells_of(left_out);
    EXPECT_FALSE(left_out.matches(later));
    EXPECT_EQ(std::count(cells.begin(), cells.end(), later), 0);
  }
}

TEST(Text, IsMadePrintableAndCutBetweenCharacters) {
  EXPECT_EQ(printable("a\x1B[0m\xFF\u00E9\u009B"), "a\\x1B[0m\\xFF\u00E9\\xC2\\x9B");
  EXPECT_EQ(printable("a\u00E9", 3), "a\u00E9");
  EXPECT_EQ(printable("a\u00E9", 2), "a...");
  EXPECT_EQ(printable("a\n", 4), "a...");
  EXPECT_EQ(in_quotes(std::string(119, 'x') + "\u00E9"), '\'' + std::string(119, 'x') + "...'");
}

}  // namespace
}  // namespace castcheck
