#include "harness/checks/sweep/sweep.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <numeric>

#include "harness/campaign/campaign.h"
#include "harness/checks/elements/exercise.h"
#include "harness/checks/sweep/oracle.h"
#include "harness/findings/case_file.h"
#include "harness/findings/describe.h"
#include "harness/judge/judge.h"
#include "harness/tests/tampered.h"
#include "model/standard.h"
#include "reports/deviations.h"
#include "reports/html.h"
#include "reports/json.h"
#include "reports/junit.h"
#include "reports/markdown.h"
#include "reports/text.h"

namespace castcheck {
namespace {

Results swept(const TargetSpec& source, const Sweep& work, const Policy& policy = {}) {
  return sweep(*open_target(source), work, policy);
}

// The same range through the exact model, one input at a time.
Results judged_one_by_one(const TargetSpec& source, const Sweep& work, const Policy& policy) {
  Codes inputs(work.count);
  std::iota(inputs.begin(), inputs.end(), work.first);
  return exercise(*open_target(source), {{&work.cell, 1}, inputs, policy});
}

TargetSpec computing_instead(Round mode, bool saturate) {
  return tampered([=](const Call& call) {
    BuiltinTarget().convert({{call.cell.from, call.cell.to, mode, saturate, Profile::ascend},
                             0,
                             call.input,
                             call.output,
                             call.count});
  });
}

// Each sweep also confirms its oracle against the exact model, and throws if they differ.
TEST(Sweep, TheBuiltInPassesAroundEveryThresholdOfEveryCell) {
  constexpr std::uint32_t kCount = 256;
  const auto target = open_target({});
  const Policy strict{.strict = true};
  for (const FormatInfo& to : kStandardFormats) {
    for (const Format from : {Format::f32, Format::i32, Format::u32}) {
      const Codes inputs = thinned_inputs(from, to.format, 96, 1);
      const std::vector<Conversion> cells = select_cells({{from}, {to.format}});
      for (std::size_t i = 0; i < inputs.size(); ++i) {
        const Conversion& cell = cells[i % cells.size()];
        const Results results = sweep(
            *target, {cell, static_cast<std::uint32_t>(inputs[i]) & ~(kCount - 1), kCount}, strict);
        ASSERT_EQ(results.cells.at(cell).counts(), Counts{.passed = kCount}) << describe(cell);
      }
    }
  }
}

TEST(Sweep, CountsAndIntervalsEqualThoseOfTheExactModel) {
  const Policy values_only{.ignore_flags = true};
  for (const Sweep& work :
       std::vector<Sweep>{{kToHalf, 0x477F8000, 1 << 15},
                          {kToHalf, 0x7F800000, 1 << 13},
                          {{Format::f32, Format::i32}, 0xCA800000, 1 << 13},
                          {{Format::f32, Format::u8}, 0x47000000, 1 << 13},
                          {{Format::i32, Format::f32, Round::odd}, 0xF0000000, 1 << 13},
                          {{Format::f32, Format::f32, Round::round}, 0x49000000, 1 << 13},
                          {{Format::f32, Format::hif8, Round::hybrid, false, Profile::ascend},
                           0x47100000,
                           1 << 14}}) {
    SCOPED_TRACE(describe(work.cell));
    const TargetSpec wrong = computing_instead(Round::trunc, true);
    Results fast = swept(wrong, work, values_only);
    Results exact = judged_one_by_one(wrong, work, values_only);
    for (std::size_t i = 0; i < kCaseClassCount; ++i) {
      EXPECT_EQ(fast.cells.at(work.cell).classes[i].counts,
                exact.cells.at(work.cell).classes[i].counts);
      EXPECT_EQ(fast.cells.at(work.cell).classes[i].open_hash,
                exact.cells.at(work.cell).classes[i].open_hash);
    }
    EXPECT_EQ(totals(fast).open_differing, totals(exact).open_differing);
    EXPECT_GT(totals(fast).inputs.mismatched + totals(fast).open_differing, 0U);
    ASSERT_EQ(fast.findings.size(), exact.findings.size());
    for (const auto& [key, finding] : exact.findings) {
      EXPECT_EQ(fast.findings.at(key).count, finding.count);
      EXPECT_EQ(fast.findings.at(key).digest, finding.digest);
      EXPECT_EQ(fast.findings.at(key).intervals, finding.intervals);
      EXPECT_EQ(fast.findings.at(key).intervals_cut, finding.intervals_cut);
    }
  }
}

TEST(Sweep, AFlagFaultOnABoundaryInputIsCountedOnce) {
  const Codes boundary = {0x3F801000, 0x3F801001};
  const TargetSpec source = on_input(0x3F801000, [](const Call& call, std::size_t i) {
    if (call.flags_mode == FlagsMode::per_element) call.flags[i] = 0;
  });
  const Results results = swept(source, {kToHalf, 0x3F800000, 1 << 14, 0, boundary});
  EXPECT_EQ(results.cells.at(kToHalf).counts(), (Counts{.passed = (1 << 14) - 1, .mismatched = 1}));
  EXPECT_EQ(results.findings.begin()->first.fault, Fault::flags);
}

// Reports accumulated flags alone, and lacks inexact for one input.
struct ForgetsOneFlag : BuiltinTarget {
  Support support(const Conversion& /*cell*/) const override { return {true, false, true}; }
  void convert(const Call& call) override {
    std::vector<Flags> flags(call.count);
    BuiltinTarget::convert(
        {call.cell, 0, call.input, call.output, call.count, FlagsMode::per_element, flags.data()});
    for (std::size_t i = 0; i < call.count && call.flags != nullptr; ++i)
      *call.flags |= load_element(call.input, 4, i) == 0x3F801234 ? 0 : flags[i];
  }
};

TEST(Sweep, TheFlagsOfEveryInputAreChecked) {
  const TargetSpec by_element = on_input(0x3F801234, [](const Call& call, std::size_t i) {
    if (call.flags_mode == FlagsMode::per_element) call.flags[i] = 0;
  });
  const TargetSpec accumulated{.stand_in = [] { return std::make_unique<ForgetsOneFlag>(); }};
  for (const auto& [target, fault] :
       {std::pair(by_element, Fault::flags), {accumulated, Fault::accumulated_flags}}) {
    const Results results = swept(target, {kToHalf, 0x3F800000, 1 << 14});
    EXPECT_EQ(results.cells.at(kToHalf).counts(),
              (Counts{.passed = (1 << 14) - 1, .mismatched = 1}));
    ASSERT_EQ(results.findings.size(), 1U);
    EXPECT_EQ(results.findings.begin()->first.fault, fault);
    EXPECT_EQ(results.findings.begin()->second.witness.answer.input, 0x3F801234U);
  }
}

TEST(Sweep, InvalidIsNeverOpen) {
  const Conversion cell{Format::f32, Format::i32};
  const TargetSpec target = on_input(0x4F001234, [](const Call& call, std::size_t i) {
    if (call.flags_mode == FlagsMode::per_element) call.flags[i] = kInexact;
  });
  EXPECT_EQ(swept(target, {cell, 0x4F000000, 1 << 14}).cells.at(cell).counts(),
            (Counts{.mismatched = 1, .open = (1 << 14) - 1}));
}

TEST(Sweep, AValueThatIsWrongOnlyWithFlagsIsFound) {
  const TargetSpec target = on_input(0x3F801234, [](const Call& call, std::size_t i) {
    if (call.flags_mode == FlagsMode::per_element) store_element(call.output, 2, i, 0);
  });
  EXPECT_EQ(swept(target, {kToHalf, 0x3F800000, 1 << 14}).cells.at(kToHalf).counts(),
            (Counts{.passed = (1 << 14) - 1, .mismatched = 1}));
}

TEST(Sweep, AFaultOfItsBatchesIsOneOfPositionAndItsCaseFails) {
  const TargetSpec target = tampered([](const Call& call) {
    if (call.count == 4096) std::fill_n(static_cast<std::uint16_t*>(call.output), 4096, 0);
  });
  const Results results = swept(target, {kToHalf, 0x3F800000, 1 << 14});
  ASSERT_FALSE(results.findings.empty());
  for (const auto& [key, finding] : results.findings) {
    EXPECT_EQ(key.fault, Fault::position);
    const ConversionCase saved = parse_conversion_case(case_file_text(key, finding));
    EXPECT_FALSE(exercise_case(*open_target(target), saved, {}, Evidence::none).findings.empty());
  }
}

TEST(Sweep, KnownDeviationsAndFailuresKeepTheTotal) {
  const Policy policy{
      .known = {{.reason = "old", .cause = "round:trunc", .inputs = {{0, 0x3F801FFF}}}}};
  const Counts known =
      swept(computing_instead(Round::trunc, false), {kToHalf, 0x3F800000, 1 << 14}, policy)
          .cells.at(kToHalf)
          .counts();
  EXPECT_EQ(known, (Counts{.passed = 8193, .mismatched = 4096, .known = 4095}));

  const TargetSpec failing = on_input(
      0x3F801234, [](const Call&, std::size_t) { throw TargetFailure(Fault::crash, "died"); });
  const Results results = swept(failing, {kToHalf, 0x3F800000, 1 << 14});
  EXPECT_EQ(results.cells.at(kToHalf).counts(), (Counts{.passed = 16383, .mismatched = 1}));
  EXPECT_EQ(results.findings.begin()->second.witness.answer.input, 0x3F801234U);
}

Report report_of(Results results, const Policy& policy) {
  Report report{.level = "exhaustive", .policy = policy, .results = std::move(results)};
  describe_findings(report);
  return report;
}

TEST(Sweep, ADeviationThatItRecordedGoesStaleOnceItIsFixed) {
  const Sweep work{kToHalf, 0x3F800000, 1 << 14};
  for (const TargetSpec& wrong :
       {on_input(0x3F801234,
                 [](const Call&call, std::size_t i) { store_element(call.output, 2, i, 0); }),
        on_input(0x3F801234,
                 [](const Call&, std::size_t) { throw TargetFailure(Fault::crash, "died"); }),
        computing_instead(Round::trunc, false)}) {
    const Policy policy{.known = deviations_for(report_of(swept(wrong, work), {}))};
    ASSERT_FALSE(policy.known.empty());
    const Report again = report_of(swept(wrong, work, policy), policy);
    EXPECT_TRUE(again.results.findings.empty() && stale_deviations(again).empty());
    const Report fixed = report_of(swept({}, work, policy), policy);
    EXPECT_EQ(stale_deviations(fixed).size(), policy.known.size());
    EXPECT_EQ(verdict(fixed), Verdict::fail);
    EXPECT_EQ(totals(fixed.results).inputs, Counts{.passed = work.count});
  }
}

TEST(Sweep, ExercisesTheDeviationsThatTheExactModelDoes) {
  using enum CaseClass;
  const std::vector<Interval> around_a_tie = {{0x3F800F00, 0x3F801100}};
  const Policy policy{
      .known = {{.classes = {tie}, .inputs = around_a_tie},
                {.cause = "round:round", .inputs = around_a_tie},
                {.cause = "round:trunc", .inputs = {{0x3F800001, 0x3F802000}}},
                {.classes = {exact}},
                {.fault = Fault::flags, .classes = {rounded}, .example = 0x3F800123},
                {.fault = Fault::crash, .classes = {tie}, .inputs = around_a_tie},
                // The rest cannot show here.
                {.classes = {exact}, .inputs = around_a_tie},
                {.cause = "round:round", .inputs = {{0x3F802F00, 0x3F803100}}},
                {.cause = "results-flushed"},
                {.classes = {rounded}, .example = 0x3F900001},
                {.classes = {nan}}}};
  const Sweep work{kToHalf, 0x3F800000, 1 << 14};
  EXPECT_THAT(stale_deviations(report_of(swept({}, work, policy), policy)),
              testing::ElementsAre(0, 1, 2, 3, 4, 5));
  EXPECT_THAT(stale_deviations(report_of(judged_one_by_one({}, work, policy), policy)),
              testing::ElementsAre(0, 1, 2, 3, 4, 5));
}

TargetSpec crashing_from(std::uint32_t least) {
  return tampered([=](const Call& call) {
    const auto* const inputs = static_cast<const std::uint32_t*>(call.input);
    if (std::any_of(inputs, inputs + call.count,
                    [=](std::uint32_t input) { return input >= least; }))
      throw TargetFailure(Fault::crash, "died");
  });
}

TEST(Sweep, ARecordedCrashOnEveryNanPassesUntilItSpreads) {
  const Sweep work{kToHalf, 0x7F000000, 1 << 24};
  const Policy policy{.known =
                          deviations_for(report_of(swept(crashing_from(0x7F800001), work), {}))};
  const Report again = report_of(swept(crashing_from(0x7F800001), work, policy), policy);
  EXPECT_EQ(verdict(again), Verdict::pass);
  EXPECT_EQ(totals(again.results).inputs,
            (Counts{.passed = (1 << 23) + 1, .known = (1 << 23) - 1}));
  for (const std::uint32_t least : {0x7F800000, 0x7F800002})
    EXPECT_EQ(verdict(report_of(swept(crashing_from(least), work, policy), policy)), Verdict::fail);
}

TEST(Sweep, EveryFormSaysThatAKnownCrashLeftInputsUnchecked) {
  // Each batch fails, and has too few inputs of the entry for that to excuse the rest.
  Policy policy{.known = {{.fault = Fault::crash}}};
  for (std::uint64_t first = 0x3F800234; first < 0x3F810000; first += 4096)
    policy.known[0].inputs.push_back({first, first});
  const TargetSpec failing = tampered([](const Call& call) {
    for (std::size_t i = 0; i < call.count; ++i) {
      if (load_element(call.input, 4, i) % 4096 == 0x234) throw TargetFailure(Fault::crash, "died");
    }
  });
  const Report report = report_of(swept(failing, {kToHalf, 0x3F800000, 1 << 16}, policy), policy);
  ASSERT_EQ(verdict(report), Verdict::incomplete);
  for (const auto render :
       {report_to_text, report_to_json, report_to_html, report_to_markdown, report_to_junit}) {
    const std::string form = lowercase(render(report));
    EXPECT_THAT(form, testing::HasSubstr("a failing call left inputs unchecked"));
    EXPECT_THAT(form, testing::HasSubstr("left 32,768 inputs with no answer"));
    EXPECT_THAT(form, testing::Not(testing::HasSubstr("nothing was compared")));
  }
}

TEST(Sweep, ItsRangesOfCodesAreTheJudgesRuleForNans) {
  for (const FormatInfo& row : kStandardFormats) {
    if (row.bits > 16 || !has_nan(row.format)) continue;
    const std::uint64_t nan = reference::convert({Format::f32, row.format}, 0xFFC00000).bits;
    EXPECT_FALSE(same_results({.strict = true}, {Format::f32, row.format}, nan));
    const CodeRange range = same_results({}, {Format::f32, row.format}, nan).value();
    for (std::uint64_t got = 0; got <= code_mask(row.format); ++got) {
      ASSERT_EQ(range.least <= (got & range.mask) && (got & range.mask) <= range.most,
                same_result({}, {Format::f32, row.format}, nan, got))
          << row.name << ' ' << got;
    }
  }
}

TEST(Sweep, AWriteOutsideTheOutputNamesItsInput) {
  for (const bool before : {false, true}) {
    const TargetSpec source = on_input(0x3F801234, [=](const Call& call, std::size_t) {
      static_cast<std::uint16_t*>(call.output)[before ? -1 : std::ptrdiff_t(call.count)] = 0;
    });
    const Results results = swept(source, {kToHalf, 0x3F800000, 1 << 14});
    ASSERT_EQ(results.findings.size(), 1U);
    EXPECT_EQ(results.findings.begin()->first.fault, Fault::overrun);
    EXPECT_EQ(results.findings.begin()->second.witness.answer.input, 0x3F801234U);
  }
}

// Its long calls have wrong answers up to 3F80C000, and it crashes on one input past that.
struct WrongInLongCalls : BuiltinTarget {
  Support support(const Conversion& /*cell*/) const override { return {true}; }
  std::uint32_t long_batch() const override { return 1 << 14; }
  void convert(const Call& call) override {
    std::vector<std::uint32_t> inputs(call.count);
    for (std::size_t i = 0; i < call.count; ++i)
      inputs[i] =
          call.counts_up ? load_element(call.input, 4, 0) + i : load_element(call.input, 4, i);
    if (std::count(inputs.begin(), inputs.end(), 0x3F80F123) > 0)
      throw TargetFailure(Fault::crash, "died");
    BuiltinTarget::convert({call.cell, 0, inputs.data(), call.output, call.count});
    if (call.counts_up) store_element(call.output, 2, 10001, 0);
  }
};

TEST(Sweep, AFailedLongCallNamesItsInputAndLosesNoEarlierAnswer) {
  const TargetSpec target{.stand_in = [] { return std::make_unique<WrongInLongCalls>(); }};
  const Results results = swept(target, {kToHalf, 0x3F800000, 1 << 17});
  EXPECT_EQ(results.cells.at(kToHalf).counts(), (Counts{.passed = (1 << 17) - 3, .mismatched = 3}));
  std::map<Fault, std::uint64_t> counts;
  for (const auto& [key, finding] : results.findings) {
    counts[key.fault] += finding.count;
    EXPECT_EQ(key.fault == Fault::crash, finding.witness.answer.input == 0x3F80F123);
  }
  EXPECT_EQ(counts, (std::map<Fault, std::uint64_t>{{Fault::position, 2}, {Fault::crash, 1}}));
}

TEST(Sweep, AWrongOracleIsCaught) {
  const Piece piece = find_pieces(kToHalf, {}, 0x3F800000, 1).at(0);
  EXPECT_NO_THROW(confirm(kToHalf, {}, piece, 0x3F800000, 0x3C00));
  EXPECT_THROW(confirm(kToHalf, {}, piece, 0x3F800000, 0x3C01), std::logic_error);
  EXPECT_THROW(confirm(kToHalf, {}, piece, 0x3F800001, 0x3C00), std::logic_error);
}

// Under the sanitizers, 2^32 conversions take minutes.
#ifdef NDEBUG
TEST(Sweep, OneWrongValueAmongAllIsFoundAndBillionsAreCountedExactly) {
  // Positive inputs are right but for one; every negative one that is not NaN gives +1.
  const TargetSpec source = tampered([](const Call& call) {
    const auto* input = static_cast<const std::uint32_t*>(call.input);
    auto* output = static_cast<std::uint16_t*>(call.output);
    const bool consecutive = call.count == 4096 && input[4095] == input[0] + 4095;
    if (consecutive && input[0] >= 0x80000000 && input[0] < 0xFF800000)
      return (void)std::fill_n(output, 4096, 0x3C00);
    if (consecutive && input[0] < 0x80000000 && input[0] != 0x42F6E000) return;
    for (std::size_t i = 0; i < call.count; ++i) {
      if (input[i] == 0x42F6E979 || (input[i] >= 0x80000000 && input[i] <= 0xFF800000))
        output[i] = 0x3C00;
    }
  });
  const Report report =
      run_campaign({{kToHalf}, Level::exhaustive, 1, {.ignore_flags = true}}, source, {2});
  const CellResult& result = report.results.cells.at(kToHalf);
  EXPECT_EQ(coverage(kToHalf, result), Coverage::exhaustive);
  EXPECT_EQ(result.counts(), (Counts{.passed = 0x807FFFFE, .mismatched = 0x7F800002}));
  const Finding& rounded =
      report.results.findings.at({.cell = kToHalf, .case_class = CaseClass::rounded});
  EXPECT_EQ(rounded.intervals.front(), (Interval{0x42F6E979, 0x42F6E979}));
  EXPECT_EQ(rounded.intervals.size(), 64U);
  EXPECT_TRUE(rounded.intervals_cut);
  const Finding& overflow =
      report.results.findings.at({.cell = kToHalf, .case_class = CaseClass::overflow});
  EXPECT_THAT(overflow.intervals, testing::ElementsAre(Interval{0xC77FF000, 0xFF7FFFFF}));
}
#endif

}  // namespace
}  // namespace castcheck
