// Tries each finding's replay in a new process before it is printed, and looks for what else a
// replay needs if it does not fail.
#pragma once

#include "harness/campaign/campaign.h"

namespace castcheck {

// For a report whose findings are described. Where cases are not saved, it is the `run` command
// that must fail.
void confirm_replays(Report& report, const Plan& plan, const TargetSpec& target, unsigned jobs,
                     bool saves_cases);

}  // namespace castcheck
