#include <gmock/gmock.h>

#include "harness/campaign/campaign.h"
#include "harness/findings/case_file.h"
#include "harness/judge/known.h"
#include "harness/judge/known_file.h"
#include "harness/tests/support.h"
#include "harness/tests/tampered.h"
#include "reports/deviations.h"
#include "reports/diff.h"
#include "reports/json.h"
#include "reports/text.h"

namespace castcheck {
namespace {

using testing::HasSubstr;

void round_ties_away(const Call& call) {
  BuiltinTarget().convert(
      {{call.cell.from, call.cell.to, Round::round}, 0, call.input, call.output, call.count});
}

// The same fault, and one more among its ties.
void also_zero_one_tie(const Call& call) {
  round_ties_away(call);
  for (std::size_t i = 0; i < call.count; ++i) {
    if (load_element(call.input, 4, i) == 0x3F801000) store_element(call.output, 2, i, 0);
  }
}

Report gate(const TargetSpec& target, const std::string& known, const Codes& inputs = {},
            std::uint64_t seed = 1) {
  const Policy policy{.ignore_flags = true, .known = parse_deviations(known)};
  return run_campaign({{kToHalf}, Level::quick, seed, policy, inputs}, target, {2});
}

const std::string kNoneKnown = "version = 1";
const std::string kEntry = "version = 1\n[[deviation]]\nreason = 'old'\nfrom = 'f32'\nto = 'f16'\n";

TEST(Known, AWrittenFileGatesOnAnySeedAndCountsAsKnown) {
  const Report first = gate(tampered(round_ties_away), kNoneKnown);
  const std::string file = deviations_to_toml(deviations_for(first));
  const Report again = gate(tampered(round_ties_away), file);
  EXPECT_EQ(exit_status(again), 0);
  EXPECT_EQ(totals(again.results).inputs.known, totals(first.results).inputs.mismatched);
  EXPECT_EQ(totals(again.results).inputs.passed, totals(first.results).inputs.passed);
  EXPECT_EQ(exit_status(gate(tampered(round_ties_away), file, {}, 2)), 0);
  EXPECT_EQ(deviations_to_toml(report_from_json(report_to_json(again)).policy.known), file);
}

TEST(Known, AKnownCrashHidesNothingOutsideItsScope) {
  const auto crashing_on_nan = [](bool also_wrong) {
    return tampered([=](const Call& call) {
      for (std::size_t i = 0; i < call.count; ++i) {
        const std::uint64_t input = load_element(call.input, 4, i);
        if ((input & 0x7FFFFFFF) > 0x7F800000) throw TargetFailure(Fault::crash, "NaN");
        if (also_wrong && input == 0x7F800000) store_element(call.output, 2, i, 0);
      }
    });
  };
  const std::string known = kEntry + "class = 'nan'\nfault = 'crash'";
  const Report report = gate(crashing_on_nan(false), known);
  EXPECT_EQ(exit_status(report), 0);
  EXPECT_EQ(totals(report.results).inputs.unchecked, 0U);
  EXPECT_EQ(exit_status(gate(crashing_on_nan(true), known)), 1);
  EXPECT_EQ(why_incomplete(gate(crashing_on_nan(false), known, {0x7FC00000})),
            "nothing was compared");
}

TEST(Known, AnEntryForThePaddingsValueCoversNoFailingShape) {
  const TargetSpec fails_on_one = on_input(
      0x3F800000, [](const Call&, std::size_t) { throw TargetFailure(Fault::crash, "one"); });
  const TargetSpec fails_on_seven_elements = tampered([](const Call& call) {
    if (call.count == 7) throw TargetFailure(Fault::crash, "seven");
  });
  for (const std::string inputs : {"3F800000", "3F7FFFFF..3F800001"}) {
    const std::string known = kEntry + "fault = 'crash'\ninputs = '" + inputs + "'";
    EXPECT_EQ(exit_status(gate(fails_on_one, known)), 0);
    EXPECT_EQ(exit_status(gate(fails_on_seven_elements, known)), 1);
  }
  EXPECT_EQ(exit_status(gate(fails_on_seven_elements, kEntry + "fault = 'crash'\nclass = 'exact'")),
            0);
}

TEST(Known, DiffSeesANewFaultThatAWideEntryTakesIn) {
  const std::string known = kEntry + "class = ['tie', 'tiny', 'exact']";
  const Report before = gate(tampered(round_ties_away), known);
  const Report after = gate(tampered([](const Call& call) {
                              round_ties_away(call);
                              for (std::size_t i = 0; i < call.count; ++i) {
                                if (load_element(call.input, 4, i) == 0x477FE000)
                                  store_element(call.output, 2, i, 0);
                              }
                            }),
                            known);
  ASSERT_EQ(exit_status(after), 0);
  EXPECT_FALSE(has_regression(diff_reports(before, before)));
  EXPECT_THAT(diff_to_text(diff_reports(before, after), true),
              HasSubstr("exact value: 1 within known deviations, was 0"));
}

TEST(Known, AnIntervalGoesOnAcrossWorkUnits) {
  const Report report = gate(tampered([](const Call& call) {
                               for (std::size_t i = 0; i < call.count; ++i) {
                                 if (load_element(call.output, 2, i) == 0x8000)
                                   store_element(call.output, 2, i, 0x1234);
                               }
                             }),
                             kNoneKnown);
  const Finding& finding =
      report.results.findings.at({.cell = kToHalf, .case_class = CaseClass::tiny});
  EXPECT_THAT(finding.intervals, testing::ElementsAre(Interval{0x80000001, 0xB3000000}));
}

TEST(Known, WritingOverwritesOnlyTheFileThatWasRead) {
  const test::Scratch scratch;
  scratch.write("v.txt", "3F800000 1234\n");
  const std::string verify = "castcheck verify --from f32 --to f16 v.txt --write-known ";
  const test::Outcome refused = scratch.sh(verify + "v.txt");
  EXPECT_EQ(refused.status, 2);
  EXPECT_THAT(refused.err, HasSubstr("exists"));
  EXPECT_EQ(scratch.sh(verify + "k.toml").status, 1);
  EXPECT_EQ(scratch.sh(verify + "k.toml --known k.toml").status, 0);
}

TEST(Output, AnEarlierReportAndItsCasesMakeWay) {
  const test::Scratch scratch;
  scratch.write("bad.txt", "3F800000 1234\n");
  scratch.write("good.txt", "3F800000 3C00\n");
  const std::string verify = "castcheck verify --from f32 --to f16 --out r ";
  EXPECT_EQ(scratch.sh(verify + "bad.txt; touch r/cases/mine.toml;" + verify + "good.txt").status,
            0);
  EXPECT_EQ(scratch.sh("ls r/cases; ls r/previous/cases | wc -l").out, "mine.toml\n1\n");
  EXPECT_EQ(scratch.sh(verify + "missing.txt").status, 2);
  EXPECT_EQ(scratch.sh("castcheck report r").status, 2);
  EXPECT_EQ(scratch.sh("castcheck report r/previous").status, 0);
}

TEST(Known, ANewFaultAmongKnownOnesFails) {
  const Report report =
      gate(tampered(also_zero_one_tie), kEntry + "cause = 'round:round'", {0x3F801000, 0x3F805000});
  EXPECT_EQ(totals(report.results).inputs, (Counts{.mismatched = 1, .known = 1}));
  const Report outside =
      gate(tampered(round_ties_away), kEntry + "inputs = '0..3F801000'", {0x3F801000, 0x3F805000});
  EXPECT_EQ(outside.results.findings.begin()->second.witness.answer.input, 0x3F805000U);
}

TEST(Known, AnEntryIsStaleOnlyOnceItWasExercised) {
  const std::string file = kEntry + "cause = 'round:round'";
  EXPECT_EQ(exit_status(gate(TargetSpec{}, file, {0x3F800000, 0x3F803000})), 0);
  const Report stale = gate(TargetSpec{}, file, {0x3F801000});
  EXPECT_EQ(exit_status(stale), 1);
  EXPECT_THAT(report_to_text(stale), HasSubstr("no longer matches"));
  EXPECT_TRUE(deviations_for(stale).empty());
}

TEST(Known, BadFilesNameTheLineAndTheCause) {
  for (const auto& [text, cause] : std::vector<std::pair<std::string, std::string>>{
           {"", "version = 1"},
           {"version = 5", "newer"},
           {kEntry, "line 2: the scope is too wide"},
           {kEntry + "clas = 'nan'", "line 6: unknown key 'clas'"},
           {kEntry + "class = []", "line 6"},
           {kEntry + "class = 'big'", "line 6: unknown case class"},
           {kEntry + "cause = 'gremlins'", "line 6: 'gremlins' is no cause"},
           {kEntry + "inputs = '9..1'", "backwards"},
           {kEntry + "inputs = '100000000'", "not a code of f32"},
           {"version = 1\n[[deviation]]\ncheck = 'add f16'", "`reason` must be given"},
           {"version = 1\n[[deviation", "line 2"}}) {
    EXPECT_THAT([&text = text] { parse_deviations(text); },
                testing::ThrowsMessage<std::runtime_error>(HasSubstr(cause)));
  }
}

TEST(Known, AnyReasonSurvivesTheFile) {
  const Deviation odd{.reason = "a \"b\"\\\n\x01 \xC3\xA9", .check = "add f16"};
  EXPECT_EQ(parse_deviations(deviations_to_toml({odd})).at(0).reason, odd.reason);
  Report garbled;
  garbled.results.findings[{.cell = kToHalf, .fault = Fault::crash}].witness.detail = "caf\xE9";
  const std::string file = deviations_to_toml(deviations_for(garbled));
  EXPECT_THAT(parse_deviations(file).at(0).reason, HasSubstr("caf\\xE9"));
}

TEST(Replay, ASavedCaseKeepsTheBufferThatAPositionFaultNeeds) {
  const TargetSpec target = tampered([](const Call& call) {
    if (call.count == 97) store_element(call.output, 2, 96, 0x1234);
  });
  const Report found = gate(target, kNoneKnown);
  const auto& [key, finding] = *found.results.findings.begin();
  ASSERT_EQ(key.fault, Fault::position);
  const ConversionCase saved = parse_conversion_case(case_file_text(key, finding));
  EXPECT_EQ(saved.cell, kToHalf);
  EXPECT_EQ(saved.inputs.size(), 97U);
  EXPECT_TRUE(run_campaign(plan_of_cases({saved}, {}), target, {}).results.findings.contains(key));

  const test::Scratch scratch;
  scratch.write(case_file_name(key), case_file_text(key, finding));
  EXPECT_EQ(scratch.sh("castcheck replay . $SOURCE/examples/device").status, 0);
  EXPECT_EQ(scratch.sh("mv *.toml CASE.TOML && castcheck replay .").status, 0);
}

TEST(Identify, NamesTheCellAndItsOpenCasesFromFiles) {
  const test::Scratch scratch;
  scratch.write("in.bin", [] {
    const Bytes bytes =
        to_bytes(Format::f64, level_inputs(Format::f64, Format::bf16, Level::quick, 1));
    return std::string(bytes.begin(), bytes.end());
  }());
  const test::Outcome wraps = scratch.sh(
      "castcheck convert --from f64 --to i8 --round floor in.bin out.bin &&"
      "castcheck identify --from f64 --to i8 in.bin out.bin");
  EXPECT_EQ(wraps.status, 0) << wraps.err;
  EXPECT_THAT(wraps.out, HasSubstr("FITS --from f64 --to i8 --round floor --sat off"));
  EXPECT_THAT(wraps.out, HasSubstr("gives the low bits of the rounded integer; open in ieee"));

  const test::Outcome twice = scratch.sh(
      "castcheck convert --from f64 --to f32 in.bin mid.bin &&"
      "castcheck convert --from f32 --to bf16 mid.bin out.bin &&"
      "castcheck identify --from f64 --to bf16 in.bin out.bin");
  EXPECT_EQ(twice.status, 1);
  EXPECT_THAT(twice.out, HasSubstr("rounds twice, through f32 (explains all"));
}

}  // namespace
}  // namespace castcheck
