#include "harness/judge/check_tally.h"

#include <utility>

#include "harness/judge/known.h"
#include "harness/scripts/script.h"
#include "model/digest.h"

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
    if (deviation.judges_each_answer() && is_about(deviation, key_) &&
        (target != nullptr || !needs_target))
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
  check_.open_hash += comparison.open_hash;
  if (!comparison.fault) {
    check_.counts += counts;
    return false;
  }
  const std::uint64_t wrong = counts.mismatched;
  const std::vector<std::size_t> known = covering(*comparison.fault, failed);
  for (const std::size_t index : known) results_.deviations[index].matched += wrong;
  if (!known.empty()) counts.known = std::exchange(counts.mismatched, 0);
  check_.counts += counts;

  key_.fault = *comparison.fault;
  Finding& finding = (known.empty() ? results_.findings : results_.excused)[key_];
  if (finding.count == 0 && known.empty() && witness) finding.witness = witness();
  finding.count += wrong;
  // A log has no scenario to tell its steps apart, but they come in a fixed order.
  const std::uint64_t place = failed.scenario.steps.empty() ? mix(check_.counts.answered())
                                                            : digest(write_script(failed.scenario));
  finding.digest.add(Format::u64, place,
                     {wrong, answer_hash(place, comparison.wrong_hash, kNoFlags)});
  return known.empty();
}

}  // namespace castcheck
