// Turns merged results into findings that need no manual.
#pragma once

#include "reports/report.h"

namespace castcheck {

// Fills in each finding's values, neighbours and replay command, and drops the evidence.
void describe_findings(Report& report);

}  // namespace castcheck
