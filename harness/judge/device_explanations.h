// Ways in which device models and scalar helpers go wrong, each as a changed reference.
#pragma once

#include <span>

#include "harness/targets/target.h"

namespace castcheck {

struct TriedScenario {
  Scenario scenario;
  std::size_t variant = 0;
};

// Plays the sampled scenarios on the target again, judged by each explanation in turn.
Cause diagnose_check(Target& target, std::span<const TriedScenario> failing,
                     std::span<const TriedScenario> passing);

bool cause_explains(std::string_view id, Target& target, const TriedScenario& failing);

bool is_check_cause(std::string_view id);

// Whether it predicts every answer. The others say only where an answer may be wrong.
bool is_exact_check_cause(std::string_view id);

}  // namespace castcheck
