// Judges a target by the scenarios of the device and scalar suites.
#pragma once

#include "harness/cases/scenarios/groups.h"
#include "harness/targets/target.h"
#include "reports/policy.h"

namespace castcheck {

// `scenarios` gives its own to the sink.
Results check_scenarios(Target& target, const Policy& policy, Suite suite,
                        const std::function<void(ScenarioSink&)>& scenarios);

}  // namespace castcheck
