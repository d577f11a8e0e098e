// Turns merged results into findings that need no manual.
#pragma once

#include "reports/report.h"

namespace castcheck {

// Diagnoses each finding, fills in its values, neighbours and replay command, and drops the
// evidence.
void describe_findings(Report& report);

// Two parts of that. The first sets the cause of each conversion finding that has a wrong answer.
void diagnose(Results& results, const Policy& policy);

// Adds the values' texts for the most prominent findings, and drops the others' answers unless a
// merge is still to come. A witness from a file, a sweep or a lone input has no neighbours yet, and
// gets the nearest of the evidence for diagnosis.
void describe_nearby_answers(Report& report);

// " --exec 'python3 mine.py' --strict": what selects the report's target and judges it as before.
std::string target_and_policy_flags(const Report& report);

}  // namespace castcheck
