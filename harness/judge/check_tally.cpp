#include "harness/judge/check_tally.h"

#include <utility>

#include "harness/judge/known.h"

namespace castcheck {

CheckTally::CheckTally(const CheckKey& check, const Policy& policy, Target* target,
                       Results& results)
    : key_{.suite = check.suite, .check = check.name},
      policy_(policy),
      target_(target),
      results_(results),
      check_(results.checks[check]) {
  for (std::size_t index = 0; index < policy.known.size(); ++index) {
    const Deviation& deviation = policy.known[index];
    const bool needs_target = !deviation.cause.empty() || deviation.fault != Fault::value;
    if (is_about(deviation, key_) && (target != nullptr || !needs_target))
      deviations_.push_back(index);
  }
}

std::vector<std::size_t> CheckTally::covering(Fault fault, const TriedScenario& failed) const {
  std::vector<std::size_t> indices = deviations_;
  std::erase_if(indices, [&](std::size_t index) {
    const Deviation& deviation = policy_.known[index];
    if (deviation.fault != fault) return true;
    return !deviation.cause.empty() &&
           !(has_answer(fault) && cause_explains(deviation.cause, *target_, failed));
  });
  return indices;
}

bool CheckTally::add(const Comparison& comparison, const TriedScenario& failed,
                     const std::function<Witness()>& witness) {
  Counts counts = comparison.counts;
  for (const std::size_t index : deviations_) results_.deviations[index].exercised = true;
  if (comparison.fault) {
    const std::vector<std::size_t> known = covering(*comparison.fault, failed);
    for (const std::size_t index : known) results_.deviations[index].matched += counts.mismatched;
    if (!known.empty()) counts.known = std::exchange(counts.mismatched, 0);
  }
  check_.counts += counts;
  if (counts.mismatched == 0) return false;
  key_.fault = *comparison.fault;
  Finding& finding = results_.findings[key_];
  if (finding.count == 0 && witness) finding.witness = witness();
  finding.count += counts.mismatched;
  return true;
}

}  // namespace castcheck
