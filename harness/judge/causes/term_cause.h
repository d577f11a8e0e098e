// A theory's term, as a report states it.
#pragma once

#include "harness/judge/causes/theory.h"

namespace castcheck {

// Without its counts. `probes` are inputs on which rivals may differ.
Cause cause_of_term(const Theory& theory, std::size_t term, std::span<const std::uint64_t> probes);

// For answers that need all of these. It goes with the last one's bug.
Cause joint_cause(std::span<const Cause> causes);

// Whether the explanation alone, with no scope, gives every answer of the finding's class, and so
// can stand in a known deviation.
bool vouches_for(const Theory& theory, const Explanation& explanation, const FindingKey& key,
                 const Finding& finding);

}  // namespace castcheck
