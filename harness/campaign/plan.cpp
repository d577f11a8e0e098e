#include "harness/campaign/plan.h"

#include <algorithm>
#include <set>

#include "model/format.h"

namespace castcheck {
namespace {

constexpr double kWeightOfACheckGroup = 200000;

// Only the size class matters: the parent does not generate inputs.
double rough_input_count(const Plan& plan, Format from, Format to) {
  constexpr double kCostOfTheCalls = 2000;
  if (!plan.inputs.empty() || info(from).bits <= 8) return kCostOfTheCalls;
  if (plan.level == Level::quick) return 16000;
  if (info(from).bits == 16) return 65536;
  if (plan.level == Level::exhaustive) return 2500000;
  return info(to).bits == 16 ? 400000 : 140000;
}

std::uint32_t slice_count(const Plan& plan, Format from) {
  if (!plan.inputs.empty() || info(from).bits <= 8) return 1;
  if (plan.level == Level::exhaustive && info(from).bits == 64) return 32;
  return plan.level == Level::quick ? 4 : 8;
}

bool is_swept(const Plan& plan, Format from) {
  return plan.level == Level::exhaustive && plan.inputs.empty() && info(from).bits == 32;
}

void add_sweep_units(const Conversion& cell, std::vector<Unit>& units) {
  // With more, the pieces of 64 intervals would not fit in what a merge keeps.
  constexpr std::uint32_t kSlices = kIntervalPieces - kReportedIntervals;
  constexpr double kWeightOfASlice = 600000;
  for (std::uint32_t slice = 0; slice < kSlices; ++slice) {
    units.push_back({cell.from, cell.to, slice, kSlices, kWeightOfASlice, nullptr, nullptr, cell});
  }
}

std::vector<Unit> units_of_cases(const Plan& plan, const std::vector<Conversion>& cells) {
  std::vector<Unit> units;
  for (const Case& saved : plan.cases) {
    const auto* const conversion = std::get_if<ConversionCase>(&saved);
    if (conversion == nullptr || std::binary_search(cells.begin(), cells.end(), conversion->cell)) {
      units.push_back({.saved = &saved});
    }
  }
  return units;
}

}  // namespace

Plan plan_of_cases(std::vector<Case> cases, Policy policy) {
  std::set<Conversion> cells;
  for (const Case& saved : cases) {
    if (const auto* conversion = std::get_if<ConversionCase>(&saved))
      cells.insert(conversion->cell);
  }
  return {.cells = {cells.begin(), cells.end()},
          .policy = std::move(policy),
          .cases = std::move(cases)};
}

std::vector<Unit> divide_into_units(const Plan& plan, const Survey& survey) {
  const std::vector<Conversion>& cells = survey.supported;
  if (!plan.cases.empty()) return units_of_cases(plan, cells);
  std::map<std::pair<Format, Format>, unsigned> cells_by_pair;
  std::vector<Unit> units;
  for (const Conversion& cell : cells) {
    if (is_swept(plan, cell.from)) {
      add_sweep_units(cell, units);
    } else {
      ++cells_by_pair[{cell.from, cell.to}];
    }
  }
  for (const auto& [pair, cell_count] : cells_by_pair) {
    const std::uint32_t slices = slice_count(plan, pair.first);
    const double weight = rough_input_count(plan, pair.first, pair.second) * cell_count / slices;
    for (std::uint32_t slice = 0; slice < slices; ++slice) {
      units.push_back({pair.first, pair.second, slice, slices, weight});
    }
  }
  for (const CheckGroup& group : check_groups()) {
    if (group.suite == Suite::device ? plan.device_suite && survey.has_device
                                     : plan.scalar_suite && survey.has_scalar_helpers) {
      units.push_back({.weight = kWeightOfACheckGroup, .group = &group});
    }
  }
  return units;
}

}  // namespace castcheck
