// Ways in which device models and scalar helpers go wrong, each as a changed reference.
#pragma once

#include <functional>
#include <span>

#include "harness/targets/target.h"

namespace castcheck {

struct TriedScenario {
  Scenario scenario;
  std::size_t variant = 0;
};

namespace reference {
class Device;
}

struct DeviceExplanation {
  std::string id;
  std::string text;
  // An element that it marks open may be anything.
  std::function<Outcome(reference::Device&, const Step&)> execute;
  std::size_t least_failures = 1;                         // that it must explain to be believed
  std::optional<std::pair<Start, Start>> mistaken_start;  // asked for one, it begins at the other
};

const std::vector<DeviceExplanation>& device_explanations();

// Plays the scenario on the target again, judged by the explanation.
bool accounts_for(const DeviceExplanation& explanation, Target& target, const TriedScenario& tried);

bool fails_only_when_strict(Target& target, const TriedScenario& failing);

bool cause_explains(std::string_view id, Target& target, const TriedScenario& failing);

bool is_check_cause(std::string_view id);

// Whether it predicts every answer. The others say only where an answer may be wrong.
bool is_exact_check_cause(std::string_view id);

}  // namespace castcheck
