// The device and scalar suites as scripts, for a device that cannot be called.
#pragma once

#include <functional>

#include "harness/cases/scenarios/groups.h"
#include "reports/policy.h"

namespace castcheck {

using ScenarioWriter = std::function<void(const std::string& check, const Scenario&)>;

// At most `most` scenarios of each check, on one product and without peek_status, which no real
// device has. A scalar check's operations make one scenario.
void choose_scenarios(Suite suite, const SuiteOptions& options, Product product,
                      std::optional<std::size_t> most, const ScenarioWriter& write);

// Judges the results that a copy of the script `asked` carries. Returns the number of its first
// line that lacks all or part of a result. Throws if its operations are not those that were asked.
std::optional<std::size_t> judge_answered_script(const std::string& asked,
                                                 const std::string& answered, const CheckKey& check,
                                                 const Policy& policy, Results& results);

}  // namespace castcheck
