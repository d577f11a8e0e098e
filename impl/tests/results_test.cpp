#include <gtest/gtest.h>

#include "impl/pipeline.h"
#include "impl/tests/support.h"
#include "model/names.h"

namespace castcheck::impl_tests {
namespace {

struct Example {
  Conversion cell;
  std::uint64_t input;
  std::uint64_t result;
  Flags flags;
};

void expect_examples(std::initializer_list<Example> examples) {
  for (const Example& example : examples) {
    // Long enough for whole vectors and a tail.
    const std::size_t count = 33;
    const Bytes input = to_bytes(example.cell.from, std::vector(count, example.input));
    const Bytes result = to_bytes(example.cell.to, std::vector(count, example.result));
    const Outputs expected{result, result, Bytes(count, example.flags), result, example.flags};
    for (const InstructionSet set : supported_instruction_sets()) {
      const Outputs got = convert_every_way(example.cell, input, set);
      EXPECT_TRUE(got == expected)
          << describe(example.cell) << " on " << name(set) << ": "
          << hex_code(example.cell.from, example.input) << " gave "
          << hex_code(example.cell.to, to_codes(example.cell.to, got.plain)[0]) << ", "
          << flag_names(got.flags[0]);
    }
  }
}

using enum Format;
constexpr Flags kTiny = kUnderflow | kInexact;
constexpr Flags kHuge = kOverflow | kInexact;

TEST(Results, RoundOnceInEveryMode) {
  expect_examples({
      {{f32, f16, Round::rint}, 0xBF801000, 0xBC00, kInexact},  // a tie just beyond -1
      {{f32, f16, Round::round}, 0xBF801000, 0xBC01, kInexact},
      {{f32, f16, Round::floor}, 0xBF801000, 0xBC01, kInexact},
      {{f32, f16, Round::ceil}, 0xBF801000, 0xBC00, kInexact},
      {{f32, f16, Round::trunc}, 0xBF801000, 0xBC00, kInexact},
      {{f32, f16, Round::odd}, 0xBF801000, 0xBC01, kInexact},
      {{f32, f16, Round::odd}, 0x3F803FFF, 0x3C01, kInexact},
      {{f32, f16, Round::round}, 0x3F800FFE, 0x3C00, kInexact},
      {{f32, f16, Round::round}, 0xFF800000, 0xFC00, 0},
      {{f32, f16, Round::odd}, 0x7F000000, 0x7BFF, kHuge},
      {{f32, bf16, Round::floor}, 0xBF800001, 0xBF81, kInexact},
      {{f32, e4m3fn}, 0x3F880001, 0x39, kInexact},  // only its low half is past the tie
      {{f32, bf16}, 0x3F808000, 0x3F80, kInexact},
      {{f32, bf16}, 0x3F808001, 0x3F81, kInexact},
      {{f32, bf16}, 0x3F818000, 0x3F82, kInexact},
      {{f64, bf16}, 0x3FF0100000001000, 0x3F81, kInexact},  // 3F80 if rounded through f32
      {{i32, bf16}, 0x40400001, 0x4E81, kInexact},          // 4E80 if rounded through f32
      {{u32, bf16, Round::trunc}, 0xFFFFFFFF, 0x4F7F, kInexact},
      {{i32, bf16, Round::floor}, 0xFEFFFFFF, 0xCB81, kInexact},
      {{u32, f16}, 0x80000000, 0x7C00, kHuge},
      {{i64, f32}, 0x4000004000000001, 0x5E800001, kInexact},
      {{u64, f64}, 0xFFFFFFFFFFFFFFFF, 0x43F0000000000000, kInexact},
      {{i64, f64}, 0x8000000000000000, 0xC3E0000000000000, 0},
      {{f32, f32, Round::ceil}, 0x3F000000, 0x3F800000, kInexact},
      {{f32, f32}, 0xBE99999A, 0x80000000, kInexact},  // -0.3
      {{f16, f16}, 0x4100, 0x4000, kInexact},          // 2.5
  });
}

TEST(Results, OverflowAndUnderflowAreJudgedAfterRounding) {
  expect_examples({
      {{f32, e4m3fn}, 0x43E80000, 0x7E, kInexact},  // 464
      {{f32, e4m3fn}, 0xC3E88000, 0xFF, kHuge},     // -465
      {{f32, e4m3fn, Round::rint, true}, 0xC3E88000, 0xFE, kHuge},
      {{f32, e4m3fnuz}, 0xC3E88000, 0x80, kHuge},
      {{f32, f16}, 0x477FF000, 0x7C00, kHuge},
      {{f32, f16, Round::ceil}, 0xC7800000, 0xFBFF, kHuge},
      {{i8, e2m1}, 0x07, 0x7, kHuge},
      {{f32, f16}, 0x387FF000, 0x0400, kInexact},
      {{f32, f16}, 0x387FEFFF, 0x0400, kTiny},
      {{f32, bf16}, 0x007FC000, 0x0080, kInexact},
      {{f32, bf16}, 0x007FBFFF, 0x0080, kTiny},
      {{f32, e5m2}, 0x80000001, 0x80, kTiny},
      {{f32, e5m2fnuz}, 0x80000001, 0x00, kTiny},
      {{f32, f64}, 0x00000001, 0x36A0000000000000, 0},
  });
}

TEST(Results, InfinityAndNan) {
  expect_examples({
      {{f32, f16}, 0xFF800001, 0xFE00, kInvalid},
      {{f32, bf16}, 0x7F800001, 0x7FC0, kInvalid},
      {{f32, bf16}, 0x7FFFFFFF, 0x7FC0, 0},
      {{f16, bf16}, 0x7C01, 0x7FC0, kInvalid},  // still signals after the step through f32
      {{f16, f32}, 0xFE01, 0xFFC00000, 0},
      {{f16, f32, Round::rint, true}, 0xFC00, 0xFF7FFFFF, kInvalid},
      {{f32, f16, Round::rint, true, Profile::ascend}, 0xFFC00000, 0x0000, kInvalid},
      {{f32, e2m1}, 0xFFC00000, 0x0, kInvalid},
      {{f32, e2m1}, 0xFF800000, 0xF, kInvalid},
      {{e4m3fnuz, f32}, 0x80, 0x7FC00000, 0},
      {{e4m3fn, f64}, 0xFF, 0xFFF8000000000000, 0},
      {{f64, hif8}, 0x7FF0000000000001, 0x80, kInvalid},  // only its low half says NaN
  });
}

TEST(Results, Hif8) {
  const Conversion hybrid{f32, hif8, Round::hybrid, false, Profile::ascend};
  expect_examples({
      {{hif8, f32}, 0x01, 0x34800000, 0},
      {{hif8, f32}, 0x7E, 0x38000000, 0},
      {{hif8, f32}, 0xB8, 0xBE000000, 0},
      {{f32, hif8}, 0x47000000, 0x6E, 0},
      {{f32, hif8}, 0x47400000, 0x6F, kHuge},
      {{f32, hif8}, 0x37E00000, 0x7E, kInexact},  // 1.75 * 2^-16 is not tiny at two bits
      {{f32, hif8}, 0x37DFFFFF, 0x7E, kTiny},
      {{f32, hif8}, 0x34000000, 0x00, kTiny},  // half of the least value
      {{f32, hif8, Round::round}, 0xB4000000, 0x81, kTiny},
      {{f32, hif8, Round::round}, 0xB3FFFFFF, 0x00, kTiny},
      {{f32, hif8, Round::ceil}, 0x00000001, 0x01, kTiny},
      {{f64, hif8}, 0x3FF1000000000001, 0x09, kInexact},
      {{f64, hif8, Round::floor}, 0x8000000000000001, 0x81, kTiny},
      {{f64, hif8, Round::trunc}, 0x7FEFFFFFFFFFFFFF, 0x6E, kHuge},
      {{i64, hif8}, 0x8000000000000000, 0xEF, kHuge},
      {{i16, hif8}, 0xFFF0, 0xC0, 0},
      {hybrid, 0x41800000, 0x41, kInexact},  // 16 becomes 20
      {hybrid, 0x41800001, 0x40, kInexact},
      {hybrid, 0x47000000, 0x6F, kHuge},
      {hybrid, 0xB3800000, 0x00, kTiny},
      {{f16, hif8, Round::hybrid, false, Profile::ascend}, 0x4C00, 0x40, 0},
      {{f16, hif8, Round::hybrid, false, Profile::ascend}, 0x4C40, 0x41, kInexact},
  });
}

TEST(Results, E8m0) {
  expect_examples({
      {{e8m0, f32}, 0x00, 0x00400000, 0},
      {{f32, e8m0}, 0x00400000, 0x00, 0},
      {{f32, e8m0}, 0x00600000, 0x01, kInexact},  // a tie goes up
      {{f32, e8m0, Round::ceil}, 0x003FFFFF, 0x00, kTiny},
      {{f32, e8m0, Round::floor}, 0xBFC00000, 0x7F, kInvalid},
      {{f32, e8m0}, 0x7F400000, 0xFF, kHuge},
      {{f32, e8m0, Round::rint, false, Profile::ascend}, 0x7F400000, 0xFE, kHuge},
      {{f32, e8m0, Round::rint, true, Profile::ascend}, 0x7FC00000, 0xFF, 0},
      {{i32, e8m0, Round::odd}, 3, 0x81, kInexact},
      {{i32, e8m0}, 0, 0x00, kInvalid},
  });
}

TEST(Results, IntegersAndBool) {
  expect_examples({
      {{f32, u8}, 0xBECCCCCD, 0x00, kInexact},  // -0.4
      {{f32, i8}, 0x42FF0000, 0x80, kInvalid},  // 127.5
      {{f32, i8, Round::rint, true}, 0x42FF0000, 0x7F, kInvalid},
      {{f32, i8}, 0xFF800000, 0x80, kInvalid},
      {{f32, i8}, 0x4F000001, 0x00, kInvalid},
      {{f32, i16}, 0x4F000001, 0x0100, kInvalid},
      {{f32, i32}, 0x7FC00000, 0, kInvalid},
      {{f32, i32}, 0xCF000000, 0x80000000, 0},
      {{f32, i64}, 0xCF000001, 0xFFFFFFFF7FFFFF00, 0},
      {{f32, i64}, 0x5F800001, 0x0000020000000000, kInvalid},
      {{f32, i64, Round::rint, true}, 0x5F000000, 0x7FFFFFFFFFFFFFFF, kInvalid},
      {{f32, u64, Round::rint, true}, 0x5F000000, 0x8000000000000000, 0},
      {{f32, u64, Round::floor, true}, 0x80000001, 0, kInvalid},
      {{f64, u64}, 0x43F0000000000001, 0x1000, kInvalid},
      {{i16, u8}, 257, 1, kInvalid},
      {{i8, u64}, 0xFF, 0xFFFFFFFFFFFFFFFF, kInvalid},
      {{i4, i16}, 0x78, 0xFFF8, 0},  // bits above the format are ignored
      {{i8, i4, Round::rint, true}, 0x80, 0x8, kInvalid},
      {{f32, boolean}, 0x80000000, 0, 0},
      {{hif8, boolean}, 0x80, 1, 0},
      {{e8m0, boolean}, 0x00, 1, 0},
      {{boolean, f16}, 0xFF, 0x3C00, 0},
  });
}

TEST(Agreement, InstructionSetsAndEntryPointsInEveryCell) {
  std::vector<Bytes> inputs;
  for (const FormatInfo& from : kStandardFormats) {
    inputs.push_back(sample_inputs(from.format, from.bits <= 6 ? 64 : 256));
  }
  for (const Conversion& cell : standard_cells()) {
    const Bytes& input = inputs[static_cast<std::size_t>(cell.from)];
    const Outputs best = convert_every_way(cell, input, best_instruction_set());
    Flags all = 0;
    for (const Flags flags : best.flags) all |= flags;
    ASSERT_TRUE(best.plain == best.flagged && best.accumulating == best.flagged &&
                best.accumulated == all)
        << describe(cell);
    for (const InstructionSet set : supported_instruction_sets().subspan(1)) {
      ASSERT_TRUE(convert_every_way(cell, input, set) == best)
          << describe(cell) << " on " << name(set);
    }
  }
}

// At the edges of what the batch kernels accept.
TEST(Agreement, InstructionSetsOnUserFormats) {
  CellFilter filter{.from = {f32, i32, u32}, .profile = {Profile::ascend, parse_profile("arm")}};
  for (const char* to : {"e1m2:nan=ones", "e2m5:nan=none", "e4m0:nan=none", "ue5m3",
                         "e4m3:nan=ones:bias=115", "e4m3:nan=ones:bias=-20", "u1", "u25", "i33"}) {
    filter.to.push_back(parse_format(to));
  }
  for (const Conversion& cell : cells_of(filter)) {
    const Bytes input = sample_inputs(cell.from, 1024);
    const Outputs expected = convert_every_way(cell, input, InstructionSet::portable);
    for (const InstructionSet set : supported_instruction_sets()) {
      ASSERT_TRUE(convert_every_way(cell, input, set) == expected)
          << describe(cell) << " on " << name(set);
    }
  }
}

// A table holds what the direct kernels gave, so one variant of each pair covers it.
TEST(Agreement, TablesAndDirectKernels) {
  constexpr std::size_t kCount = impl::kTableFromCount + 256;
  const auto repeated = [](const Bytes& bytes) {
    Bytes all;
    for (std::size_t i = 0; i < kCount; i += 256) all.insert(all.end(), bytes.begin(), bytes.end());
    return all;
  };
  for (const FormatInfo& from : kStandardFormats) {
    if (from.bits > 8) continue;
    const Bytes codes = sample_inputs(from.format, 256);
    for (const FormatInfo& to : kStandardFormats) {
      const Conversion cell{from.format, to.format, Round::ceil};
      const Outputs direct = convert_every_way(cell, codes, best_instruction_set());
      const Bytes results = repeated(direct.plain);
      const Outputs expected{results, results, repeated(direct.flags), results, direct.accumulated};
      for (const InstructionSet set : supported_instruction_sets()) {
        ASSERT_TRUE(convert_every_way(cell, repeated(codes), set) == expected)
            << describe(cell) << " on " << name(set);
      }
    }
  }
}

TEST(Accumulation, FindsOneFlagAnywhereInALongBuffer) {
  constexpr std::size_t kCount = 9001;
  std::vector<std::uint16_t> output(kCount);
  for (const std::size_t position : {0, 15, 16, 4095, 4096, 8191, 8992, 9000}) {
    std::vector<std::uint32_t> input(kCount);
    input[position] = 0x7F000000;
    for (const InstructionSet set : supported_instruction_sets()) {
      EXPECT_EQ(convert_accumulating_flags({f32, f16}, input.data(), output.data(), kCount, set),
                kHuge);
      EXPECT_EQ(output[position], 0x7C00);
    }
  }
}

}  // namespace
}  // namespace castcheck::impl_tests
