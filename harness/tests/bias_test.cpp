// The size and the power of the tests of bias, on generators whose odds are known.
#include <gmock/gmock.h>

#include "harness/campaign/campaign.h"
#include "harness/tests/tampered.h"
#include "model/hash.h"
#include "model/stochastic.h"

namespace castcheck {
namespace {

constexpr Conversion kDrawnCell{Format::f32, Format::e4m3fn, Round::stochastic, true};

using Generator = std::function<void(Random&, std::vector<std::uint32_t>&)>;

Report run_with_generator(const Generator& fill, std::uint64_t seed = 1) {
  const auto random = std::make_shared<Random>(Random{seed});
  const TargetSpec target = tampered([=](const Call& call) {
    std::vector<std::uint32_t> words(call.count);
    fill(*random, words);
    Call given = call;
    given.cell.round = with_given_bits(0, 32);
    given.random = words.data();
    BuiltinTarget().convert(given);
  });
  return run_undescribed({.cells = {kDrawnCell}, .level = Level::quick, .seed = seed}, target, {});
}

// Every share is less by this much, where it can be.
Generator short_by(double bias) {
  return [=](Random& random, std::vector<std::uint32_t>& words) {
    const auto less = static_cast<std::uint32_t>(std::ldexp(bias, 32));
    for (std::uint32_t& word : words)
      word = std::max(static_cast<std::uint32_t>(random.next()), less) - less;
  };
}

TEST(Bias, OneAtTheTolerancePassesAndOneAtTheStatedReachDoesNot) {
  for (const std::uint64_t seed : {1, 2}) {
    const Report tolerated = run_with_generator(short_by(0x1p-8), seed);
    ASSERT_EQ(verdict(tolerated), Verdict::pass);
    const double reach = tolerated.results.cells.at(kDrawnCell).bias_reach.overall;
    const Report beyond = run_with_generator(short_by(reach), seed);
    ASSERT_EQ(beyond.results.findings.size(), 1U);
    EXPECT_NEAR(beyond.results.findings.begin()->second.witness.biases.at(0).amount(), -reach,
                0.002);
  }
}

TEST(Bias, ElementsMayShareTheirRandomBitsButNotABias) {
  const auto shared = [](std::uint32_t mask) -> Generator {
    return [=](Random& random, std::vector<std::uint32_t>& words) {
      std::fill(words.begin(), words.end(), static_cast<std::uint32_t>(random.next()) & mask);
    };
  };
  const Report right = run_with_generator(shared(~0U));
  EXPECT_EQ(verdict(right), Verdict::pass);
  EXPECT_LT(right.results.cells.at(kDrawnCell).bias_reach.overall, 0.04);
  EXPECT_EQ(verdict(run_with_generator(shared(0xE0000000))), Verdict::fail);
}

}  // namespace
}  // namespace castcheck
