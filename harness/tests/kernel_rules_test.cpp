// The rules that come from the vendor's board and compiler, as literals, on both models.
#include "harness/tests/device_rules.h"

#include <fstream>
#include <set>

#include "model/names.h"
#include "model/standard.h"

namespace castcheck::device_rules {
namespace {

TEST_P(DeviceRules, EachProductHasItsStarts) {
  using enum Product;
  constexpr std::uint64_t kKernel = 0x1001000000000008;
  constexpr std::uint64_t kCompiled = 0x0001000000000008;
  for (const auto& [product, in_kernel, when_compiled] : {std::tuple(ascend950, kKernel, kCompiled),
                                                          {atlas_a2, kKernel, kKernel},
                                                          {atlas_a3, kKernel, kKernel},
                                                          {atlas_200i_500_a2, kReset, kCompiled},
                                                          {atlas_inference, kReset, kReset},
                                                          {atlas_training, kReset, kReset}}) {
    restart({product, 64, Start::kernel});
    EXPECT_EQ(ctrl(63), in_kernel) << name(product);
    restart({product, 64, Start::compiled});
    EXPECT_EQ(ctrl(63), when_compiled) << name(product);
  }
  restart({.start = Start::kernel});
  EXPECT_EQ(cast(f32, f16, k65536), 0x7C00U);
  run(ResetCtrl{48, 48});
  EXPECT_EQ(cast(f32, f16, k65536), 0x7BFFU);
}

TEST_P(DeviceRules, FloatDecidesAmongHalvesInEitherMode) {
  const auto up = [](Format format, std::uint64_t code, bool saturate) {
    return Vcast{vector_of(format, {code}), format, {1}, Mode::ceil, saturate};
  };
  set_bit(60, false);
  EXPECT_EQ(cast(f16, bf16, 0x7C00, false), 0x7F7FU);
  EXPECT_EQ(first(up(f16, 0x7C00, false)), 0x7BFFU);
  EXPECT_EQ(first(up(bf16, 0x7F80, false)), 0x7F7FU);
  EXPECT_EQ(cast(bf16, f16, 0x7F80), 0x7C00U);
  set_bit(48, true);
  EXPECT_EQ(cast(f16, bf16, 0x7C00), 0x7F80U);
  EXPECT_EQ(first(up(f16, 0x7C00, true)), 0x7C00U);
}

TEST_P(DeviceRules, TheE8m0PathsMoveBits) {
  for (const auto& [code, exponent] : {std::pair(0xBFFFU, 0x7FU),
                                       {0x007F, 0},
                                       {0x8000, 0},
                                       {0x7F7F, 0xFE},
                                       {0x7F80, 0xFF},
                                       {0xFFC1, 0xFF}})
    EXPECT_EQ(cast(bf16, e8m0, code), exponent) << code;
  for (const auto& [code, value] :
       {std::pair(0U, 0U), {1, 0x80}, {0x7F, 0x3F80}, {0xFE, 0x7F00}, {0xFF, 0x7FC0}})
    EXPECT_EQ(cast(e8m0, bf16, code), value) << code;
  EXPECT_FALSE(status());
}

TEST_P(DeviceRules, VcastTakesItsArgumentInACompiledKernel) {
  restart({.start = Start::compiled});
  const Vcast narrow = vcast_of(f32, i8, {0x43960000});  // 300
  EXPECT_EQ(first(narrow), 44U);
  EXPECT_EQ(first(with(narrow, &Vcast::saturate, true)), 127U);
  set_bit(60, true);
  EXPECT_EQ(first(with(narrow, &Vcast::saturate, false)), 127U);
}

TEST_P(DeviceRules, VcastHasThePathsOfEitherTable) {
  using Row = std::tuple<Format, Format, Mode>;
  std::map<Row, std::pair<std::string, std::string>> verified;
  std::ifstream file(CASTCHECK_SOURCE_DIR "/corpus/vcast-paths.csv");
  std::array<std::string, 5> field;
  std::getline(file, field[0]);
  while (std::getline(file, field[0], ',')) {
    for (std::size_t i = 1; i < field.size(); ++i) std::getline(file, field[i], i < 4 ? ',' : '\n');
    verified[{parse_format(field[0]), parse_format(field[1]), parse_device_round(field[2])}] = {
        field[3], field[4]};
  }
  ASSERT_EQ(verified.size(), 151U);
  for (const Product product :
       {Product::ascend950, Product::atlas_a3, Product::atlas_200i_500_a2}) {
    restart({product, 1});
    for (const FormatInfo& source : kStandardFormats) {
      for (const FormatInfo& target : kStandardFormats) {
        for (const Mode mode : {Mode::rint, Mode::round, Mode::floor, Mode::ceil, Mode::trunc,
                                Mode::odd, Mode::truncwithoverflow}) {
          const Format from = source.format;
          const Format to = target.format;
          const auto row = verified.find({from, to, mode});
          const bool listed = row != verified.end() &&
                              (row->second.second == "all" || product != Product::atlas_a3);
          const VerifiedPath* const ours = find_verified_vcast(product, from, to, mode);
          ASSERT_EQ(ours != nullptr, listed) << name(from) << name(to) << name(mode);
          ASSERT_TRUE(!listed || ours->in_software == (row->second.first == "software"));
          if (find_path(vcast_paths(), from, to) == nullptr && mode != Mode::rint) continue;
          ASSERT_EQ(!execute(with(vcast_of(from, to, {0}), &Vcast::round, mode)).refusal,
                    listed || is_documented_vcast(from, to, mode));
        }
      }
    }
  }
}

TEST_P(DeviceRules, TheVerifierSeesTheTypesAfterCastUnsigned) {
  const auto as_unsigned = [](Format from, Format to, std::uint64_t code) {
    return with(vcast_of(from, to, {code}), &Vcast::cast, CastKind::cast_unsigned);
  };
  EXPECT_EQ(execute(as_unsigned(i8, i16, 0xFF)).result, vector_of(u16, {255}));
  EXPECT_EQ(first(as_unsigned(i32, bf16, 0x80000000)), 0x4F00U);
  EXPECT_TRUE(refuses(vcast_of(i32, bf16, {0})));
  EXPECT_TRUE(refuses(as_unsigned(f32, i8, 0)));
  const auto sides = [](const Vcast& plain, UnsignedMode mode) {
    return with(plain, &Vcast::unsigned_mode, mode);
  };
  EXPECT_EQ(execute(sides(as_unsigned(i8, i16, 0xFF), UnsignedMode::si2si)).result,
            vector_of(u16, {255}));
  EXPECT_EQ(first(sides(vcast_of(i8, f16, {0xFF}), UnsignedMode::ui2si)), 0x5BF8U);
  EXPECT_EQ(execute(sides(vcast_of(u8, u16, {0xFF}), UnsignedMode::si2si)).result,
            vector_of(i16, {0xFFFF}));
  EXPECT_EQ(first(sides(vcast_of(i8, i16, {0xFF}), UnsignedMode::si2ui)), 0U);
}

TEST_P(DeviceRules, VcastTakesRanksUpToEight) {
  using Sizes = std::vector<std::size_t>;
  const Codes twelve = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11};
  EXPECT_EQ(run(Vcast{.source = {i32, {2, 3, 2}, twelve},
                      .to = i64,
                      .shape = {3, 2, 2},
                      .transpose = {1, 2, 0}}),
            (Codes{0, 6, 1, 7, 2, 8, 3, 9, 4, 10, 5, 11}));
  EXPECT_EQ(run(Vcast{.source = {i32, {2, 1, 2}, {1, 2, 3, 4}},
                      .to = i64,
                      .shape = {2, 2, 2},
                      .broadcast = {1}}),
            (Codes{1, 2, 1, 2, 3, 4, 3, 4}));
  for (const std::size_t rank : {0, 8, 9})
    EXPECT_EQ(refuses(Vcast{{i32, Sizes(rank, 1), {7}}, i64, Sizes(rank, 1)}), rank == 9);
}

}  // namespace
}  // namespace castcheck::device_rules
