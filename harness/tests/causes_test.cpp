// Planted faults must each get one entry, with the true cause and their own count.
#include <gmock/gmock.h>

#include <bit>
#include <chrono>
#include <cmath>

#include "harness/campaign/campaign.h"
#include "harness/cases/inputs.h"
#include "harness/findings/describe.h"
#include "harness/judge/causes/call_causes.h"
#include "harness/judge/known_file.h"
#include "harness/tests/tampered.h"
#include "model/hash.h"
#include "reports/deviations.h"
#include "reports/markdown.h"
#include "reports/merge.h"
#include "reports/text.h"

namespace castcheck {
namespace {

using testing::HasSubstr;
using Code = std::uint64_t;

// One element of a call, with the right answer.
struct Element {
  Conversion cell;
  Code input;
  Code right;
  std::size_t index;
  std::size_t count;

  Code by(const Conversion& other, Code code) const {
    Code result = 0;
    convert(other, &code, &result, 1);
    return result;
  }
  Code by(Round mode) const { return by({cell.from, cell.to, mode, cell.saturate}, input); }
  double value() const {
    return std::bit_cast<double>(cell.from == Format::f64 ? input
                                                          : by({cell.from, Format::f64}, input));
  }
  double size() const { return std::abs(value()); }
  Code of(double value) const { return by({Format::f64, cell.to}, std::bit_cast<Code>(value)); }
  bool in_tail() const { return index >= count / 8 * 8; }
};

using ElementFault = std::function<Code(const Element&)>;

// As a process, so that it is spared the longest calls.
TargetSpec planted(const ElementFault& fault) {
  TargetSpec spec = tampered([=](const Call& call) {
    const std::size_t size = element_size(call.cell.to);
    for (std::size_t i = 0; i < call.count; ++i) {
      const Element element{call.cell, load_element(call.input, element_size(call.cell.from), i),
                            load_element(call.output, size, i), i, call.count};
      store_element(call.output, size, i, fault(element));
    }
  });
  spec.kind = TargetSpec::Kind::process;
  return spec;
}

Plan plan_for(std::vector<Conversion> cells) {
  std::sort(cells.begin(), cells.end());
  return {std::move(cells), Level::quick, 1, {.ignore_flags = true}};
}

Code flushed(Code half) { return (half & 0x7C00) == 0 ? half & 0x8000 : half; }
Code scrambled(Code half) { return (half & 0xFC00) | ((half * 37 + 11) & 0x3FF); }

struct Story {
  const char* name;
  std::vector<Conversion> cells;
  ElementFault fault;
  std::vector<std::string> causes;  // a part of each entry's title
};

void PrintTo(const Story& story, std::ostream* out) { *out << story.name; }

std::vector<Story> stories() {
  using enum Format;
  using E = const Element&;
  const std::vector<Conversion> half = {kToHalf};
  const std::vector<Conversion> halves = {kToHalf, {bf16, f16}, {i32, f16}};
  const auto through_float = [](E e) { return e.by({f32, f16}, e.by({f64, f32}, e.input)); };
  return {
      {"TiesAwayInSubnormals",
       halves,
       [](E e) { return e.size() < 0x1p-14 ? e.by(Round::round) : e.right; },
       {"rounds by round, only for inputs in the target's subnormal range"}},
      {"OneSign",
       halves,
       [](E e) { return e.value() < 0 ? e.by(Round::round) : e.right; },
       {"rounds by round, only for negative inputs"}},
      {"OneInterval",
       {kToHalf, {i32, f16}},
       [](E e) { return e.size() >= 4096 && e.size() < 16384 ? e.by(Round::trunc) : e.right; },
       {"rounds by trunc, only for inputs of magnitude at least 2^12 and below 2^14"}},
      {"Tail",
       half,
       [](E e) { return e.in_tail() ? flushed(e.right) : e.right; },
       {"flushes subnormal results to zero, only for inputs in the tail"}},
      {"Body",
       {{i32, i16}},
       [](E e) {
         return e.in_tail() ? e.right : e.by({i32, i16, Round::rint, true}, e.input);
       },
       {"saturates, only for inputs in the vector body"}},
      {"TwiceAndFlushed",
       {{f64, f16}},
       [=](E e) { return flushed(through_float(e)); },
       {"rounds twice, through f32", "flushes subnormal results"}},
      {"TwiceAndTruncated",
       {{f64, f16}},
       [](E e) {
         return e.by({f32, f16, Round::trunc}, e.by({f64, f32}, e.input));
       },
       {"rounds twice, through f32", "rounds by trunc"}},
      {"TwiceAndSubnormalsUp",
       {{f64, e8m0}, {f32, e8m0}},
       [](E e) {
         const Code single = e.cell.from == f32 ? e.input : e.by({f64, f32}, e.input);
         return e.by({f32, e8m0, single >> 23 == 0 ? Round::ceil : Round::rint}, single);
       },
       {"rounds twice, through f32", "gives 01"}},
      {"ClampWithAnotherTail",
       {{f32, i8, Round::rint, true, Profile::ascend}},
       [](E e) {
         const bool signals = (e.input & 0x400000) == 0;
         return !std::isnan(e.size()) ? e.right : e.in_tail() && signals ? 0x80 : 0x7F;
       },
       {"turns NaN into the upper limit"}},
      {"TwoSettings",
       half,
       [](E e) {
         return e.by({f32, f16, Round::round, true}, e.input);
       },
       {"rounds by round", "saturates"}},
      {"OneAnswerAmongMany",
       half,
       [](E e) { return e.input == 0x477FF000 ? 0x1234 : e.by(Round::trunc); },
       {"rounds by trunc", "for all positive inputs of magnitude 65520"}},
      {"RoundedThenCut",
       half,
       [](E e) {
         int exponent = 0;
         const double rounded = std::nearbyint(std::frexp(e.value(), &exponent) * 2048);
         const double cut = std::trunc(std::ldexp(rounded, exponent + 13)) * 0x1p-24;
         return e.size() < 0x1p-14 ? e.of(cut) : e.right;
       },
       {"and then cuts to the subnormal grid"}},
      {"StickyBit",
       half,
       [](E e) { return std::isnan(e.size()) ? e.right : e.by(e.cell, e.input >> 9 << 9); },
       {"ignores the low 9 bits"}},
      {"Halved",
       {{u64, f64}},
       [](E e) { return e.input >> 63 == 0 ? e.right : e.by(e.cell, e.input & ~Code{1}); },
       {"halves an input whose top bit is set"}},
      {"GapInTheStickyMask",
       half,
       [](E e) { return std::isnan(e.size()) ? e.right : e.by(e.cell, e.input & ~Code{32}); },
       {"ignores bit 5 of the input"}},
      {"TiesByTheWrongBit",
       halves,
       [](E e) {
         const Code away = e.by(Round::round);
         const Code before = e.of(std::nextafter(e.value(), 0));
         return away == before || e.size() == 0 ? e.right : (before & 2) != 0 ? away : before;
       },
       {"breaks ties by bit 1"}},
      {"TiesTowardZero",
       halves,
       [](E e) { return std::isnormal(e.size()) ? e.of(std::nextafter(e.value(), 0)) : e.right; },
       {"sends ties toward zero"}},
      {"MagicNumber",
       {{f32, i32}, {f32, f32}},
       [](E e) {
         const float sum = static_cast<float>(e.value()) + 0x1.8p23F;
         return std::isfinite(sum) ? e.of(sum - 0x1.8p23F) : e.right;
       },
       {"rounds by adding 1.5 * 2^23"}},
      {"SignedThenCorrected",
       {{u32, f32}, {u64, f64}},
       [](E e) {
         const int bits = info(e.cell.from).bits;
         const Code as_signed = e.by({bits == 32 ? i32 : i64, e.cell.to}, e.input);
         const double value = Element{{e.cell.to, f64}, as_signed}.value();
         return value < 0 ? e.of(value + std::ldexp(1, bits)) : e.right;
       },
       {"converts its input as signed"}},
      {"InHalves",
       {{i64, f32}},
       [](E e) {
         const auto high = static_cast<float>(static_cast<std::int32_t>(e.input >> 32));
         return e.of(high * 0x1p32F + static_cast<float>(e.input & 0xFFFFFFFF));
       },
       {"the two halves"}},
      {"FieldsMoved",
       half,
       [](E e) { return (e.input >> 16 & 0x8000) | (((e.input >> 13) - 0x1C000) & 0x7FFF); },
       {"rounds by trunc", "bias for all inputs with no test"}},
      {"OverlongShift",
       {{f32, f16, Round::trunc}},
       [](E e) {
         const Code exponent = e.input >> 23 & 0xFF;
         if (exponent == 0 || exponent > 112) return e.right;
         const Code shifted = ((e.input & 0x7FFFFF) | 0x800000) >> ((126 - exponent) % 32);
         return ((e.input >> 16 & 0x8000) | shifted) & 0xFFFF;
       },
       {"taken modulo 32"}},
      {"DecodedAsNormal",
       {{e4m3fn, f16}},
       [](E e) { return (e.input & 0x80) << 8 | (((e.input & 0x7F) << 7) + 0x2000); },
       {"decodes every code as a normal number"}},
      {"OnlyNanGivesTheLeast",
       {{f32, i32, Round::rint, true, Profile::ascend}},
       [](E e) { return std::isnan(e.size()) ? 0x80000000 : e.right; },
       {"turns NaN into the lower limit"}},
      {"Threshold",
       {{bf16, boolean}, {f32, boolean}},
       [](E e) { return e.size() < 0x1p-23 ? 0 : e.right; },
       {"gives 00 (0) for all inputs of magnitude above 0.0 and below 2^-23"}},
      {"TwoStretches",
       half,
       [](E e) { return e.input >> 23 == 128 || e.input >> 23 == 136 ? 0 : e.right; },
       {"at least 2.0 and below 4.0", "at least 512.0 and below 1024.0"}},
      {"TopBits", {{f32, bf16}}, [](E e) { return e.input >> 16; }, {"rounds by trunc"}},
      {"OnlyPositivesAreTrue",
       {{f16, boolean}, {f32, boolean}, {i32, boolean}},
       [](E e) { return e.value() > 0 ? 1 : 0; },
       {"as zero"}},
      {"TailUnwritten",
       half,
       [](E e) { return e.in_tail() ? ~e.right : e.right; },
       {"leaves the output unwritten, only for inputs in the tail"}},
      {"Scaled",
       {kToHalf, {f64, f16}},
       [](E e) { return e.of(e.value() * 0.98); },
       {"scales its inputs by 0.98"}},
      {"StuckBit", halves, [](E e) { return e.right | 8; }, {"has bit 3 of the result stuck at 1"}},
      {"FlippedOnAPattern",
       {kToHalf, {i16, f16}, {i32, f16}},
       [](E e) { return (e.right & 7) == 5 ? e.right ^ 1 : e.right; },
       {"flips bit 0 of the result for all results that end in binary 101"}},
      {"OneUnknownBug",
       halves,
       [](E e) { return (e.right & 0x7C00) == 0x6400 ? scrambled(e.right) : e.right; },
       {"cause unknown"}},
      {"TwoUnknownBugs",
       half,
       [](E e) {
         const Code exponent = e.right & 0x7C00;
         return exponent == 0x6400 || exponent == 0x1000 ? scrambled(e.right) : e.right;
       },
       {"cause unknown", "cause unknown"}},
      {"Random",
       half,
       [random = Random{1}](E e) mutable { return e.right ^ (random.below(4) == 0 ? 2 : 0); },
       {"the answers vary from call to call"}},
      {"KnownAndUnknown",
       half,
       [](E e) { return (e.right & 0x7C00) == 0x6400 ? scrambled(e.right) : e.by(Round::round); },
       {"rounds by round", "cause unknown"}},
      {"RarelyRandom",
       half,
       [random = Random{1}](E e) mutable { return e.right ^ (random.below(200) == 0 ? 1 : 0); },
       {"the answers vary from call to call"}},
      {"Noise", half, [](E e) { return mix(e.input >> 20) & 0x7BFF; }, {"cause unknown"}},
  };
}

// Under the sanitizers each takes seconds, so there a spread does.
std::vector<Story> stories_of_this_build() {
  std::vector<Story> all = stories();
#ifndef NDEBUG
  constexpr std::size_t kStride = 5;
  std::erase_if(
      all, [i = std::size_t{0}](const Story& /*story*/) mutable { return ++i % kStride != 0; });
#endif
  return all;
}

class Planted : public testing::TestWithParam<Story> {};

TEST_P(Planted, GetsOneEntryForEachBug) {
  const Story& story = GetParam();
  const Report report = run_campaign(plan_for(story.cells), planted(story.fault), {2});
  std::vector<std::string> titles;
  std::uint64_t counted = 0;
  for (const FindingGroup& group : group_findings(report.results)) {
    titles.push_back(title_of(report.results, group));
    std::string number = headline(report.results, group);
    std::erase(number, ',');
    counted += std::stoull(number.substr(number.find_first_of("0123456789")));
  }
  std::vector<testing::Matcher<std::string>> causes;
  for (const std::string& cause : story.causes) causes.push_back(HasSubstr(cause));
  EXPECT_THAT(titles, testing::UnorderedElementsAreArray(causes)) << report_to_text(report);
  EXPECT_EQ(counted, totals(report.results).inputs.mismatched);
}

INSTANTIATE_TEST_SUITE_P(Causes, Planted, testing::ValuesIn(stories_of_this_build()),
                         [](const auto& test) { return std::string(test.param.name); });

Code away_and_flushed(const Element& e) { return flushed(e.by(Round::round)); }

TEST(Causes, ASplitFindingKeepsItsCountsAndWitnessesThroughShardsAndFiles) {
  const auto away_or_zero = [](const Element& e) {
    return e.input >> 23 == 130 ? 0 : e.by(Round::round);
  };
  std::uint64_t zeros = 0;
  for (const Code input : level_inputs(Format::f32, Format::f16, Level::quick, 1))
    zeros += input >> 23 == 130 ? 1 : 0;
  const Plan plan = plan_for({kToHalf});
  ShardMerger merger;
  for (const std::uint64_t index : {1, 0}) {
    const Report shard = run_campaign(plan, planted(away_or_zero), {.shard = Shard{index, 2}});
    merger.add("shard", report_from_json(report_to_json(shard)));
  }
  Report merged = merger.finish();
  describe_findings(merged);
  for (const Report& report : {run_campaign(plan, planted(away_or_zero), {2}), merged}) {
    const Finding& ties =
        report.results.findings.at({.cell = kToHalf, .case_class = CaseClass::tie});
    ASSERT_EQ(ties.parts.size(), 2U);
    EXPECT_EQ(ties.parts[0].count + ties.parts[1].count, ties.count);
    for (const Finding& part : ties.parts) {
      EXPECT_EQ(part.witness.answer.got == 0, part.cause.id == "constant:0.0");
      EXPECT_EQ(name(part.witness.replayed), "confirmed");
    }
    const std::string text = report_to_text(report_from_json(report_to_json(report)));
    EXPECT_THAT(text, HasSubstr(with_commas(zeros) + " of 16,000 inputs wrong"));
    EXPECT_THAT(text, HasSubstr("(explains all " + with_commas(zeros) + " wrong"));
  }
}

TEST(Causes, WhatIsRecordedOfSeveralFaultsPasses) {
  const auto two_settings = [](const Element& e) {
    return e.by({Format::f32, Format::f16, Round::ceil, true}, e.input);
  };
  Plan plan = plan_for({kToHalf});
  for (const auto& [fault, seed] :
       {std::pair<ElementFault, int>(away_and_flushed, 1), {two_settings, 2}}) {
    plan.policy.known.clear();
    plan.seed = 1;
    const Report first = run_campaign(plan, planted(fault), {2});
    plan.policy.known = parse_deviations(deviations_to_toml(deviations_for(first)));
    plan.seed = seed;
    EXPECT_EQ(exit_status(run_campaign(plan, planted(fault), {2})), 0);
  }
}

// Zero pads many calls, so a call that is wrong for it at random is soon wrong again.
TEST(Causes, WhereAnswersAreRandomAReplayProvesNothingOfTheCall) {
  Results results;
  results.findings[{.cell = kToHalf}].cause = unrepeatable_cause();
  const auto learnt = [&](const Conversion& cell, bool examined, std::size_t earlier_calls) {
    Witness witness;
    witness.replayed = Replayed::confirmed;
    witness.earlier.resize(earlier_calls);
    Cause cause = varying_cause({});
    cause.examined = examined;
    ReplayReader(results).learn({.cell = cell, .fault = Fault::position}, witness, cause);
    return cause.id;
  };
  constexpr Conversion kOther{Format::f64, Format::f16};
  EXPECT_EQ(learnt(kToHalf, true, 0), "varies");
  EXPECT_EQ(learnt(kToHalf, true, 1), "unrepeatable");
  EXPECT_EQ(learnt(kOther, true, 0), "position");
  EXPECT_EQ(learnt(kOther, true, 1), "earlier-calls");
  EXPECT_EQ(learnt(kOther, false, 0), "varies");
}

TEST(Causes, ALongCallThatAlwaysFailsAtRandomPlacesIsNoFaultOfPosition) {
  // Too long a call for the questions of the diagnosis, so only the replays can tell.
  const auto causes_with = [](const std::function<std::size_t()>& place) {
    const TargetSpec target = tampered([=](const Call& call) {
      if (call.count < 10'000) return;
      for (std::size_t i = 0; i < call.count; i += 1 + place() % 16) {
        store_element(call.output, 2, i, load_element(call.output, 2, i) ^ 1);
      }
    });
    std::set<std::string> ids;
    const Report report = run_campaign(plan_for({{Format::i4, Format::f16}}), target, {2});
    for (const auto& entry : report.results.findings) ids.insert(entry.second.cause.id);
    return ids;
  };
  EXPECT_THAT(causes_with([] { return 0; }), testing::ElementsAre("position"));
  EXPECT_THAT(
      causes_with([] { return mix(std::chrono::steady_clock::now().time_since_epoch().count()); }),
      testing::ElementsAre("unrepeatable"));
}

TEST(Causes, EveryBugIsListedHoweverManyThereAre) {
  constexpr int kBugs = 30;
  Report report;
  for (int i = 0; i < kBugs; ++i) {
    const std::string id = "bug" + std::to_string(i) + '.';
    report.results.findings[{.suite = Suite::scalar, .check = "check " + std::to_string(i)}] = {
        .count = 1, .cause = {.id = id, .text = id, .story = id}};
  }
  for (const std::string& text : {report_to_text(report), report_to_markdown(report)}) {
    for (int i = 0; i < kBugs; ++i) EXPECT_THAT(text, HasSubstr("bug" + std::to_string(i) + '.'));
  }
}

TEST(Causes, OneCrashInManyCellsIsOneEntryAndAnotherIsItsOwn) {
  const TargetSpec target = planted([](const Element& e) {
    if (std::isnan(e.size())) throw TargetFailure(Fault::crash, "at 0x" + hex_digits(e.input, 1));
    if (e.size() == 0 && e.cell.from == Format::e5m2) throw TargetFailure(Fault::crash, "at 0x1");
    return e.right;
  });
  const Report report = run_campaign(
      plan_for({{Format::e5m2, Format::f16}, {Format::e4m3fn, Format::f32}}), target, {2});
  const std::vector<FindingGroup> groups = group_findings(report.results);
  ASSERT_EQ(groups.size(), 2U) << report_to_text(report);
  EXPECT_THAT(headline(report.results, groups[0]), HasSubstr("failures in 2 cells"));
}

}  // namespace
}  // namespace castcheck
