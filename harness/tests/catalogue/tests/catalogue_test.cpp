// `quick` must catch every wrong target, name its cause, and pass every correct one.
#include "harness/tests/catalogue/catalogue.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <fstream>
#include <sstream>

#include "harness/tests/support.h"
#include "model/names.h"
#include "reports/json.h"

namespace castcheck::catalogue {

void PrintTo(const WrongTarget& target, std::ostream* out) { *out << target.name; }
void PrintTo(const CorrectTarget& target, std::ostream* out) { *out << target.name; }

namespace {

Report run_on(std::string_view target, const std::string& flags, int expected_status) {
  const test::Scratch scratch;
  const test::Outcome run = scratch.sh("CASTCHECK_FAULT=" + std::string(target) +
                                       " castcheck run --level quick --out . --plugin '" +
                                       CASTCHECK_CATALOGUE + "' " + flags);
  EXPECT_EQ(run.status, expected_status) << target << '\n' << run.out << run.err;
  return report_from_json(scratch.read("report.json"));
}

class Wrong : public testing::TestWithParam<WrongTarget> {};

TEST_P(Wrong, IsCaughtAndDiagnosed) {
  const WrongTarget& target = GetParam();
  const std::string patience = target.kind == Kind::hang ? " --timeout 0.3" : "";
  const Report report = run_on(target.name, selection(target) + patience, 1);
  ASSERT_FALSE(report.results.findings.empty());
  for (const auto& [key, finding] : report.results.findings) {
    SCOPED_TRACE(key.check.empty() ? name(key.case_class) : key.check);
    EXPECT_EQ(name(key.fault), name(target.fault));
    EXPECT_EQ(finding.cause.fits() ? finding.cause.id : "", target.cause)
        << "the best was " << finding.cause.id;
  }
}

const auto kTargetName = [](const auto& test) { return std::string(test.param.name); };

INSTANTIATE_TEST_SUITE_P(Catalogue, Wrong, testing::ValuesIn(wrong_targets()), kTargetName);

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
