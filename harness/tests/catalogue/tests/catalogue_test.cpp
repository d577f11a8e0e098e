// `quick` must catch every wrong target, name its cause, and pass every correct one.
#include "harness/tests/catalogue/catalogue.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <fstream>
#include <sstream>

#include "harness/findings/case_file.h"
#include "harness/judge/causes/explanations.h"
#include "harness/tests/support.h"
#include "model/hash.h"
#include "model/names.h"
#include "reports/json.h"
#include "reports/text.h"

namespace castcheck::catalogue {

void PrintTo(const WrongTarget& target, std::ostream* out) { *out << target.name; }
void PrintTo(const CorrectTarget& target, std::ostream* out) { *out << target.name; }

namespace {

test::Outcome with_fault(const test::Scratch& scratch, std::string_view target,
                         const std::string& command) {
  return scratch.sh("export CASTCHECK_FAULT=" + std::string(target) + "; " + command);
}

// The optimized build tries them all. Under the sanitizers each takes seconds, so there a spread
// does.
std::vector<WrongTarget> targets_of_this_build() {
#ifdef NDEBUG
  return wrong_targets();
#else
  constexpr std::size_t kStride = 9;
  std::vector<WrongTarget> spread;
  for (std::size_t i = 0; i < wrong_targets().size(); i += kStride)
    spread.push_back(wrong_targets()[i]);
  return spread;
#endif
}

const std::string kRun = "castcheck run --level quick --plugin '" CASTCHECK_CATALOGUE "' ";

Report run_on(std::string_view target, const std::string& flags, int expected_status,
              const test::Scratch& scratch = {}) {
  const test::Outcome run = with_fault(scratch, target, kRun + "--out . " + flags);
  EXPECT_EQ(run.status, expected_status) << target << '\n' << run.out << run.err;
  return report_from_json(scratch.read("report.json"));
}

class Wrong : public testing::TestWithParam<WrongTarget> {};

TEST_P(Wrong, IsCaughtDiagnosedReplayedAndRecorded) {
  const WrongTarget& target = GetParam();
  const std::string flags = selection(target) + (target.kind == Kind::hang ? " --timeout 0.3" : "");
  const test::Scratch scratch;
  const Report report = run_on(target.name, flags + " --write-known known.toml", 1, scratch);
  ASSERT_FALSE(report.results.findings.empty());
  for (const auto& [key, finding] : report.results.findings) {
    SCOPED_TRACE(key.check.empty() ? name(key.case_class) : key.check);
    EXPECT_EQ(name(key.fault), name(target.fault.value_or(key.fault)));
    EXPECT_EQ(finding.cause.fits() ? finding.cause.id : "", target.cause)
        << "the best was " << finding.cause.id;
    EXPECT_EQ(name(finding.witness.replayed), "confirmed");
  }
  if (has_answer(report.results.findings.begin()->first.fault)) {
    EXPECT_EQ(group_findings(report.results).size(), 1U) << report_to_text(report);
  }
  const auto& [key, finding] = *report.results.findings.rbegin();
  EXPECT_EQ(with_fault(scratch, target.name, finding.replay).status, 1) << finding.replay;
  // The built-in stands for the mended target.
  const std::string replay = "castcheck replay cases/" + case_file_name(key);
  EXPECT_EQ(scratch.sh(replay).status, 0);

  // What a target with state answers depends on how the work is dealt out to processes.
  if (target.cause == "earlier-calls" || target.cause == "unrepeatable") return;
  const test::Outcome gate = with_fault(scratch, target.name, kRun + flags + " --known known.toml");
  EXPECT_EQ(gate.status, 0) << gate.out << scratch.read("known.toml");
  EXPECT_THAT(gate.err, testing::Not(testing::HasSubstr("warning")));
}

const auto kTargetName = [](const auto& test) { return std::string(test.param.name); };

INSTANTIATE_TEST_SUITE_P(Catalogue, Wrong, testing::ValuesIn(targets_of_this_build()), kTargetName);

TEST(Catalogue, NineInTenWrongAnswersHaveACause) {
  std::size_t with_answers = 0;
  std::size_t named = 0;
  for (const WrongTarget& target : wrong_targets()) {
    with_answers += has_answer(target.fault.value_or(Fault::value)) ? 1 : 0;
    named += target.cause.empty() ? 0 : 1;
  }
  EXPECT_GE(10 * named, 9 * with_answers);
}

using Pair = std::array<const WrongTarget*, 2>;

// Every other pair shares a cell, where the two faults overlap. State would mix them up.
std::vector<Pair> random_pairs(std::size_t count) {
  std::vector<const WrongTarget*> steady;
  for (const WrongTarget& target : wrong_targets()) {
    if (target.kind <= Kind::flag && target.fault && target.also.empty() &&
        target.cause != "unrepeatable")
      steady.push_back(&target);
  }
  Random random{count};
  std::vector<Pair> pairs;
  while (pairs.size() < count) {
    const Pair pair = {steady[random.below(steady.size())], steady[random.below(steady.size())]};
    const bool overlap = pair[0]->kind == Kind::value && pair[1]->kind == Kind::value &&
                         pair[0]->cause != pair[1]->cause;
    if (pairs.size() % 2 == 0 ? pair[0]->cell != pair[1]->cell
                              : pair[0]->cell == pair[1]->cell && overlap)
      pairs.push_back(pair);
  }
  return pairs;
}

// It must be one that was planted, and give the witness.
void expect_true_cause(const Pair& pair, const FindingEntry& entry) {
  const Cause& cause = entry.finding->cause;
  const Witness& witness = entry.finding->witness;
  const Conversion& cell = entry.key.cell;
  const auto is_planted = [&](const WrongTarget* target) {
    return target->cell == cell && !target->cause.empty() &&
           cause.id.find(target->cause) != std::string::npos;
  };
  EXPECT_TRUE(std::any_of(pair.begin(), pair.end(), is_planted)) << cause.text;
  std::optional<bool> gives_witness;
  for (const Explanation& explanation : explanations_for(cell, {})) {
    const Fault fault = has_wrong_value(entry.key.fault, witness) ? Fault::value : Fault::flags;
    if (explanation.id == cause.id)
      gives_witness =
          gives_witness == true || predicts(explanation, {}, cell, fault, witness.answer) == true;
  }
  EXPECT_NE(gives_witness, false) << cause.text;
}

TEST(Catalogue, RandomPairsGetTrueCausesAndAnEntryEach) {
  const std::vector<Pair> pairs = random_pairs(30);
  std::size_t entries = 0;
  std::size_t named = 0;
  for (const Pair& pair : pairs) {
    const std::string both = std::string(pair[0]->name) + '+' + std::string(pair[1]->name);
    SCOPED_TRACE(both);
    const Report report = run_on(both, "", 1);
    const std::vector<FindingGroup> groups = group_findings(report.results);
    // In one cell a fault may cover the other up; and two of calls may look the same.
    const bool are_distinct = pair[0]->cell != pair[1]->cell && pair[0]->cause != pair[1]->cause;
    EXPECT_THAT(groups.size(), testing::AllOf(testing::Ge(are_distinct ? 2U : 1U), testing::Le(2U)))
        << report_to_text(report);
    for (const FindingGroup& group : groups) {
      ++entries;
      named += group.front().finding->cause.fits() ? 1 : 0;
      for (const FindingEntry& entry : group) {
        if (entry.finding->cause.fits()) expect_true_cause(pair, entry);
      }
    }
  }
  EXPECT_GE(10 * named, 9 * entries);
}

class Correct : public testing::TestWithParam<CorrectTarget> {};

TEST_P(Correct, RaisesNothing) {
  const Report report = run_on(GetParam().name, std::string(GetParam().flags), 0);
  EXPECT_TRUE(report.results.findings.empty());
  EXPECT_EQ(totals(report.results).inputs.unchecked, 0U);
  for (const auto& [key, check] : report.results.checks) {
    EXPECT_EQ(check.counts.unchecked, 0U) << key.name;
  }
}

INSTANTIATE_TEST_SUITE_P(Catalogue, Correct, testing::ValuesIn(kCorrectTargets), kTargetName);

TEST(Catalogue, OtherOpenAnswersAreShownAndFailOnlyWhenStrict) {
  EXPECT_GT(totals(run_on("other_open_answers", "--from f32", 0).results).open_differing, 0U);
  EXPECT_EQ(totals(run_on("other_open_answers", "--from f32 --strict", 1).results).failing_cells,
            2U);
}

TEST(Catalogue, ReproducesEveryCuratedFault) {
  enum Column { from, to, mode, sat, profile, input, expected, flags, seen_wrong, fault_kind };
  std::ifstream file(CASTCHECK_SOURCE_DIR "/corpus/curated.csv");
  std::size_t reproduced = 0;
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with("#") || line.starts_with("from,")) continue;
    SCOPED_TRACE(line);
    std::istringstream text(line);
    std::vector<std::string> row;
    for (std::string field; std::getline(text, field, ',');) row.push_back(field);
    if (row.at(fault_kind).empty()) continue;

    const Conversion cell{parse_format(row[from]), parse_format(row[to]), parse_round(row[mode]),
                          parse_on_off(row[sat]), parse_profile(row[profile])};
    const auto& targets = wrong_targets();
    const auto target = std::find_if(targets.begin(), targets.end(), [&](const WrongTarget& entry) {
      return entry.cell == cell && entry.curated_kind == row[fault_kind];
    });
    ASSERT_TRUE(target != targets.end());
    const Report report = run_on(target->name, selection(*target) + " --input 0x" + row[input], 1);
    ASSERT_EQ(report.results.findings.size(), 1U);
    EXPECT_EQ(hex_code(cell.to, report.results.findings.begin()->second.witness.answer.got),
              row[row[seen_wrong].empty() ? expected : seen_wrong]);
    ++reproduced;
  }
  EXPECT_GE(reproduced, 23U);
}

}  // namespace
}  // namespace castcheck::catalogue
