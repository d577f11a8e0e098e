// The one tally of device and scalar checks, whether the answers come from a target or a log.
#pragma once

#include <functional>

#include "harness/judge/causes/device_explanations.h"
#include "harness/judge/compare.h"

namespace castcheck {

class CheckTally {
 public:
  // It counts into `results`. Without a target, no cause can be tested and no call can fail, so
  // deviations of those kinds take no part.
  CheckTally(const CheckKey& check, const Policy& policy, Target* target, Results& results);

  // True for a fault that no deviation covers. `failed` ends with its step. `witness` is asked for
  // the first of each kind.
  bool add(const Comparison& comparison, const TriedScenario& failed = {},
           const std::function<Witness()>& witness = {});

  // A whole scenario.
  void unanswered() { ++check_.counts.unchecked; }

  // For the next place of the check's row in the device matrix.
  void mark(Mark mark) { check_.settings += static_cast<char>(mark); }

  // The deviations that cover the fault, by index. A cause is tested by playing the scenario again.
  std::vector<std::size_t> covering(Fault fault, const TriedScenario& failed) const;

  const Counts& counts() const { return check_.counts; }

 private:
  FindingKey key_;
  const Policy& policy_;
  Target* target_;
  Results& results_;
  CheckResult& check_;
  std::vector<std::size_t> deviations_;  // that are about this check
};

}  // namespace castcheck
