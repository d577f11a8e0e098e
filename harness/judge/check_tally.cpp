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
    const bool needs_target = check.suite != Suite::block &&
                              (!deviation.cause.empty() || deviation.fault != Fault::value);
    if (deviation.judges_each_answer() && is_about(deviation, key_) &&
        (target != nullptr || !needs_target))
      deviations_.push_back(index);
  }
}

std::vector<std::size_t> CheckTally::covering(
    Fault fault, const std::function<bool(const std::string&)>& explains) const {
  std::vector<std::size_t> indices = deviations_;
  std::erase_if(indices, [&](std::size_t index) {
    const Deviation& deviation = policy_.known[index];
    if (deviation.fault != fault) return true;
    return !deviation.cause.empty() && !(has_answer(fault) && explains(deviation.cause));
  });
  return indices;
}

std::vector<std::size_t> CheckTally::covering(Fault fault, const TriedScenario& failed) const {
  return covering(fault,
                  [&](const std::string& id) { return cause_explains(id, *target_, failed); });
}

bool CheckTally::add(const Comparison& comparison, const TriedScenario& failed,
                     const std::function<Witness()>& witness) {
  Counts counts = comparison.counts;
  for (const std::size_t index : deviations_) results_.deviations[index].exercised = true;
  check_.open_hash += comparison.open_hash;
  const std::uint64_t wrong = comparison.fault ? std::exchange(counts.mismatched, 0) : 0;
  check_.counts += counts;
  if (!comparison.fault) return false;
  // A log has no scenario to tell its steps apart, but they come in a fixed order.
  const std::uint64_t place = failed.scenario.steps.empty() ? mix(check_.counts.answered() + wrong)
                                                            : digest(write_script(failed.scenario));
  return add_wrong(*comparison.fault, place,
                   {wrong, answer_hash(place, comparison.wrong_hash, kNoFlags)},
                   covering(*comparison.fault, failed), witness);
}

bool CheckTally::add_wrong(Fault fault, std::uint64_t place, const AnswerSum& answers,
                           const std::vector<std::size_t>& known,
                           const std::function<Witness()>& witness) {
  for (const std::size_t index : known) results_.deviations[index].matched += answers.count;
  (known.empty() ? check_.counts.mismatched : check_.counts.known) += answers.count;
  key_.fault = fault;
  Finding& finding = (known.empty() ? results_.findings : results_.excused)[key_];
  if (finding.count == 0 && known.empty() && witness) finding.witness = witness();
  finding.count += answers.count;
  finding.digest.add(Format::u64, place, answers);
  return known.empty();
}

}  // namespace castcheck
