// The target's answers around a witness, which report.html plots.
#pragma once

#include "reports/report.h"

namespace castcheck {

// Adds the values' texts for the most prominent findings, and drops the others' answers unless a
// merge is still to come. A witness from a file, a sweep or a lone input has no neighbours yet, and
// gets the nearest of the evidence for diagnosis.
void describe_nearby_answers(Report& report);

}  // namespace castcheck
