// The device and scalar suites cut down to scripts, for a device that cannot be called.
#pragma once

#include "harness/cases/scenarios/groups.h"

namespace castcheck {

using ScenarioWriter = std::function<void(const std::string& check, const Scenario&)>;

// At most `most` scenarios of each check, on one product and without peek_status, which is no
// operation of the vendor's. All begin at `start`, and those made for another are left out. A
// scalar check's operations make one scenario.
void choose_scenarios(Suite suite, const SuiteOptions& options, Product product, Start start,
                      std::optional<std::size_t> most, const ScenarioWriter& write);

}  // namespace castcheck
