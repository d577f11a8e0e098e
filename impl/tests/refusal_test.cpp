#include <gmock/gmock.h>

#include <stdexcept>

#include "castcheck/convert.h"

namespace castcheck {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

void expect_refusal(const Conversion& cell, InstructionSet set, const char* cause) {
  const std::uint64_t input = 0;
  std::uint64_t output = 7;
  Flags flags = 7;
  const auto names_cause = ThrowsMessage<std::invalid_argument>(HasSubstr(cause));
  EXPECT_THAT([&] { convert(cell, &input, &output, 1, set); }, names_cause);
  EXPECT_THAT([&] { convert_with_flags(cell, &input, &output, &flags, 1, set); }, names_cause);
  EXPECT_THAT([&] { convert_accumulating_flags(cell, &input, &output, 1, set); }, names_cause);
  EXPECT_EQ(output, 7U);
  EXPECT_EQ(flags, 7);
}

TEST(Refusal, HybridOutsideItsCells) {
  const InstructionSet set = best_instruction_set();
  expect_refusal({Format::f32, Format::hif8, Round::hybrid, false, Profile::ieee}, set, "hybrid");
  expect_refusal({Format::f64, Format::hif8, Round::hybrid, false, Profile::ascend}, set, "hybrid");
  expect_refusal({Format::f32, Format::f16, Round::hybrid, false, Profile::ascend}, set, "hybrid");
}

TEST(Refusal, StochasticModesWithoutTheirBits) {
  const InstructionSet set = best_instruction_set();
  const Conversion given{Format::f32, Format::bf16, parse_round("sr-a:16")};
  expect_refusal(given, set, "convert_stochastic");
  expect_refusal({Format::f32, Format::bf16, Round::stochastic}, set, "only judges");
  expect_refusal({Format::f16, Format::f32, given.round}, set, "fewer mantissa bits");
  std::uint32_t word = 0;
  EXPECT_THROW(convert_stochastic({}, &word, &word, &word, nullptr, 1), std::invalid_argument);
  EXPECT_THROW(convert_stochastic(given, &word, nullptr, &word, nullptr, 1), std::invalid_argument);
}

TEST(Refusal, NumbersThatNameNoEnumerator) {
  const InstructionSet set = best_instruction_set();
  expect_refusal({.from = static_cast<Format>(200)}, set, "unknown format");
  expect_refusal({.to = static_cast<Format>(200)}, set, "unknown format");
  expect_refusal({.round = static_cast<Round>(200)}, set, "round mode");
  expect_refusal({.profile = static_cast<Profile>(200)}, set, "profile");
  expect_refusal({}, static_cast<InstructionSet>(200), "not available");
}

TEST(InstructionSets, RunFromTheBestToPortable) {
  const auto sets = supported_instruction_sets();
  EXPECT_EQ(sets.front(), best_instruction_set());
  EXPECT_EQ(name(sets.back()), "portable");
  for (std::size_t i = 1; i < sets.size(); ++i) EXPECT_GT(sets[i - 1], sets[i]);
}

}  // namespace
}  // namespace castcheck
