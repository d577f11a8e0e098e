#include "harness/campaign/campaign.h"

#include <gmock/gmock.h>
#include <unistd.h>

#include <csignal>

#include "harness/checks/elements/exercise.h"
#include "harness/findings/case_file.h"
#include "harness/tests/tampered.h"
#include "reports/json.h"
#include "reports/text.h"

namespace castcheck {
namespace {

using testing::HasSubstr;

Report quick_run(const TargetSpec& target, const std::vector<Conversion>& cells = {kToHalf},
                 unsigned jobs = 2, bool strict = false) {
  return run_campaign({cells, Level::quick, 1, {strict}}, target, {jobs});
}

std::set<Fault> faults_of(const Report& report) {
  std::set<Fault> faults;
  for (const auto& entry : report.results.findings) faults.insert(entry.first.fault);
  return faults;
}

TEST(Campaign, TheBuiltInPassesAndSaysWhatWasExhaustive) {
  const Conversion small{Format::hif8, Format::i4};
  const Report report = quick_run(TargetSpec{}, {kToHalf, small}, 2, true);
  EXPECT_EQ(exit_status(report), 0) << report_to_text(report);
  EXPECT_EQ(coverage(small, report.results.cells.at(small)), Coverage::exhaustive);
  EXPECT_EQ(coverage(kToHalf, report.results.cells.at(kToHalf)), Coverage::sampled);
  EXPECT_EQ(report.results.curated_vectors, 1U);
}

TEST(Campaign, OneWrongValueIsOneFinding) {
  const Report report = quick_run(on_input(0x477FF000, [](const Call& call, std::size_t i) {
    store_element(call.output, 2, i, 0x7BFF);
  }));
  EXPECT_EQ(exit_status(report), 1);
  ASSERT_EQ(report.results.findings.size(), 1U);
  const auto& [key, finding] = *report.results.findings.begin();
  EXPECT_EQ(key.case_class, CaseClass::overflow);
  EXPECT_EQ(key.fault, Fault::value);
  EXPECT_EQ(finding.count, 1U);
  const std::string text = report_to_text(report);
  EXPECT_THAT(text, HasSubstr("input     477FF000   65520.0"));
  EXPECT_THAT(text, HasSubstr("expected  7C00"));
  EXPECT_THAT(text, HasSubstr("got       7BFF"));
  EXPECT_THAT(finding.replay, HasSubstr("--input 0x477FF000"));
}

TEST(Campaign, ATailThatRoundsDifferentlyIsAPositionFault) {
  const Report report = quick_run(tampered([](const Call& call) {
    const std::size_t body = call.count / 16 * 16;
    Conversion truncating = call.cell;
    truncating.round = Round::trunc;
    BuiltinTarget().convert({truncating, 0, static_cast<const std::uint32_t*>(call.input) + body,
                             static_cast<std::uint16_t*>(call.output) + body, call.count - body});
  }));
  EXPECT_EQ(faults_of(report), std::set{Fault::position});
}

TEST(Campaign, APathForLargeBuffersIsCheckedAndReplayed) {
  const TargetSpec target = tampered([](const Call& call) {
    if (call.count < 1 << 16) return;
    BuiltinTarget().convert(
        {{call.cell.from, call.cell.to, Round::trunc}, 0, call.input, call.output, call.count});
  });
  const Report report = run_campaign({{{Format::f16, Format::e5m2}}, Level::standard}, target, {});
  ASSERT_EQ(faults_of(report), std::set{Fault::position});
  EXPECT_THAT(report_to_text(report), HasSubstr(" of 70001, at offset"));
  EXPECT_EQ(totals(report.results).inputs.total(), 65536U);
  const auto& [key, finding] = *report.results.findings.begin();
  const ConversionCase saved = parse_conversion_case(case_file_text(key, finding));
  EXPECT_TRUE(run_campaign(plan_of_cases({saved}, {}), target, {}).results.findings.contains(key));
}

TEST(Campaign, AMissingAccumulatedFlagIsNotHiddenByNeighbours) {
  const Report report = quick_run(tampered([](const Call& call) {
    if (call.flags_mode == FlagsMode::accumulated) *call.flags &= ~kUnderflow;
  }));
  EXPECT_EQ(faults_of(report), std::set{Fault::accumulated_flags});
}

// Where calls are shared out, its own unit need not send it with accumulated flags.
TEST(Campaign, AWrongAnswerOnABorrowedInputIsNeverDropped) {
  const Codes own = {0x3F800000, 0x3F801000};
  const Codes varied = {0x3F800000, 0x7F800000};
  const TargetSpec target = on_input(0x7F800000, [](const Call& call, std::size_t i) {
    if (call.flags_mode == FlagsMode::accumulated) store_element(call.output, 2, i, 0);
  });
  const ShapeWork shapes{
      .scope = ShapeWork::Scope::pair, .plan = {.shared_above = 64}, .varied = varied};
  const Results results = exercise(*open_target(target), {{&kToHalf, 1}, own, {}, 1, shapes});
  ASSERT_EQ(results.findings.size(), 1U);
  EXPECT_EQ(results.findings.begin()->second.witness.answer.input, 0x7F800000U);
}

TEST(Campaign, AWrongElementFlagIsFound) {
  const Report report = quick_run(on_input(0x7F800001, [](const Call& call, std::size_t i) {
    if (call.flags_mode == FlagsMode::per_element) call.flags[i] = 0;
  }));
  EXPECT_EQ(faults_of(report), std::set{Fault::flags});
}

TEST(Campaign, AWritePastTheEndIsFound) {
  const Report report =
      quick_run(tampered([](const Call& call) { store_element(call.output, 2, call.count, 0); }));
  EXPECT_EQ(faults_of(report), std::set{Fault::overrun});
}

TEST(Campaign, OpenResultsAndNanCodesBindOnlyWhenStrict) {
  const TargetSpec target = on_input(0x7FC00000, [](const Call& call, std::size_t i) {
    store_element(call.output, 2, i, 0xFE01);
  });
  const std::vector<Conversion> cells = {kToHalf, {Format::f32, Format::i16}};
  const Report lenient = quick_run(target, cells);
  EXPECT_EQ(exit_status(lenient), 0);
  EXPECT_EQ(totals(lenient.results).open_differing, 1U);
  EXPECT_EQ(quick_run(target, cells, 2, true).results.findings.size(), 2U);
}

TEST(Campaign, ACrashNamesItsInputAndAllOthersAreChecked) {
  const Conversion other{Format::f32, Format::bf16};
  const Report report = quick_run(on_input(0x7F800000,
                                           [](const Call& call, std::size_t) {
                                             if (call.cell == kToHalf) std::raise(SIGABRT);
                                           }),
                                  {kToHalf, other});
  ASSERT_EQ(faults_of(report), std::set{Fault::crash});
  const Witness& witness = report.results.findings.begin()->second.witness;
  EXPECT_EQ(witness.answer.input, 0x7F800000U);
  EXPECT_THAT(witness.detail, HasSubstr("signal 6"));
  EXPECT_EQ(totals(report.results).inputs, (Counts{.passed = 31999, .mismatched = 1}));
}

TEST(Campaign, ACrashOnThePaddingNamesThatInputAndNoShape) {
  const Report report =
      quick_run(on_input(0x3F800000, [](const Call&, std::size_t) { std::raise(SIGABRT); }));
  ASSERT_EQ(faults_of(report), std::set{Fault::crash});
  const std::string text = report_to_text(report);
  EXPECT_THAT(text, HasSubstr("input     3F800000   1.0"));
  EXPECT_THAT(text, HasSubstr("--input 0x3F800000"));
  EXPECT_THAT(text, testing::Not(HasSubstr("a call of")));
}

TEST(Campaign, ACrashInEveryCellOfAUnitCountsEachInputOnce) {
  const TargetSpec target = on_input(0x7C, [](const Call&, std::size_t) { std::raise(SIGABRT); });
  const std::vector<Conversion> cells =
      select_cells({{Format::e5m2}, {Format::f16}, {Round::rint}});
  const Report report = run_campaign({cells, Level::quick, 1, {.ignore_flags = true}}, target, {});
  EXPECT_EQ(report.results.findings.size(), 4U);
  EXPECT_EQ(totals(report.results).inputs, (Counts{.passed = 4 * 255, .mismatched = 4}));
}

TEST(Campaign, AHangNamesItsInput) {
  TargetSpec target = on_input(0xFF800000, [](const Call&, std::size_t) { ::pause(); });
  target.timeout_seconds = 1;
  const Report report = quick_run(target);
  ASSERT_EQ(faults_of(report), std::set{Fault::hang});
  EXPECT_EQ(report.results.findings.begin()->second.witness.answer.input, 0xFF800000U);
}

TEST(Campaign, ResultsDoNotDependOnJobsAndSurviveJson) {
  const TargetSpec target = tampered([](const Call& call) {
    BuiltinTarget().convert(
        {{call.cell.from, call.cell.to, Round::round}, 0, call.input, call.output, call.count});
  });
  const std::vector<Conversion> cells = {kToHalf, {Format::i64, Format::e5m2}};
  const Report one = quick_run(target, cells, 1);
  EXPECT_GT(one.results.findings.size(), 1U);
  EXPECT_EQ(timeless_json(one.results), timeless_json(quick_run(target, cells, 5).results));
  EXPECT_EQ(report_to_json(report_from_json(report_to_json(one))), report_to_json(one));
}

}  // namespace
}  // namespace castcheck
