// Whether a converter's answers are those of a platform other than the one that it was checked for.
#pragma once

#include "harness/judge/causes/evidence.h"

namespace castcheck {

// Between the two standard profiles, add_other_cells does this job.
std::vector<Profile> other_platforms(const Conversion& cell);

// Whether the cell gives every answer. One that the cell leaves open must be its own too, unless
// the evidence's cell leaves it open as well.
bool gives_every_answer(const Conversion& cell, const Policy& policy, const CellEvidence& evidence);

// "Behaves as" speaks of every answer, so this takes out each platform that one of them
// contradicts.
void keep_fitting_platforms(const CellEvidence& evidence, Explanations& list);

}  // namespace castcheck
