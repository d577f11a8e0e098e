// The worker's side of a campaign: cases, target and judge for one unit.
#pragma once

#include "harness/campaign/plan.h"
#include "harness/checks/elements/call_log.h"
#include "harness/targets/spec.h"

namespace castcheck {

// `cells` are those of the plan that the target offers. The target is opened for the first unit.
std::function<Results(const Unit&)> unit_runner(const Plan& plan, const CallPlan& calls,
                                                const std::vector<Conversion>& cells,
                                                const TargetSpec& spec, CallLog* log = nullptr);

// Does the slow part of starting on a unit, for the workers that this process then starts.
void prepare_unit(const Plan& plan, const Unit& unit);

// Whether a runner that has done one of them has the inputs of the other.
bool share_inputs(const Unit& a, const Unit& b);

}  // namespace castcheck
