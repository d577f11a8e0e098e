#include "harness/campaign/examine.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "harness/campaign/pool.h"
#include "harness/campaign/questions.h"
#include "harness/checks/elements/inquiry.h"
#include "harness/findings/diagnose.h"
#include "model/text.h"
#include "reports/json.h"

namespace castcheck {
namespace {

// More inputs would start to cost as much as the run.
Level examined_level(const Plan& plan) {
  const bool has_level = plan.inputs.empty() && plan.cases.empty();
  return has_level ? std::min(plan.level, Level::standard) : Level::quick;
}

// A call that fails would cost a restart each time, or a timeout.
std::vector<Conversion> cells_to_examine(Results& results, const Plan& plan) {
  const std::size_t most = examined_level(plan) == Level::quick ? 192 : 64;
  std::set<Conversion> with_failed_calls;
  for (const auto* findings : {&results.findings, &results.excused}) {
    for (const auto& entry : *findings) {
      if (!has_answer(entry.first.fault)) with_failed_calls.insert(entry.first.cell);
    }
  }
  std::vector<Conversion> cells;
  for (const Conversion& cell : in_turns(undiagnosed_findings(results))) {
    // Random answers cannot be asked for again.
    if (cell.round == Round::stochastic) continue;
    if (cells.size() < most && !with_failed_calls.contains(cell)) cells.push_back(cell);
  }
  std::sort(cells.begin(), cells.end());
  return cells;
}

class Examination {
 public:
  Examination(const Report& report, const Plan& plan, const TargetSpec& spec)
      : plan_(plan), spec_(spec), results_(report.results) {
    std::vector<Conversion> offered;
    for (const auto& [cell, result] : report.results.cells) {
      if (result.supported) offered.push_back(cell);
    }
    if (!plan.cases.empty()) return;
    // A shard's share of the conversions depends on the other suites' units too.
    const std::vector<Unit> all =
        report.shard ? divide_into_units(plan, survey_target(spec, plan.cells), report.shard->count)
                     : divide_into_units(plan, {.cells = offered});
    for (const std::size_t index : units_of_shard(all, report.shard.value_or(Shard{})))
      units_.push_back(all[index]);
  }

  // In a worker. The findings come back with their causes, or not at all.
  Results examine(const Conversion& cell, const CellFindings& findings) {
    if (pair_ != std::pair(cell.from, cell.to))
      inputs_ = level_inputs(cell.from, cell.to, examined_level(plan_), plan_.seed);
    pair_ = {cell.from, cell.to};
    Codes inputs = inputs_;
    inputs.insert(inputs.end(), plan_.inputs.begin(), plan_.inputs.end());
    if (const std::optional<Proof>& proof = results_.cells.at(cell).proof)
      inputs.insert(inputs.end(), proof->counterexamples.begin(), proof->counterexamples.end());
    sort_distinct(inputs);
    Results results;
    try {
      if (!target_) target_ = open_target(spec_);
      inquire(*target_, {cell, plan_.policy, inputs, counted_in(cell)}, findings);
    } catch (const TargetFailure&) {
      return results;
    }
    for (const auto& [key, finding] : findings) results.findings.emplace(key, *finding);
    return results;
  }

 private:
  // Whether this run had an input.
  std::function<bool(std::uint64_t)> counted_in(const Conversion& cell) const {
    const bool is_as_examined =
        !plan_.inputs.empty() || plan_.level <= Level::standard || info(cell.from).bits <= 16;
    const Codes all = !plan_.inputs.empty() ? plan_.inputs
                      : is_as_examined      ? inputs_
                                            : level_inputs(cell, plan_.level, plan_.seed);
    Codes listed;
    if (const std::optional<Proof>& proof = results_.cells.at(cell).proof) {
      listed = all;
      listed.insert(listed.end(), proof->counterexamples.begin(), proof->counterexamples.end());
    }
    std::set<std::uint64_t> swept;
    std::uint32_t slices = 0;
    for (const Unit& unit : units_) {
      const auto* const slice = std::get_if<PairSlice>(&unit.work);
      if (slice != nullptr && slice->from == cell.from && slice->to == cell.to &&
          !is_swept(plan_, cell)) {
        const std::span<const std::uint64_t> own = slice->inputs_among(all);
        listed.insert(listed.end(), own.begin(), own.end());
      }
      const auto* const sweep = std::get_if<SweepSlice>(&unit.work);
      if (sweep == nullptr || sweep->cell != cell) continue;
      swept.insert(sweep->slice);
      slices = sweep->slices;
    }
    sort_distinct(listed);
    return [listed, swept, slices, cell](std::uint64_t input) {
      return (!swept.empty() && swept.contains(SweepSlice::holding(cell, slices, input).slice)) ||
             std::binary_search(listed.begin(), listed.end(), input);
    };
  }

  const Plan& plan_;
  const TargetSpec& spec_;
  const Results& results_;
  std::vector<Unit> units_;
  std::unique_ptr<Target> target_;
  std::optional<std::pair<Format, Format>> pair_;
  Codes inputs_;  // of that pair
};

}  // namespace

void examine_findings(Report& report, const Plan& plan, const TargetSpec& target,
                      unsigned jobs) try {
  const std::vector<Conversion> cells = cells_to_examine(report.results, plan);
  if (cells.empty() || !report.complete) return;
  const std::map<Conversion, CellFindings> findings = undiagnosed_findings(report.results);
  Examination examination(report, plan, target);
  std::vector<std::size_t> all(cells.size());
  std::iota(all.begin(), all.end(), 0);
  // A worker that starts later must see the findings as the first did.
  Results examined;
  run_in_workers(
      all, {jobs, target.watched_seconds()},
      [&](std::size_t i) {
        return results_to_json(examination.examine(cells[i], findings.at(cells[i])));
      },
      [&](std::size_t /*i*/, const std::string& json) {
        merge(examined, results_from_json(json));
      });
  for (auto& [key, finding] : examined.findings)
    report.results.findings.at(key) = std::move(finding);
} catch (const std::runtime_error& error) {
  fmt::print(stderr, "castcheck: the causes are tested on samples only: {}\n",
             printable(error.what()));
}

}  // namespace castcheck
