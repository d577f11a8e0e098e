// Turns merged results into findings that need no manual.
#pragma once

#include <functional>

#include "harness/judge/causes/call_causes.h"
#include "reports/report.h"

namespace castcheck {

// Settles what known deviations cover, and lets `examine` ask the target about what is left. Then
// diagnoses the other findings, fills in values, neighbours and replay commands, and drops most of
// the evidence.
void describe_findings(Report& report, const std::function<void()>& examine = {});

// What follows from the witness of a finding and of each of its parts. Do it again for a new one.
void describe_witnesses(const Report& report, const ReplayReader& replays, const FindingKey& key,
                        Finding& finding);

// Adds the values' texts for the most prominent findings, and drops the others' answers unless a
// merge is still to come. A witness from a file, a sweep or a lone input has no neighbours yet, and
// gets the nearest of the evidence for diagnosis.
void describe_nearby_answers(Report& report);

}  // namespace castcheck
