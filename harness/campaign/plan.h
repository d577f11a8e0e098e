// What a campaign checks, and its division into work units.
#pragma once

#include <vector>

#include "harness/campaign/survey.h"
#include "harness/cases/case.h"
#include "harness/cases/inputs.h"
#include "harness/cases/scenarios/groups.h"
#include "reports/report.h"

namespace castcheck {

inline constexpr std::uint64_t kDefaultSeed = 1;

struct Plan {
  std::vector<Conversion> cells;  // ascending
  Level level = Level::standard;
  std::uint64_t seed = kDefaultSeed;
  Policy policy;
  Codes inputs;  // if any, these replace the level's
  bool device_suite = false;
  bool scalar_suite = false;
  std::vector<Case> cases;  // if any, only these run; `cells` lists theirs
  bool shrink = false;      // the cases that fail
};

// A slice of the plan. Its result depends on nothing but its identity and the plan.
struct Unit {
  Format from = Format::f32;
  Format to = Format::f32;
  std::uint32_t slice = 0;  // of the pair's inputs
  std::uint32_t slices = 1;
  double weight = 1;                  // a rough cost, for the time left
  const CheckGroup* group = nullptr;  // in place of a pair, for the device and scalar suites
  const Case* saved = nullptr;        // in place of a pair
  std::optional<Conversion> swept;    // the one cell, if the slice is of all 2^32 inputs
};

// The plan that replays these cases.
Plan plan_of_cases(std::vector<Case> cases, Policy policy);

// Only what the target offers.
std::vector<Unit> divide_into_units(const Plan& plan, const Survey& survey);

// The indices of the shard's units, ascending. The shards' weights are as even as the units allow.
std::vector<std::size_t> units_of_shard(const std::vector<Unit>& units, const Shard& shard);

// Equal for two plans only if their units give the same results.
std::string plan_digest(const Plan& plan, const std::vector<Unit>& units);

}  // namespace castcheck
