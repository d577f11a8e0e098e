#include "harness/campaign/campaign.h"

#include <sys/utsname.h>

#include <fstream>
#include <numeric>

#include "harness/campaign/progress.h"
#include "harness/campaign/survey.h"
#include "harness/campaign/unit_runner.h"
#include "harness/cases/curated.h"
#include "harness/findings/describe.h"
#include "reports/json.h"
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
Results empty_results(const Plan& plan, const Survey& survey) {
  Results results;
  for (const Conversion& cell : plan.cells) results.cells[cell].supported = false;
  for (const Conversion& cell : survey.supported) results.cells[cell].supported = true;
  const CheckResult not_offered{{.unchecked = 1}};
  if (plan.device_suite && !survey.has_device)
    results.checks[{Suite::device, "every check"}] = not_offered;
  if (plan.scalar_suite && !survey.has_scalar_helpers)
    results.checks[{Suite::scalar, "every check"}] = not_offered;
  return results;
}

}  // namespace

Report new_report() {
  return {.castcheck_version = CASTCHECK_VERSION, .machine = machine_description()};
}

Report run_undescribed(const Plan& plan, const TargetSource& source,
                       const CampaignOptions& options) {
  const auto start = std::chrono::steady_clock::now();
  require_reference_agrees_with_curated_vectors();
  const Survey survey = survey_target(source, plan.cells, options.pool.timeout_seconds);
  const std::vector<Unit> units = divide_into_units(plan, survey);
  if (units.empty()) {
    throw std::invalid_argument("the target supports nothing of what was selected");
  }

  Report report = new_report();
  report.level = plan.inputs.empty() ? name(plan.level) : "given inputs";
  if (!plan.cases.empty()) report.level = "replay";
  report.seed = plan.seed;
  report.target = survey.description;
  report.policy = plan.policy;
  report.results = empty_results(plan, survey);

  std::vector<std::size_t> to_do(units.size());
  std::iota(to_do.begin(), to_do.end(), 0);
  double total_weight = 0;
  for (const std::size_t index : to_do) total_weight += units[index].weight;

  PoolOptions pool = options.pool;
  if (source.times_itself) pool.timeout_seconds = 0;
  UnitRunner runner(plan, survey.supported, source);
  std::optional<Progress> progress;
  if (options.show_progress) progress.emplace();
  double weight_done = 0;
  report.complete = run_in_workers(
      to_do, pool, [&](std::size_t index) { return results_to_json(runner.run(units[index])); },
      [&](std::size_t index, const std::string& result) {
        merge(report.results, results_from_json(result));
        weight_done += units[index].weight;
        if (!progress) return;
        progress->update(weight_done / total_weight,
                         counted(report.results.findings.size(), "finding"));
      });

  report.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  return report;
}

Report run_campaign(const Plan& plan, const TargetSource& source, const CampaignOptions& options) {
  Report report = run_undescribed(plan, source, options);
  describe_findings(report);
  return report;
}

}  // namespace castcheck
