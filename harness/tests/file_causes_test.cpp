// Causes of answers that come in files, and of scalar helpers, as a user is told them.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <bit>

#include "castcheck/convert.h"
#include "harness/campaign/campaign.h"
#include "harness/tests/support.h"
#include "harness/tests/tampered.h"
#include "model/hash.h"
#include "reports/text.h"

namespace castcheck {
namespace {

using testing::HasSubstr;
using testing::Not;

std::string verified(const std::string& cell, const std::string& vectors) {
  const test::Scratch scratch;
  scratch.write("v.txt", vectors);
  return scratch.sh("castcheck verify v.txt " + cell).out;
}

std::uint16_t to_half(float value, Round mode = Round::rint, bool saturate = false) {
  std::uint16_t half = 0;
  convert({Format::f32, Format::f16, mode, saturate}, &value, &half, 1);
  return half;
}

// A tensor of values up to `range`, with few enough digits that some are ties.
std::string dump(std::size_t count, float range,
                 const std::function<std::uint16_t(float, std::size_t)>& answer) {
  Random random{count};
  std::string text;
  for (std::size_t i = 0; i < count; ++i) {
    const float value = (static_cast<float>(random.below(1 << 16)) / 0x1p15F - 1) * range;
    text += fmt::format("{:08X} {:04X}\n", std::bit_cast<std::uint32_t>(value), answer(value, i));
  }
  return text;
}

const std::string kHalfCell = "--from f32 --to f16";

TEST(Diagnosis, NamesWellKnownShortcuts) {
  struct Example {
    std::string cell, vectors, cause;
  };
  for (const auto& [cell, vectors, cause] : std::vector<Example>{
           {"--from f32 --to bf16", "7F800001 7F80\n7FFFFFFF 8000\nFFFFFFFF 0000",
            "rounds a NaN's"},
           {"--from f16 --to e5m2", "7C01 7C\n7FFF 80", "rounds a NaN's"},
           {"--from f32 --to f32", "3FC00000 3FC00000\n3FA00000 3FA00000", "copies its input"},
           {"--from f32 --to i8", "3EFFFFFF 01\n3F000000 01\n3FE00000 02\n40100000 02\nBFC00000 FF",
            "computes floor(x + 0.5) in f32"},
           {"--from f32 --to i8 --round round",
            "3EFFFFFF 01\nBEFFFFFF FF\n3FA00000 01\n40100000 02",
            "computes trunc(x + copysign(0.5, x)) in f32"},
           {"--from f32 --to i32 --sat on", "7F800000 80000000\n50000000 80000000",
            "gives the least integer"},
           {"--from f32 --to i8 --sat on", "C3000000 81\nC4000000 81\nFF800000 81",
            "clamps to a symmetric"},
           {"--from f32 --to i8", "C0000000 FF\nBFE00000 FF\n3FE00000 02",
            "computes trunc(x + 0.5) in f32"},
           {"--from f32 --to e4m3fn --sat on", "43800000 77\nC4000000 F7", "clamps below the top"},
           {"--from f32 --to bf16", "3F800000 803F\n40490FDB 4940",
            "gives its results in the other"},
           {"--from f32 --to bf16", "3F800000 0000\n7FC00000 0000", "gives zero for every input"},
           {"--from f32 --to i16 --sat on", "47800080 0001\n4F000001 0000\n7F800000 0000",
            "keeps the low bits of x86's conversion to i32"}}) {
    const test::Scratch scratch;
    scratch.write("v.txt", vectors + '\n');
    const std::string out = scratch.sh("castcheck verify v.txt " + cell).out;
    EXPECT_THAT(out, HasSubstr("cause     " + cause));
    EXPECT_THAT(out, testing::Not(HasSubstr("unknown")));
  }
}

TEST(Diagnosis, BlamesNoDetourThatNobodyWouldTake) {
  EXPECT_THAT(verified("--from f32 --to bool", "00000000 1\n80000000 1\n3F800000 1\n"),
              HasSubstr("cause     gives 01 (1) for all zeros"));
}

TEST(Diagnosis, ClaimsNoOpenAnswerThatIsOtherwise) {
  const auto with_minus_one_as = [](const char* answer) {
    return verified("--from f32 --to e8m0",
                    fmt::format("3E800000 7D\n3F000000 33\n3F800000 33\n40000000 33\n40800000 33\n"
                                "41000000 82\nBF800000 {}\n",
                                answer));
  };
  const std::string claim = "for all inputs of magnitude at least 0.5 and at most 4.0";
  EXPECT_THAT(with_minus_one_as("33"), HasSubstr(claim + " (explains"));
  EXPECT_THAT(with_minus_one_as("FF"), HasSubstr(claim + ", except where the result is open"));
}

TEST(Diagnosis, AScaledDumpIsNoFaultOfTies) {
  const std::string out =
      verified(kHalfCell, dump(3000, 4, [](float x, std::size_t) { return to_half(x * 0.98F); }));
  EXPECT_THAT(out, HasSubstr("cause     scales its inputs by 0.98 (explains all"));
  EXPECT_THAT(out, HasSubstr("in 1 entry"));
}

TEST(Diagnosis, TiesAmongUnexplainedAnswersAreNotBlamedAlone) {
  const std::string out = verified(kHalfCell, dump(3000, 4, [](float x, std::size_t) {
                                     return to_half(x * (1 - std::abs(x) / 4096), Round::trunc);
                                   }));
  EXPECT_THAT(out, HasSubstr("cause     unknown: no explanation"));
  EXPECT_THAT(out, Not(HasSubstr("explains all")));
}

TEST(Diagnosis, ARightTailDoesNotHideTheBodysFault) {
  const std::string out = verified(kHalfCell, dump(1023, 4, [](float x, std::size_t i) {
                                     return to_half(x, i < 992 ? Round::trunc : Round::rint);
                                   }));
  EXPECT_THAT(out, HasSubstr("trunc, only for inputs in the vector body, as with vectors of 32"));
}

TEST(Diagnosis, EachPartOfAFindingHasItsOwnLine) {
  const std::string out = verified(kHalfCell, dump(1024, 4, [](float x, std::size_t i) {
                                     return i == 499 ? 0x1234 : to_half(x, Round::trunc);
                                   }));
  EXPECT_THAT(out, HasSubstr("at        line 500 of v.txt\n  cause     gives 1234"));
  EXPECT_THAT(out, HasSubstr("cause     rounds by trunc (explains all"));
}

TEST(Diagnosis, FindsWhereInADumpTheWrongAnswersLie) {
  const auto in_a_hole = [](float x, std::size_t i) { return i / 64 == 5 ? 0 : to_half(x); };
  EXPECT_THAT(verified(kHalfCell, dump(2000, 4, in_a_hole)),
              HasSubstr("gives 0000 (0.0) for all elements from 320 to 383"));
  const auto in_a_lane = [](float x, std::size_t i) {
    return to_half(x, i % 8 == 7 ? Round::trunc : Round::rint);
  };
  EXPECT_THAT(verified(kHalfCell, dump(2000, 4, in_a_lane)),
              HasSubstr("rounds by trunc, only for elements in lane 7 of 8"));
}

TEST(Diagnosis, FitsAFactorOrABiasOfManyDigits) {
  const auto scaled = [](float x, std::size_t) { return to_half(x * 0.70710678F); };
  EXPECT_THAT(
      verified(kHalfCell, dump(20000, 4, scaled)),
      testing::AllOf(HasSubstr("scales its inputs by about 0.7071"), HasSubstr("in 1 entry")));
  const auto biased = [](float x, std::size_t) { return to_half(x + 0.3F); };
  EXPECT_THAT(verified(kHalfCell, dump(2000, 4, biased)), HasSubstr("adds 0.3 to its inputs ("));
}

TEST(Diagnosis, FindsOneOtherAnswerAmongMoreThanItKeeps) {
  const std::string out = verified(kHalfCell, dump(700'000, 4, [](float x, std::size_t i) {
                                     return i == 690'000 ? 0x1234 : to_half(x, Round::trunc);
                                   }));
  EXPECT_THAT(out, HasSubstr("for element 690000"));
  EXPECT_THAT(out, Not(HasSubstr("advice")));
}

TEST(Diagnosis, NamesTheRivalsThatAFileCannotRuleOut) {
  const std::string tie = "3F801000 3C01\n";
  EXPECT_THAT(verified(kHalfCell, tie), testing::ContainsRegex("  or  .*rounds by ceil"));
  EXPECT_THAT(verified(kHalfCell, tie + "BF801000 BC01\n3F800001 3C00\n3F803000 3C02\n"),
              testing::AllOf(HasSubstr("cause     rounds by round ("), Not(HasSubstr("\n  or  "))));
}

TEST(Advice, NamesAFlagOnlyIfItExplainsEverything) {
  const auto saturating = [](float x, std::size_t) { return to_half(x, Round::rint, true); };
  const std::string saturated = dump(300, 1e5, saturating);
  EXPECT_THAT(verified(kHalfCell, saturated), HasSubstr("--sat on would explain every finding."));
  EXPECT_THAT(verified(kHalfCell + " --sat on", saturated), HasSubstr("\nPASS"));
  EXPECT_THAT(verified(kHalfCell, saturated + "7F800000 7C00\n"), Not(HasSubstr("advice")));
  EXPECT_THAT(verified(kHalfCell, "387FF000 0400 03\n3F800001 3C00 01\n"),
              HasSubstr("--tininess before would"));
  EXPECT_THAT(verified(kHalfCell, "3F800001 3C00 00\n3F800000 3C00 04\n"),
              HasSubstr("--ignore-flags would"));
  EXPECT_THAT(verified(kHalfCell, "3F800001 3C00 00\n3F800000 1234 00\n"),
              Not(HasSubstr("advice")));
}

TEST(Gaps, VerifyListsTheClassesThatTheCellHasAndTheFileLacks) {
  EXPECT_THAT(verified(kHalfCell, "3F800000 3C00\n3F800001 3C00\n7FC00000 7E00\n"),
              HasSubstr("never reached these case classes: infinity, zero, overflow, tiny, tie."));
  EXPECT_THAT(verified("--from i8 --to f32", "00 00000000\n01 3F800000\n"),
              Not(HasSubstr("never reached")));
}

// `fault` gives a wrong answer to `overflows`, or nothing for the right one.
std::vector<std::string> overflows_titles(
    const std::function<std::optional<bool>(const Overflows&)>& fault) {
  struct Wrong : BuiltinTarget {
    std::function<std::optional<bool>(const Overflows&)> fault;
    std::optional<Outcome> execute(const Step& step) override {
      const auto* const op = std::get_if<Overflows>(&step.operation);
      if (op == nullptr || info(op->source.format).bits > 8) return std::nullopt;
      std::optional<Outcome> outcome = BuiltinTarget::execute(step);
      if (const std::optional<bool> wrong = fault(*op)) outcome->result.codes = {*wrong ? 1U : 0U};
      return outcome;
    }
  };
  TargetSpec spec = tampered({});
  spec.stand_in = [&] {
    auto target = std::make_unique<Wrong>();
    target->fault = fault;
    return target;
  };
  const Report report = run_campaign({.level = Level::quick, .scalar_suite = true}, spec, {2});
  std::vector<std::string> titles;
  for (const FindingGroup& group : group_findings(report.results))
    titles.push_back(title_of(report.results, group));
  return titles;
}

TEST(Checks, EachBugOfAHelperIsOneEntryAcrossAndWithinItsChecks) {
  const auto titles = overflows_titles([](const Overflows& op) -> std::optional<bool> {
    const Format from = op.source.format;
    if (op.target.kind == DataType::Kind::other || op.source.kind == DataType::Kind::other)
      return {};
    if (from == Format::e4m3fn && op.target.format == Format::f32) return true;
    if (from == Format::u8 && op.real == 0) return true;
    if (from == Format::i8 && op.real == 3) return true;
    if (from == Format::i8 && op.real >= 0x80 && op.target.format == Format::u32) return false;
    return std::nullopt;
  });
  EXPECT_THAT(titles, testing::UnorderedElementsAre(
                          "answers 1, for every value", "answers 1, for zero",
                          "lets negative values fit an unsigned type", HasSubstr("cause unknown")));
}

}  // namespace
}  // namespace castcheck
