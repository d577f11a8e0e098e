// `quick` must catch every wrong quantizer, name its cause, and pass every correct one.
#include <gmock/gmock.h>

#include "harness/findings/case_file.h"
#include "harness/tests/catalogue/block_catalogue.h"
#include "harness/tests/support.h"
#include "reports/block_text.h"
#include "reports/json.h"
#include "reports/text.h"

namespace castcheck::catalogue {

void PrintTo(const WrongQuantizer& target, std::ostream* out) { *out << target.name; }
void PrintTo(const CorrectQuantizer& target, std::ostream* out) { *out << target.name; }

namespace {

using testing::ContainsRegex;
using testing::HasSubstr;

class Played {
 public:
  explicit Played(std::string_view name) : name_(name) {}

  test::Outcome sh(const std::string& command) const {
    return scratch.sh("export CASTCHECK_FAULT=" + name_ + "; " + command);
  }
  test::Outcome castcheck(const std::string& words) const {
    return sh("castcheck " + words + " --plugin '" CASTCHECK_CATALOGUE "'");
  }
  Report run(const std::string& flags, int expected_status) const {
    const test::Outcome run = castcheck("run --level quick --suite block --out . " + flags);
    EXPECT_EQ(run.status, expected_status) << run.out << run.err;
    return report_from_json(scratch.read("report.json"));
  }

  test::Scratch scratch;

