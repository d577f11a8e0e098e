// Turns merged results into findings that need no manual.
#pragma once

#include "reports/report.h"

namespace castcheck {

// Diagnoses each finding, fills in its values, neighbours and replay command, and drops the
// evidence.
void describe_findings(Report& report);

// " --exec 'python3 mine.py' --strict": what selects the report's target and judges it as before.
std::string target_and_policy_flags(const Report& report);

}  // namespace castcheck
