// Causes that lie in the call, and not in the input.
#pragma once

#include "reports/results.h"

namespace castcheck {

// All that is known of a fault of position until it is shown to repeat. `nature` is an id and
// words for what its wrong answers have in common, or empty.
Cause varying_cause(const std::pair<std::string, std::string>& nature);

Cause unrepeatable_cause();

// Of a varying one: it has been seen to follow the call.
void blame_position(Cause& cause);

// Takes in what replaying the witness has shown.
void learn_from_replay(const FindingKey& key, const Witness& witness, Cause& cause);

}  // namespace castcheck
