// Plays a scenario on a target, beside the reference.
#pragma once

#include <functional>

#include "harness/judge/compare.h"
#include "harness/targets/target.h"

namespace castcheck {

std::vector<Outcome> expected_outcomes(const Scenario& scenario);

// Whether later steps can still be judged on a target that lacks this one.
bool only_reads(const Operation& operation);

struct Playback {
  bool supported = true;  // false if the target lacks the product, or an operation that matters
  Counts counts;
  std::optional<Fault> fault;  // the play stops at the first
  std::size_t step = 0;        // where that was
  std::string detail;
};

// A reading operation that the target lacks is passed over.
Playback play(Target& target, std::size_t variant, const Policy& policy, const Scenario& scenario,
              const std::vector<Outcome>& expected);

// The same, but it asks for an expected outcome only once the target has answered that step.
using ExpectedOutcome = std::function<const Outcome&(std::size_t step)>;
Playback play(Target& target, std::size_t variant, const Policy& policy, const Scenario& scenario,
              const ExpectedOutcome& expected);

// Drops steps and operands for as long as the scenario still fails.
Scenario shrink(Scenario scenario, const std::function<bool(const Scenario&)>& fails);

}  // namespace castcheck
