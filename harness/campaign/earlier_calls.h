// Looks for the calls that a fault needs before its own.
#pragma once

#include "harness/campaign/campaign.h"

namespace castcheck {

// Thrown through a search when SIGINT or SIGTERM has stopped its workers.
struct Interrupted {};

// Whether the witness's saved case shows its fault, each in a new process.
std::vector<bool> cases_show(const std::vector<std::pair<FindingKey, Witness>>& findings,
                             const Policy& policy, const TargetSpec& target, unsigned jobs);

// Whether two new processes both give the witness's wrong value, in the same places of its call.
// Random answers can show in a long call every time, but not in the same places.
std::vector<bool> cases_repeat(const std::vector<std::pair<FindingKey, Witness>>& findings,
                               const Policy& policy, const TargetSpec& target, unsigned jobs);

class EarlierCalls {
 public:
  // `offered` are the plan's cells that the target has.
  EarlierCalls(const Plan& plan, const CallPlan& calls, const std::vector<Conversion>& offered,
               const TargetSpec& target)
      : plan_(plan), calls_(calls), offered_(offered), target_(target) {}

  // A witness of the same finding, with all that its case needs; nothing if none is found.
  std::optional<Witness> complete(const FindingKey& key, Witness witness);

 private:
  bool shows(const FindingKey& key, const Witness& witness) const;
  std::optional<Witness> after_repeats(const FindingKey& key, Witness witness) const;
  std::optional<Witness> logged_again(const FindingKey& key) const;
  void drop_needless_calls(const FindingKey& key, Witness& witness) const;

  const Plan& plan_;
  const CallPlan& calls_;
  const std::vector<Conversion>& offered_;
  const TargetSpec& target_;
  std::vector<SavedCall> last_found_;
  int fruitless_ = 0;
};

}  // namespace castcheck
