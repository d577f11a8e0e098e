#include "harness/campaign/campaign.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "harness/campaign/confirm.h"
#include "harness/campaign/examine.h"
#include "harness/campaign/journal_file.h"
#include "harness/campaign/pool.h"
#include "harness/campaign/progress.h"
#include "harness/campaign/questions.h"
#include "harness/campaign/recheck.h"
#include "harness/campaign/revisions.h"
#include "harness/campaign/unit_runner.h"
#include "harness/cases/curated.h"
#include "harness/checks/device/board.h"
#include "harness/checks/proof/circuit.h"
#include "harness/findings/describe.h"
#include "harness/findings/report_folder.h"
#include "harness/os/machine.h"
#include "model/profiles.h"
#include "model/text.h"
#include "reports/json.h"
#include "reports/merge.h"

namespace castcheck {
namespace {

// Every cell of the plan is in the report, whether or not it gets to run.
Results empty_results(const Plan& plan, const Survey& survey, const Shard& shard) {
  Results results;
  for (const Conversion& cell : plan.cells) results.cells[cell].supported = false;
  for (const Conversion& cell : survey.cells) results.cells[cell].supported = true;
  const CheckResult not_offered{{.unchecked = shard.index == 0 ? 1U : 0U}};  // once, when merged
  if (plan.device_suite && !survey.has(Suite::device))
    results.checks[{Suite::device, kEveryCheck}] = not_offered;
  if (plan.scalar_suite && !survey.has(Suite::scalar))
    results.checks[{Suite::scalar, kEveryCheck}] = not_offered;
  return results;
}

Report planned_report(const Plan& plan, const TargetSpec& target, const Survey& survey,
                      const std::vector<Unit>& units, const Shard& shard) {
  Report report = new_report();
  report.level = plan.inputs.empty() ? name(plan.level) : kGivenInputs;
  if (!plan.cases.empty()) report.level = kReplayedCases;
  report.seed = plan.seed;
  report.target = survey.description;
  report.policy = plan.policy;
  if (plan.circuit) report.solver = plan.circuit->solver();
  report.calls = plan_calls(plan, survey, report.target.variants.size(), target, shard.count);
  if (plan.cases.empty()) report.plan_digest = results_digest(plan, units);
  return report;
}

// With more time, it may finish.
bool has_unfinished_proof(const Results& results) {
  return std::any_of(results.cells.begin(), results.cells.end(), [](const auto& entry) {
    return entry.second.proof && entry.second.proof->state == Proof::State::unfinished;
  });
}

// Takes what is already done out of `to_do`, and into the report.
JournalFile open_journal(const Plan& plan, const std::vector<Unit>& units,
                         const CampaignOptions& options, std::vector<std::size_t>& to_do,
                         Recheck& recheck, Report& report) {
  const JournalHeader header{plan_digest(plan, units),
                             report.target.digest,
                             options.shard.value_or(Shard{}),
                             to_do.size(),
                             options.command,
                             report.target.variants,
                             kDivision,
                             report.started};
  std::set<std::size_t> waiting(to_do.begin(), to_do.end());
  std::set<std::size_t> outdated;
  JournalFile journal(options.folder, header, options.resume, [&](JournalEntry entry) {
    if (!waiting.contains(entry.unit) || has_unfinished_proof(entry.results)) return;
    outdated.insert(entry.unit);
    if (entry.revision != kRevision) return;
    outdated.erase(entry.unit);
    waiting.erase(entry.unit);
    recheck.offer(entry.unit, entry.results);
    ++report.resumed.units;
    merge(report.results, std::move(entry.results));
    report.seconds = entry.seconds;
  });
  if (!outdated.empty()) {
    fmt::print(stderr, "castcheck: redoing {} that another release checked differently\n",
               counted(outdated.size(), "work unit"));
  }
  if (waiting.size() < to_do.size()) {
    fmt::print(stderr, "castcheck: resuming, with {} of {} done\n",
               with_commas(to_do.size() - waiting.size()), counted(to_do.size(), "work unit"));
  }
  keep_common_variants(report.target, journal.first_header().variants);
  if (report.resumed.units > 0) report.started = journal.first_header().started;
  to_do.assign(waiting.begin(), waiting.end());
  return journal;
}

Report run_units(const Plan& plan, const TargetSpec& target, const Survey& survey,
                 const CampaignOptions& options, const Stopwatch& watch) {
  require_reference_agrees_with_curated_vectors();
  require_reference_agrees_with_board();
  const Shard shard = options.shard.value_or(Shard{});
  const std::vector<Unit> units = divide_into_units(plan, survey, shard.count);
  if (units.empty())
    throw std::invalid_argument(
        "the target offers nothing of what was selected; see `castcheck list targets`");

  Report started = planned_report(plan, target, survey, units, shard);
  started.shard = options.shard;
  Report report = started;
  report.results = empty_results(plan, survey, shard);
  std::vector<std::size_t> to_do = units_of_shard(units, shard);
  std::optional<JournalFile> journal;
  Recheck recheck;
  if (!options.folder.empty()) journal = open_journal(plan, units, options, to_do, recheck, report);
  write_started_report(std::move(started), options);

  const auto run_unit = unit_runner(plan, report.calls, survey.cells, target);
  const auto work = [&](std::size_t index) { return results_to_json(run_unit(units[index])); };
  // What a saved call needs may be that nothing has run before it.
  const auto has_call = [](const Case& saved) {
    const auto* const conversion = std::get_if<ConversionCase>(&saved);
    return conversion != nullptr && !conversion->is_lone_input();
  };
  const PoolOptions pool{
      options.jobs, target.watched_seconds(),
      !plan.shrink && std::any_of(plan.cases.begin(), plan.cases.end(), has_call),
      [&](std::size_t index) { prepare_unit(plan, units[index]); },
      [&](std::size_t a, std::size_t b) { return share_inputs(units[a], units[b]); }};
  report.resumed.rerun = recheck.run(pool, work, options.folder);

  const auto seconds = [&, earlier = report.seconds] { return earlier + watch.seconds(); };

  double total_weight = 0;
  double weight_done = 0;
  for (const std::size_t index : to_do) total_weight += units[index].weight;
  std::optional<Progress> progress;
  if (options.show_progress) progress.emplace();
  const auto take_result = [&](std::size_t index, const std::string& result) {
    if (journal) journal->append(journal_line(index, kRevision, seconds(), result));
    merge(report.results, results_from_json(result));
    weight_done += units[index].weight;
    if (progress)
      progress->update(weight_done / total_weight,
                       counted(report.results.findings.size(), "finding"));
  };

  report.complete = run_in_workers(to_do, pool, work, take_result);
  report.seconds = seconds();
  return report;
}

}  // namespace

Report new_report() {
  return {.castcheck_version = CASTCHECK_VERSION,
          .machine = machine_description(),
          .calls = {kRevision},
          .started = utc_now(),
          .profile_files = profile_files()};
}

void write_started_report(Report report, const CampaignOptions& options) {
  if (options.folder.empty()) return;
  report.complete = false;
  report.command = options.command;
  write_report(options.folder, report);
}

Report run_undescribed(const Plan& plan, const TargetSpec& target, const CampaignOptions& options) {
  const Stopwatch watch;
  return run_units(plan, target, survey_target(target, plan.cells), options, watch);
}

Report run_campaign(Plan plan, const TargetSpec& target, const CampaignOptions& options) {
  const Stopwatch from_the_start;
  const Survey survey = survey_target(target, plan.cells, Probing::suites, options.named_cells);
  plan.cells = united(plan.cells, survey.cells);
  for (const BlockCell& cell : survey.block_cells) {
    if (options.named_blocks && options.named_blocks->admits(cell))
      plan.block_cells.push_back(cell);
  }
  Report report = run_units(plan, target, survey, options, from_the_start);
  const Stopwatch watch;
  describe_findings(report, [&] { examine_findings(report, plan, target, options.jobs); });
  confirm_replays(report, plan, target, options.jobs,
                  !options.folder.empty() || !plan.cases.empty());
  report.seconds += watch.seconds();
  return report;
}

Report report_on_files(const std::string& name, const Policy& policy,
                       const std::function<void(Report&)>& judge_files) {
  const Stopwatch watch;
  Report report = new_report();
  report.level = kGivenInputs;
  report.target = {.name = name, .from_files = true};
  report.policy = policy;
  judge_files(report);
  describe_findings(report);
  report.seconds = watch.seconds();
  return report;
}

}  // namespace castcheck
