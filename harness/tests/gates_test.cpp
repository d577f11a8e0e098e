// Known deviations, `diff` and --resume must each stop a fault that is not yesterday's.
#include <gmock/gmock.h>

#include <thread>

#include "harness/campaign/campaign.h"
#include "harness/findings/describe.h"
#include "harness/judge/known.h"
#include "harness/judge/known_file.h"
#include "harness/targets/patience.h"
#include "harness/tests/support.h"
#include "harness/tests/tampered.h"
#include "reports/deviations.h"
#include "reports/diff.h"
#include "reports/junit.h"
#include "reports/merge.h"
#include "reports/text.h"

namespace castcheck {
namespace {

using testing::HasSubstr;
using testing::Not;

constexpr Conversion kToByte{Format::f16, Format::e5m2};

// Changes the result or the flags of an input.
using Edit = std::function<void(std::uint64_t input, std::uint8_t& result, Flags& flags)>;

TargetSpec edited(const Edit& edit) {
  struct Edited : BuiltinTarget {
    Edit change;
    std::vector<std::string> variants() const override { return {}; }
    Support support(const Conversion& /*cell*/) const override { return {true, true}; }
    bool shares_our_memory() const override { return false; }
    void convert(const Call& call) override {
      BuiltinTarget::convert(call);
      Flags unused = 0;
      for (std::size_t i = 0; i < call.count; ++i) {
        change(load_element(call.input, 2, i), static_cast<std::uint8_t*>(call.output)[i],
               call.flags != nullptr ? call.flags[i] : unused);
      }
    }
  };
  return {.kind = TargetSpec::Kind::process,
          .argument = "mine",
          .stand_in =
              [edit] {
                auto target = std::make_unique<Edited>();
                target->change = edit;
                return target;
              },
          .call_budget = 1e6};
}

// One step up, for the inputs between 1 and 2 that `hits`.
TargetSpec stepping(const std::function<bool(std::uint64_t)>& hits) {
  return edited([=](std::uint64_t input, std::uint8_t& result, Flags& /*flags*/) {
    if (input >> 10 == 15 && input % 128 != 0 && hits(input)) ++result;
  });
}

const TargetSpec kMended = stepping([](std::uint64_t /*input*/) { return false; });
const TargetSpec kOneInThree = stepping([](std::uint64_t input) { return input % 3 == 0; });

Report checked(const TargetSpec& target, const std::string& known = "version = 1",
               Plan plan = {{kToByte}}) {
  plan.policy.known = parse_deviations(known);
  return run_campaign(plan, target, {1});
}

std::string recorded(const Report& report) { return deviations_to_toml(deviations_for(report)); }

std::string compared(const Report& before, const Report& after) {
  return diff_to_text(diff_reports(report_from_json(report_to_json(before)),
                                   report_from_json(report_to_json(after))),
                      true);
}

struct Drift {
  const char* name;
  TargetSpec yesterday;
  TargetSpec today;
};

void PrintTo(const Drift& drift, std::ostream* out) { *out << drift.name; }

TargetSpec giving(std::uint64_t least, std::uint64_t most, std::uint8_t code, Flags toggled = 0) {
  return edited([=](std::uint64_t input, std::uint8_t& result, Flags& flags) {
    if (input < least || input > most) return;
    result = code;
    flags ^= toggled;
  });
}

TargetSpec lacking_inexact(std::uint64_t least, std::uint64_t most) {
  return edited([=](std::uint64_t input, std::uint8_t& /*result*/, Flags& flags) {
    if (least <= input && input <= most) flags &= ~kInexact;
  });
}

TargetSpec chopping(Flags toggled_at_one_input) {
  return edited([=](std::uint64_t input, std::uint8_t& result, Flags& flags) {
    const reference::Result chopped =
        reference::convert({Format::f16, Format::e5m2, Round::trunc}, input);
    result = chopped.bits;
    flags = chopped.flags ^ (input == 0x3CFF ? toggled_at_one_input : 0);
  });
}

class Drifts : public testing::TestWithParam<Drift> {};

TEST_P(Drifts, PassNeitherTheRecordedDeviationsNorDiff) {
  const Report first = checked(GetParam().yesterday);
  ASSERT_EQ(exit_status(first), 1);
  const std::string known = recorded(first);
  const Report same = checked(GetParam().yesterday, known);
  EXPECT_EQ(exit_status(same), 0) << report_to_text(same);
  EXPECT_EQ(recorded(same), known);

  const Report drifted = checked(GetParam().today, known);
  EXPECT_EQ(exit_status(drifted), 1) << known;
  EXPECT_THAT(compared(first, checked(GetParam().today)), HasSubstr("\nREGRESSION"));
  EXPECT_THAT(compared(same, drifted), HasSubstr("\nREGRESSION"));
  EXPECT_EQ(exit_status(checked(GetParam().today, recorded(drifted))), 0) << recorded(drifted);
}

INSTANTIATE_TEST_SUITE_P(
    Gate, Drifts,
    testing::Values(Drift{"one_step_becomes_infinity", giving(0x3C01, 0x3C03, 0x3D),
                          giving(0x3C01, 0x3C03, 0xFC)},
                    Drift{"many_nans_give_another_number", giving(0x7C01, 0x7FFF, 0x7B),
                          giving(0x7C01, 0x7FFF, 0x3C)},
                    Drift{"a_missing_flag_spreads", lacking_inexact(0x3C01, 0x3C01),
                          lacking_inexact(0x3C01, 0x5000)},
                    Drift{"flags_go_wrong_too", giving(0x3C01, 0x3C01, 0x3D),
                          giving(0x3C01, 0x3C01, 0x3D, kInvalid)},
                    Drift{"flags_go_wrong_under_a_cause", chopping(0), chopping(kInvalid)},
                    Drift{"it_moves", kOneInThree,
                          stepping([](std::uint64_t input) { return input % 3 == 1; })},
                    Drift{"it_moves_and_shrinks", kOneInThree,
                          stepping([](std::uint64_t input) { return input % 6 == 1; })}),
    [](const auto& test) { return test.param.name; });

using Misdeed = std::function<void(const Call&)>;

Misdeed failing_if(const std::function<bool(const Call&)>& applies,
                   const char* words = "killed by signal 6") {
  return [=](const Call& call) {
    if (applies(call)) throw TargetFailure(Fault::crash, words);
  };
}

bool has_subnormal(const Call& call) {
  const auto* const halves = static_cast<const std::uint16_t*>(call.input);
  return std::any_of(halves, halves + call.count,
                     [](std::uint16_t half) { return half > 0 && half < 0x200; });
}

TargetSpec doing(const std::vector<Misdeed>& misdeeds) {
  return tampered([=](const Call& call) {
    for (const Misdeed& misdeed : misdeeds) misdeed(call);
  });
}

TEST(Gate, AKnownFailureHidesNeitherItsSpreadNorAnotherFault) {
  const auto tail_of = [](std::size_t tail) {
    return failing_if([=](const Call& call) { return call.count % 8 == tail; });
  };
  const Misdeed long_calls_wrong = [](const Call& call) {
    if (call.count == 70001 && call.flags == nullptr) store_element(call.output, 1, 70000, 0x3D);
  };
  const Misdeed other_tiny_wrong = [](const Call& call) {
    for (std::size_t i = 0; i < call.count; ++i) {
      if (load_element(call.input, 2, i) == 0x0300) store_element(call.output, 1, i, 0x3C);
    }
  };
  for (const auto& [yesterday, today] : std::vector<std::pair<TargetSpec, TargetSpec>>{
           {doing({tail_of(3)}), doing({tail_of(3), tail_of(5)})},
           {doing({tail_of(3)}), doing({tail_of(3), long_calls_wrong})},
           {doing({failing_if(has_subnormal)}),
            doing({failing_if(has_subnormal), other_tiny_wrong})},
           {doing({failing_if(has_subnormal)}),
            doing({failing_if(has_subnormal, "killed by signal 11")})}}) {
    const Report first = checked(yesterday);
    const Report same = checked(yesterday, recorded(first));
    EXPECT_EQ(exit_status(same), 0) << report_to_text(same);
    EXPECT_THAT(compared(same, same), Not(HasSubstr("nothing changed")));
    const Report drifted = checked(today, recorded(first));
    EXPECT_EQ(exit_status(drifted), 1) << recorded(first);
    EXPECT_THAT(compared(first, checked(today)), HasSubstr("\nREGRESSION"));
  }
}

TEST(Gate, APartialMendIsNoRegressionButTheFileIsOutOfDate) {
  const Report first = checked(kOneInThree);
  const TargetSpec better = stepping([](std::uint64_t input) { return input % 6 == 0; });
  EXPECT_THAT(compared(first, checked(better)), HasSubstr("NO REGRESSION: 1 changed"));
  EXPECT_THAT(report_to_text(checked(better, recorded(first))),
              HasSubstr("and today's are not the same"));
  const Report mended = checked(kMended, recorded(first));
  EXPECT_THAT(report_to_text(mended), HasSubstr("no longer matches; remove it"));
  EXPECT_TRUE(deviations_for(mended).empty());
}

TEST(Gate, EntriesThatSayTheSameAreMergedAndEachCellMustStillMatch) {
  const Plan plan{select_cells({{Format::f16}, {Format::e5m2}, {Round::rint}}), Level::quick};
  const Report first = checked(giving(0x3C00, 0x3C00, 0x3D), "version = 1", plan);
  ASSERT_EQ(first.results.findings.size(), 4U);
  const std::vector<Deviation> known = deviations_for(first);
  ASSERT_EQ(known.size(), 1U);
  EXPECT_EQ(known[0].digests.size(), 4U);

  const TargetSpec partly = tampered([](const Call& call) {
    for (std::size_t i = 0; i < call.count && call.cell.saturate; ++i) {
      if (load_element(call.input, 2, i) == 0x3C00) store_element(call.output, 1, i, 0x3D);
    }
  });
  const Report report = checked(partly, recorded(first), plan);
  EXPECT_THAT(report_to_text(report), HasSubstr("no longer matches in 2 recorded findings"));
  EXPECT_EQ(deviations_for(report).at(0).cells.saturate, std::vector{true});
}

TEST(Gate, AtAnotherLevelOrPolicyItSaysSoInPlaceOfStale) {
  const std::string known = recorded(checked(kOneInThree));
  const Report quick = checked(kOneInThree, known, {{kToByte}, Level::quick});
  EXPECT_EQ(exit_status(quick), 1);
  EXPECT_THAT(report_to_text(quick),
              HasSubstr("holds for every input; it cannot hold for level quick, seed 1"));
  EXPECT_TRUE(stale_deviations(quick).empty());
  // Every code is tried under any seed.
  EXPECT_EQ(exit_status(checked(kOneInThree, known, {{kToByte}, Level::standard, 2})), 0);

  const TargetSpec other_nan = giving(0x7E00, 0x7E00, 0x7F);
  const std::string strict = recorded(
      checked(other_nan, "version = 1", {{kToByte}, Level::standard, 1, {.strict = true}}));
  EXPECT_THAT(strict, HasSubstr("policy = \"strict\""));
  const Report lenient = checked(other_nan, strict);
  EXPECT_EQ(exit_status(lenient), 0);
  EXPECT_THAT(report_to_text(lenient),
              HasSubstr("0 stale, 0 not exercised, 1 from another level, seed or policy"));
}

TEST(Gate, ShardsHoldWhatOnlyTheMergeCanMatch) {
  Plan plan{{kToByte}};
  const TargetSpec spread = edited([](std::uint64_t input, std::uint8_t& result, Flags& /*flags*/) {
    if (input % 251 == 7) result ^= 0x81;
  });
  plan.policy.known = deviations_for(checked(spread));
  for (const auto& [target, status] : {std::pair(spread, 0), {kOneInThree, 1}}) {
    ShardMerger merger;
    for (const std::uint64_t index : {0, 1}) {
      const Report shard = run_campaign(plan, target, {.shard = Shard{index, 2}});
      EXPECT_EQ(exit_status(shard), 0);
      merger.add("shard", report_from_json(report_to_json(shard)));
    }
    Report merged = merger.finish();
    describe_findings(merged);
    EXPECT_EQ(exit_status(merged), status);
    EXPECT_EQ(totals(merged.results).inputs.total(), 65536U);
  }
}

TEST(Gate, AMergeKeepsEachShardsCaveats) {
  ShardMerger merger;
  for (const std::uint64_t index : {0, 1}) {
    Report shard = run_campaign({{kToByte}, Level::quick}, kMended, {.shard = Shard{index, 2}});
    shard.target.variants = {"portable"};
    if (index == 1) {
      shard.target.variants.emplace_back("avx2");
      shard.resumed = {2, 1};
      shard.results.cells.at(kToByte).flags_checked = false;
    }
    merger.add("shard", report_from_json(report_to_json(shard)));
  }
  const std::string text = report_to_text(merger.finish());
  for (const char* caveat : {"2 work units came from a journal", "1 further instruction set",
                             "Flags were not checked in 1 cell"})
    EXPECT_THAT(text, HasSubstr(caveat));
}

TEST(Gate, AWideEntryIsWarnedOfAndMustSaySoInTheSecondVersion) {
  const Report report = checked(kMended, "version = 1", {{kToByte}, Level::quick});
  const std::string entry = "[[deviation]]\nreason = 'r'\nfrom = 'f16'\nto = 'e5m2'\n";
  for (const auto& [scope, why] : std::vector<std::pair<std::string, std::string>>{
           {"class = 'nan'", "any wrong answer"},
           {"inputs = '3C01'", "any wrong answer"},
           {"cause = 'lost-carry'", "more inputs"},
           {"fault = 'crash'\nclass = 'nan'", "anywhere"}}) {
    const std::vector<Deviation> old = parse_deviations("version = 1\n" + entry + scope);
    EXPECT_THAT(why_wide(old.at(0), report), HasSubstr(why));
    EXPECT_THAT([text = "version = 2\n" + entry + scope] { parse_deviations(text); },
                testing::ThrowsMessage<std::runtime_error>(HasSubstr("wide = true")));
    EXPECT_EQ(
        deviations_to_toml(parse_deviations("version = 2\n" + entry + scope + "\nwide = true")),
        deviations_to_toml(old));
  }
  const std::string cause = entry + "cause = 'round:trunc'";
  EXPECT_THAT(why_wide(parse_deviations("version = 1\n" + cause).at(0), report),
              HasSubstr("any flags"));
  EXPECT_EQ(why_wide(parse_deviations("version = 2\n" + cause).at(0), report), "");
}

TEST(Gate, TwoWrongAnswersOfAnUnsortedDumpCoverNoOthers) {
  const test::Scratch scratch;
  scratch.write("old.txt", "3F800001 3C01\n47000001 7801\n40000001 4000\n");
  scratch.write("new.txt", "3F800001 3C01\n47000001 7801\n40000001 4001\n");
  const std::string verify = "castcheck verify --from f32 --to f16 ";
  EXPECT_THAT(scratch.sh(verify + "old.txt --write-known k.toml").out,
              HasSubstr("inputs    3F800001, 47000001\n"));
  EXPECT_EQ(scratch.sh(verify + "old.txt --known k.toml").status, 0);
  const test::Outcome worse = scratch.sh(verify + "new.txt --known k.toml");
  EXPECT_EQ(worse.status, 1);
  EXPECT_THAT(worse.out, HasSubstr("input     40000001"));
}

TEST(Diff, SeesOtherOpenAnswersAndClaimsNothingOfOtherInputs) {
  const Plan open{{{Format::f16, Format::i8}}, Level::quick};
  EXPECT_THAT(compared(checked(giving(0x7C00, 0x7C00, 1), "version = 1", open),
                       checked(giving(0x7C00, 0x7C00, 2), "version = 1", open)),
              HasSubstr("infinity: other open answers or NaN codes"));

  const auto on = [](const Codes& inputs) {
    return checked(kOneInThree, "version = 1", {.cells = {kToByte}, .inputs = inputs});
  };
  const std::string text = compared(on({0x3C03}), on({0x3C04}));
  EXPECT_THAT(text, HasSubstr("not rerun"));
  EXPECT_THAT(text, Not(HasSubstr("fixed")));
  EXPECT_THAT(compared(on({0x3C04}), on({0x3C05})), Not(HasSubstr("nothing changed")));
  EXPECT_THAT(compared(on({0x3C04}), on({0x3C04})), HasSubstr("nothing changed"));
}

TEST(Open, AnswersThatDifferByPositionAreNoted) {
  const TargetSpec tail_differs = tampered([](const Call& call) {
    for (std::size_t i = 0; i < call.count / 8 * 8; ++i) {
      if (load_element(call.input, 2, i) == 0x7C00) store_element(call.output, 1, i, 0x80);
    }
  });
  const Report report =
      checked(tail_differs, "version = 1", {{{Format::f16, Format::i8}}, Level::quick});
  EXPECT_EQ(exit_status(report), 0);
  EXPECT_THAT(report_to_text(report),
              HasSubstr("The answer to 1 open input depends on the position"));
  EXPECT_THAT(report_to_junit(report), Not(HasSubstr("name=\"f16 -&gt; i8\" time=\"0.000000\"")));
}

TEST(Resume, RefusesAJournalWhoseAnswersHaveChangedAndSaysWhenItUsedOne) {
  const test::Scratch scratch;
  scratch.write("kernel.py", "SHIFT = 8\n");
  scratch.write("mine.py",
                "import castcheck, kernel\n"
                "@castcheck.target('e5m2', 'f16', takes='codes')\n"
                "def widen(x):\n"
                "    return x.astype('u2') << kernel.SHIFT\n"
                "castcheck.serve()\n");
  const std::string run =
      "castcheck run --level quick --exec '" CASTCHECK_PYTHON " -B mine.py' --out r --resume";
  EXPECT_THAT(scratch.sh(run).out, Not(HasSubstr("journal")));
  const test::Outcome resumed = scratch.sh(run);
  EXPECT_EQ(resumed.status, 0);
  EXPECT_THAT(resumed.out, HasSubstr("1 work unit came from a journal; 1 of them ran again"));

  const std::string journal = scratch.read("r/journal.jsonl");
  scratch.write("kernel.py", "SHIFT = 7\n");
  const test::Outcome refused = scratch.sh(run);
  EXPECT_EQ(refused.status, 2);
  EXPECT_THAT(refused.err, HasSubstr("no longer those of the journal"));
  EXPECT_EQ(scratch.read("r/journal.jsonl"), journal);
  EXPECT_EQ(scratch.sh("castcheck report r").status, 2);
}

TEST(Patience, AFirstCallAndALongOneGetMoreTime) {
  Patience patience;
  const auto allowed = [&](const Conversion& cell, std::size_t count) {
    return patience.begin({.cell = cell, .count = count}).seconds(0.1);
  };
  EXPECT_DOUBLE_EQ(allowed(kToHalf, 1), 5);
  EXPECT_DOUBLE_EQ(allowed(kToHalf, 4096), 0.1);
  EXPECT_DOUBLE_EQ(allowed(kToByte, 1), 1);
  EXPECT_DOUBLE_EQ(allowed(kToHalf, 8192), 0.2);

  allowed(kToHalf, 1024);
  std::this_thread::sleep_for(std::chrono::milliseconds(10));
  patience.finish();
  EXPECT_GE(allowed(kToHalf, 1 << 20), 8 * 10.24);
}

}  // namespace
}  // namespace castcheck
