// Has workers ask the target about a report's failing cells again, to find their causes.
#pragma once

#include "harness/campaign/plan.h"

namespace castcheck {

// Of many failing cells it takes some of each pair, and leaves the rest to their samples.
void examine_findings(Report& report, const Plan& plan, const TargetSpec& target, unsigned jobs);

}  // namespace castcheck
