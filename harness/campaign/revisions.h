// Tells whether work that another release did is this release's work too.
#pragma once

#include "harness/campaign/plan.h"

namespace castcheck {

// Raise it when a plan comes to divide into other units. An older journal is then redone whole.
inline constexpr std::uint64_t kDivision = 1;

// Raised, for its kind, when a unit comes to mean other inputs or checks. Such units of an older
// journal are then redone.
std::uint64_t revision_of(const Plan& plan, const Unit& unit);

// Of what was asked for, and its units. A journal resumes only under the same.
std::string plan_digest(const Plan& plan, const std::vector<Unit>& units);

// Of the units' revisions too, so that shards merge only if their units give the same results.
std::string results_digest(const Plan& plan, const std::vector<Unit>& units);

}  // namespace castcheck
