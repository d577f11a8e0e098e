// Tests every explanation against a cell's sampled mismatches and matches.
#pragma once

#include "reports/report.h"

namespace castcheck {

// Sets the cause of each conversion finding that has a wrong answer.
void diagnose(Results& results, const Policy& policy);

// Whether `candidate` is a better account of a finding than `best`.
bool is_better_cause(const Cause& candidate, const Cause& best);

}  // namespace castcheck
