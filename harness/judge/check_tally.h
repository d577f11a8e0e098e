// The one tally of checks, whether the answers come from a target, a log or files.
#pragma once

#include <functional>

#include "harness/judge/causes/device_explanations.h"
#include "harness/judge/compare.h"

namespace castcheck {

class CheckTally {
 public:
  // It counts into `results`. Without a target, no cause of a step can be tested and no step can
  // fail, so deviations of those kinds take no part.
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

  // The same, where `explains` tests a cause.
  std::vector<std::size_t> covering(Fault fault,
                                    const std::function<bool(const std::string&)>& explains) const;

  // Wrong answers at one place of the check, which the `known` deviations cover. Otherwise as
  // add().
  bool add_wrong(Fault fault, std::uint64_t place, const AnswerSum& answers,
                 const std::vector<std::size_t>& known,
                 const std::function<Witness()>& witness = {});

  const std::vector<std::size_t>& deviations() const { return deviations_; }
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
