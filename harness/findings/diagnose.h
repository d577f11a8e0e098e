// Tests every explanation against a cell's sampled mismatches and matches.
#pragma once

#include "reports/report.h"

namespace castcheck {

// Sets the cause of each conversion finding that has a wrong answer.
void diagnose(Results& results, const Policy& policy);

}  // namespace castcheck
