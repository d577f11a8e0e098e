#include "harness/fuzzing/triage.h"

#include <algorithm>
#include <filesystem>
#include <tuple>

#include "harness/campaign/confirm.h"
#include "harness/campaign/examine.h"
#include "harness/cases/draws.h"
#include "harness/findings/case_file.h"
#include "harness/findings/describe.h"
#include "harness/fuzzing/replay.h"
#include "harness/judge/known.h"
#include "harness/os/file.h"
#include "harness/scripts/script.h"
#include "reports/groups.h"

namespace castcheck {
namespace {

constexpr const char* kFuzzedCheck = "fuzzed inputs";

// A finding that says only that the case went wrong inside a fuzzer.
std::pair<FindingKey, Finding> unreproduced(const FuzzCrash& crash) {
  FindingKey key{.suite = crash.suite, .fault = crash.fault};
  Finding finding{.count = 1};
  Witness& witness = finding.witness;
  if (const auto* conversion = std::get_if<ConversionCase>(&crash.input)) {
    const Sample first{.input = conversion->inputs.at(0),
                       .random = conversion->randoms.empty() ? 0 : conversion->randoms[0]};
    const reference::Result expected =
        expected_result({}, conversion->cell, first.input, first.random);
    key.cell = conversion->cell;
    key.case_class = expected.case_class;
    witness = {first, expected.bits, expected.flags};
    witness.call = *conversion;
  } else if (const auto* script = std::get_if<ScriptCase>(&crash.input)) {
    key.check = script->check;
    witness.script = write_script(script->scenario);
  } else if (const auto* block = std::get_if<BlockCase>(&crash.input)) {
    key.check = name(block->cell);
    witness.script = block_case_text(*block);
  } else {
    key.check = check_of(std::get<ParserCase>(crash.input));
    witness.script = parser_case_text(std::get<ParserCase>(crash.input));
  }
  witness.detail = crash.last_words + "; it recurred only inside the fuzzer";
  return {key, finding};
}

bool has_wrong_results(const FindingKey& key, const Results& results) {
  const auto wrong = [](const Counts& counts) { return counts.mismatched + counts.known > 0; };
  if (key.suite == Suite::conversion) {
    return results.cells.contains(key.cell) && wrong(results.cells.at(key.cell).counts());
  }
  const auto check = results.checks.find({key.suite, key.check});
  return check != results.checks.end() && wrong(check->second.counts);
}

// A wrong answer in the same cell or check is another fault, and must not hide a crash.
bool is_failed_call_beside(const FindingKey& found, const FindingKey& key) {
  return !has_answer(found.fault) &&
         std::tie(found.suite, found.cell, found.check) == std::tie(key.suite, key.cell, key.check);
}

bool has_failed_call(const FindingKey& key, const Report& report) {
  for (const auto& entry : report.results.findings) {
    if (is_failed_call_beside(entry.first, key)) return true;
  }
  for (const auto& [index, use] : report.results.deviations) {
    const Deviation& deviation = report.policy.known[index];
    if (use.matched > 0 && !has_answer(deviation.fault) && is_about(deviation, key)) return true;
  }
  return false;
}

// A replay sees only that its worker ended. The fuzzer's log says why.
void explain_failed_calls(const FuzzCrash& crash, const FindingKey& key, Results& results) {
  for (auto& [found, finding] : results.findings) {
    if (!is_failed_call_beside(found, key) || found.fault != crash.fault) continue;
    std::string& detail = finding.witness.detail;
    if (crash.sanitizer_spoke && detail.find("Sanitizer: ") == std::string::npos)
      detail += "; " + crash.last_words;
  }
}

std::vector<FuzzCrash> saved_cases(const FuzzStage& stage) {
  std::set<std::string> paths;
  for (const auto& file : std::filesystem::directory_iterator(stage.cases_folder())) {
    if (file.path().extension() == ".toml" || file.path().extension() == ".txt")
      paths.insert(file.path());
  }
  std::vector<FuzzCrash> cases;
  for (const std::string& path : paths) {
    Case saved = read_case(path);
    const Suite suite = suite_of(saved);
    cases.push_back({std::move(saved), suite, Fault::bad_reply, "the target failed this case"});
  }
  return cases;
}

// Where any cell could be chosen, there are too many for a check each.
void add_block_counts(const CellBoard& board, Results& results) {
  const FuzzedBlockCells& cells = board.cells().blocks();
  for (const BlockCell& cell : cells.listed())
    board[cell].add_to(
        results.checks[{Suite::block, cells.has_unlisted() ? kFuzzedCheck : name(cell)}]);
  if (cells.has_unlisted())
    board.unlisted_blocks().add_to(results.checks[{Suite::block, kFuzzedCheck}]);
}

void add_board_counts(const FuzzStage& stage, const FuzzPlan& plan, Results& results) {
  const Board& board = stage.board();
  for (const Conversion& cell : united(plan.cells, stage.survey().cells)) {
    CellResult& result = results.cells[cell];
    result.supported = stage.shared_cells().cells().contains(cell);
    result.enumerated = false;
    if (!result.supported) continue;
    const SharedCell& shared = stage.shared_cells()[cell];
    result.flags_checked = result.flags_checked || shared.flags_checked;
    for (std::size_t i = 0; i < kCaseClassCount; ++i)
      result.classes[i].counts += shared.classes[i].load();
  }
  for (const Suite suite : stage.suites()) {
    if (suite == Suite::conversion || suite == Suite::block) continue;
    results.checks[{suite, kFuzzedCheck}].counts +=
        board.elements[static_cast<std::size_t>(suite)].load();
  }
  add_block_counts(stage.shared_cells(), results);
  // Random inputs cannot show that a deviation is gone.
  std::erase_if(results.deviations, [](const auto& entry) { return entry.second.matched == 0; });
  for (std::size_t i = 0; i < std::min(plan.policy.known.size(), Board::kCountedDeviations); ++i) {
    const std::uint64_t matched = board.deviation_matches[i];
    if (matched > 0) results.deviations[i] = {true, results.deviations[i].matched + matched};
  }
}

}  // namespace

Report triage(const FuzzStage& stage, const std::vector<FuzzCrash>& crashes, const FuzzPlan& plan,
              const TargetSpec& target, const CampaignOptions& options) {
  std::vector<FuzzCrash> suspects = crashes;
  for (FuzzCrash& saved : saved_cases(stage)) suspects.push_back(std::move(saved));

  std::vector<Case> cases;
  for (const FuzzCrash& suspect : suspects) cases.push_back(suspect.input);
  // No single execution can show a bias.
  for (const Conversion& cell : stage.survey().cells) {
    if (cell.round != Round::stochastic) continue;
    const Codes inputs = inputs_to_draw(cell.from, cell.to, kDrawnInputs, plan.seed);
    if (!inputs.empty()) cases.emplace_back(ConversionCase{{cell, inputs}});
  }
  const bool has_cases = !cases.empty();
  Plan replay = replay_plan(std::move(cases), plan.policy);
  replay.shrink = true;
  Report report = !has_cases
                      ? new_report()
                      : run_undescribed(replay, target, {options.jobs, options.show_progress});
  report.level = kFuzzedInputs;
  report.seed = plan.seed;
  report.policy = plan.policy;
  report.target = stage.survey().description;

  // Nothing that a fuzzer saw may be lost: a finding of the fuzzer's own sanitizers, or a
  // target that is not repeatable.
  for (const FuzzCrash& suspect : suspects) {
    auto [key, finding] = unreproduced(suspect);
    explain_failed_calls(suspect, key, report.results);
    if (suspect.log.empty() ? has_wrong_results(key, report.results) : has_failed_call(key, report))
      continue;
    if (!suspect.log.empty()) {
      const std::string path = plan.corpus + '/' + signature(key) + ".log";
      write_file(path, suspect.log);
      finding.witness.detail += ", whose log is " + path;
    }
    ++report.results.counts_of(key).mismatched;
    report.results.findings.emplace(key, std::move(finding));
  }
  add_board_counts(stage, plan, report.results);
  describe_findings(report, [&] { examine_findings(report, replay, target, options.jobs); });
  confirm_replays(report, replay, target, options.jobs, true);
  return report;
}

}  // namespace castcheck