 private:
  std::string name_;
};

// Under the sanitizers each takes seconds, so there a spread does.
std::vector<WrongQuantizer> quantizers_of_this_build() {
#ifdef NDEBUG
  return wrong_quantizers();
#else
  return {wrong_quantizers().front(), wrong_quantizers().back()};
#endif
}

class WrongBlocks : public testing::TestWithParam<WrongQuantizer> {};

TEST_P(WrongBlocks, AreCaughtAndDiagnosed) {
  const WrongQuantizer& target = GetParam();
  const Report report = Played(target.name).run("", 1);
  SCOPED_TRACE(report_to_text(report));
  EXPECT_EQ(report.results.findings.size(), target.fault ? 1U : 2U);
  for (const auto& [key, finding] : report.results.findings) {
    EXPECT_EQ(key.check, target.cell);
    EXPECT_EQ(name(key.fault), name(target.fault.value_or(key.fault)));
    EXPECT_EQ(finding.cause.fits() ? finding.cause.id : "", target.cause);
    // Beside an odd zero point, to add it first is to send ties to the odd neighbour.
    EXPECT_THAT(finding.cause.rivals,
                testing::SizeIs(target.name == "zero_point_too_early" ? 1 : 0));
    EXPECT_EQ(name(finding.witness.replayed), "confirmed");
  }
  EXPECT_EQ(group_findings(report.results).size(), 1U);
}

const auto kQuantizerName = [](const auto& test) { return std::string(test.param.name); };

INSTANTIATE_TEST_SUITE_P(Quantizers, WrongBlocks, testing::ValuesIn(quantizers_of_this_build()),
                         kQuantizerName);

class CorrectBlocks : public testing::TestWithParam<CorrectQuantizer> {};

TEST_P(CorrectBlocks, RaiseNothing) {
  const Report report = Played(GetParam().name).run("", 0);
  EXPECT_EQ(suite_totals(report.results, Suite::block).checks, GetParam().cells.size());
  EXPECT_EQ(suite_totals(report.results, Suite::block).counts.unchecked, 0U);
}

INSTANTIATE_TEST_SUITE_P(Quantizers, CorrectBlocks, testing::ValuesIn(correct_quantizers()),
                         kQuantizerName);

TEST(Quantizers, AZeroOfTheWrongSignIsCountedApartAndFailsOnlyWhenStrict) {
  const Played played("loses_the_sign_of_zero");
  const std::uint64_t zeros = block_totals(played.run("--from f32", 0).results).zero_signs;
  EXPECT_GT(zeros, 0U);
  const Report strict = played.run("--from f32 --strict", 1);
  const Finding& elements = strict.results.findings.begin()->second;
  EXPECT_GE(elements.count, zeros);
  EXPECT_THAT(elements.cause.id, HasSubstr("zero-sign-lost"));
}

TEST(Quantizers, AFindingShowsItsBlockAndReplays) {
  const Played played("scale_rounded_up");
  const Report report = played.run("", 1);
  const std::string text = report_to_text(report);
  EXPECT_THAT(text, HasSubstr("block     0.0 x 16, -3.50000024, 0.0 x 15\n"));
  EXPECT_THAT(text, HasSubstr("largest   40600001 (3.5000002384185791), in lane 16"));
  EXPECT_THAT(text, HasSubstr("scale     expected 78 (0.0078125), got 79 (0.015625)"));
  EXPECT_THAT(text, HasSubstr("--block mx:e4m3fn:rule=rceil would explain"));
  const auto& [key, finding] = *report.results.findings.begin();
  const test::Outcome replay = played.sh(finding.replay);
  EXPECT_EQ(replay.status, 1) << finding.replay;
  EXPECT_THAT(replay.out, HasSubstr("by the rule rceil"));
  // The built-in stands for the mended target.
  EXPECT_EQ(played.sh("castcheck replay cases/" + case_file_name(key)).status, 0);
}

TEST(Quantizers, AKnownCauseHoldsUnderAnotherSeedAndCoversNoOtherFault) {
  const Played played("scale_byte_wraps");
  played.run("--write-known known.toml", 1);
  const std::string known = played.scratch.read("known.toml");
  EXPECT_THAT(known, HasSubstr("cause = \"scale-wraps\""));
  EXPECT_GT(
      suite_totals(played.run("--known known.toml --seed 5", 0).results, Suite::block).counts.known,
      0U);

  const Played other("scale_by_log2f");
  other.scratch.write("known.toml", known);
  const Report report = other.run("--known known.toml --seed 5", 1);
  EXPECT_EQ(report.results.findings.begin()->second.cause.id, "scale-from-log2");
  EXPECT_EQ(stale_deviations(report).size(), 1U);
}

TEST(Quantizers, AFaultWithNoMechanismIsRecordedByItsAnswers) {
  const Played played("next_block_shares_scale");
  played.run("--write-known known.toml", 1);
  EXPECT_THAT(played.scratch.read("known.toml"), testing::Not(HasSubstr("cause =")));
  played.run("--known known.toml", 0);
}

TEST(Quantizers, IdentifyNamesTheRuleTheTiesAndTheLeastScale) {
  const test::Outcome rule =
      Played("scale_rounded_up").castcheck("identify --from f32 --block mxfp8");
  EXPECT_EQ(rule.status, 0) << rule.out << rule.err;
  EXPECT_THAT(rule.out,
              ContainsRegex("scale rule +rceil\n +ties +to even \\(rint\\)\n +least scale +00 "));
  EXPECT_THAT(rule.out, HasSubstr("FITS --from f32 --block mx:e4m3fn:rule=rceil\n"));

  const test::Outcome ties =
      Played("first_nearest_wins").castcheck("identify --from f32 --block mxfp4");
  EXPECT_EQ(ties.status, 1);
  EXPECT_THAT(ties.out, ContainsRegex("scale rule +floor\n +ties +toward zero\n"));

  const test::Outcome least =
      Played("multiplies_by_reciprocals").castcheck("identify --block nvfp4");
  EXPECT_THAT(least.out, ContainsRegex("least scale +01 .*least=2\\^-9"));
}

TEST(Quantizers, IdentifySaysWhenNoTieCanBeSeen) {
  const test::Outcome run = Played("divides").castcheck("identify --block nvfp4");
  EXPECT_THAT(run.out, ContainsRegex("ties +to even .* or away from zero .*no answer tells"));
}

}  // namespace
}  // namespace castcheck::catalogue
