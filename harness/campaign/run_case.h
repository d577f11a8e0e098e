// Replays one saved case in a worker.
#pragma once

#include "harness/cases/case.h"
#include "harness/targets/target.h"
#include "reports/policy.h"

namespace castcheck {

// A script is always shrunk. With `shrink_it`, a conversion with wrong answers is too.
Results run_case(Target& target, const Case& saved, const Policy& policy, bool shrink_it);

}  // namespace castcheck
