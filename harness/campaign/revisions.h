// Tells whether work that another release did is this release's work too.
#pragma once

#include "harness/campaign/plan.h"

namespace castcheck {

// Raise it when a plan comes to divide into other units. An older journal of a plan that has
// changed is then redone whole. The first release had 1, with no platform suite; 2 had no
// checks of the starts and of the compiler's paths; 3 had no blocks; 4 had 64 slices in every
// sweep.
inline constexpr std::uint64_t kDivision = 5;

// Raise it, and kDivision, when the block suite comes to make other calls or judge by other rules.
inline constexpr std::uint64_t kBlockRevision = 1;

// Raise it, and kDivision, when the device and scalar suites come to be judged by other rules.
inline constexpr std::uint64_t kDeviceRevision = 2;

// Raise it when units come to mean other inputs, calls or checks. Those of an older journal are
// then redone. The first release had 1; 2 was of its sweeps with known deviations.
inline constexpr std::uint64_t kRevision = 3;

// Of what was asked for, and its units. A journal resumes only under the same.
std::string plan_digest(const Plan& plan, const std::vector<Unit>& units);

// Of the revision too, so that shards merge only if their units give the same results.
std::string results_digest(const Plan& plan, const std::vector<Unit>& units);

}  // namespace castcheck
