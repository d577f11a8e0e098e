// The target's answers around a witness, which report.html plots.
#pragma once

#include "reports/report.h"

namespace castcheck {

inline constexpr std::size_t kNearbyEachSide = 6;

// Only a wrong value makes a plot.
inline bool has_wrong_value(Fault fault, const Witness& witness) {
  return fault == Fault::value ||
         (fault == Fault::position && witness.answer.got != witness.expected);
}

// Adds the values' texts for the most prominent findings, and drops the others' answers unless a
// merge is still to come. A witness from a file, a sweep or a lone input has no neighbours yet, and
// gets the nearest of the evidence for diagnosis.
void describe_nearby_answers(Report& report);

}  // namespace castcheck
