#include "harness/campaign/campaign.h"

#include <fmt/format.h>
#include <sys/utsname.h>

#include <fstream>
#include <set>

#include "harness/campaign/journal_file.h"
#include "harness/campaign/progress.h"
#include "harness/campaign/survey.h"
#include "harness/campaign/unit_runner.h"
#include "harness/cases/curated.h"
#include "harness/findings/describe.h"
#include "harness/findings/report_folder.h"
#include "model/names.h"
#include "reports/json.h"
#include "reports/merge.h"
#include "reports/text.h"

namespace castcheck {
namespace {

std::string machine_description() {
  utsname system{};
  ::uname(&system);
  std::string text = std::string(system.sysname) + ' ' + system.machine;
  std::ifstream processors("/proc/cpuinfo");
  for (std::string line; std::getline(processors, line);) {
    if (line.starts_with("model name")) return text + ',' + line.substr(line.find(':') + 1);
  }
  return text;
}

// Every cell of the plan is in the report, whether or not it gets to run.
Results empty_results(const Plan& plan, const Survey& survey, const Shard& shard) {
  Results results;
  for (const Conversion& cell : plan.cells) results.cells[cell].supported = false;
  for (const Conversion& cell : survey.supported) results.cells[cell].supported = true;
  const CheckResult not_offered{{.unchecked = shard.index == 0 ? 1U : 0U}};  // once, when merged
  if (plan.device_suite && !survey.has_device)
    results.checks[{Suite::device, "every check"}] = not_offered;
  if (plan.scalar_suite && !survey.has_scalar_helpers)
    results.checks[{Suite::scalar, "every check"}] = not_offered;
  return results;
}

Report planned_report(const Plan& plan, const Survey& survey, const std::vector<Unit>& units) {
  Report report = new_report();
  report.level = plan.inputs.empty() ? name(plan.level) : "given inputs";
  if (!plan.cases.empty()) report.level = "replay";
  report.seed = plan.seed;
  report.target = survey.description;
  report.policy = plan.policy;
  if (plan.cases.empty()) report.plan_digest = plan_digest(plan, units);
  return report;
}

// Takes what is already done out of `to_do`, and into the report.
JournalFile open_journal(const CampaignOptions& options, std::vector<std::size_t>& to_do,
                         Report& report) {
  const JournalHeader header{
      report.plan_digest, report.target.digest, options.shard.value_or(Shard{}),
      to_do.size(),       options.command,      report.target.variants};
  std::set<std::size_t> waiting(to_do.begin(), to_do.end());
  JournalFile journal(options.folder, header, options.resume, [&](JournalEntry entry) {
    if (waiting.erase(entry.unit) == 0) return;
    merge(report.results, std::move(entry.results));
    report.seconds = entry.seconds;
  });
  if (waiting.size() < to_do.size()) {
    fmt::print(stderr, "castcheck: resuming, with {} of {} done\n",
               with_commas(to_do.size() - waiting.size()), counted(to_do.size(), "work unit"));
  }
  keep_common_variants(report.target, journal.first_variants());
  to_do.assign(waiting.begin(), waiting.end());
  return journal;
}

}  // namespace

Report new_report() {
  return {.castcheck_version = CASTCHECK_VERSION, .machine = machine_description()};
}

void write_started_report(Report report, const CampaignOptions& options) {
  if (options.folder.empty()) return;
  report.complete = false;
  report.command = options.command;
  write_report(options.folder, report);
}

Report run_undescribed(const Plan& plan, const TargetSource& source,
                       const CampaignOptions& options) {
  const auto start = std::chrono::steady_clock::now();
  require_reference_agrees_with_curated_vectors();
  const Survey survey = survey_target(source, plan.cells, options.pool.timeout_seconds);
  const std::vector<Unit> units = divide_into_units(plan, survey);
  if (units.empty())
    throw std::invalid_argument(
        "the target offers nothing of what was selected; see `castcheck list targets`");

  Report started = planned_report(plan, survey, units);
  started.shard = options.shard;
  Report report = started;
  report.results = empty_results(plan, survey, options.shard.value_or(Shard{}));
  std::vector<std::size_t> to_do = units_of_shard(units, options.shard.value_or(Shard{}));
  std::optional<JournalFile> journal;
  if (!options.folder.empty()) journal = open_journal(options, to_do, report);
  write_started_report(std::move(started), options);

  const auto seconds = [&, earlier = report.seconds] {
    return earlier +
           std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  };
  double total_weight = 0;
  double weight_done = 0;
  for (const std::size_t index : to_do) total_weight += units[index].weight;
  std::optional<Progress> progress;
  if (options.show_progress) progress.emplace();
  const auto take_result = [&](std::size_t index, const std::string& result) {
    if (journal) journal->append(journal_line(index, seconds(), result));
    merge(report.results, results_from_json(result));
    weight_done += units[index].weight;
    if (progress)
      progress->update(weight_done / total_weight,
                       counted(report.results.findings.size(), "finding"));
  };

  PoolOptions pool = options.pool;
  if (source.times_itself) pool.timeout_seconds = 0;
  UnitRunner runner(plan, survey.supported, source);
  report.complete = run_in_workers(
      to_do, pool, [&](std::size_t index) { return results_to_json(runner.run(units[index])); },
      take_result);
  report.seconds = seconds();
  return report;
}

Report run_campaign(const Plan& plan, const TargetSource& source, const CampaignOptions& options) {
  Report report = run_undescribed(plan, source, options);
  describe_findings(report);
  return report;
}

}  // namespace castcheck
