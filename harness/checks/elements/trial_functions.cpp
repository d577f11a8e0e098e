// Where several functions serve a cell, an input counts once. So that one's known fault covers no
// other's, digests tell who was wrong, and one's failures cost no other its inputs.
#include "harness/checks/elements/trial.h"

#include <numeric>

#include "model/digest.h"

namespace castcheck {

std::uint32_t Trial::hash_of_function(std::size_t variant) const {
  return functions_.size() < 2 ? 0 : static_cast<std::uint32_t>(digest(functions_[variant]));
}

void Trial::note_culprit(std::uint32_t id, const Sample& answer, std::size_t variant) {
  if (functions_.size() < 2) return;
  Culprits& culprits = culprits_[id];
  if (culprits.functions[variant]) return;
  if (culprits.functions.none()) culprits.first_hash = answer.hash();
  culprits.functions.set(variant);
  culprits.differ = culprits.differ || answer.hash() != culprits.first_hash;
  culprits.hash += answer_hash(answer.hash(), hash_of_function(variant), 0);
}

// Functions that are all wrong alike hash as one does, as they do in a sweep.
std::uint32_t Trial::hash_of_culprits(std::uint32_t id) const {
  const auto found = culprits_.find(id);
  if (found == culprits_.end()) return 0;
  const Culprits& culprits = found->second;
  return culprits.functions.count() == functions_.size() && !culprits.differ ? 0 : culprits.hash;
}

void Trial::ask_other_functions(FlagsMode mode) {
  if (functions_.size() < 2 || failures_.empty() || padding() == 0) return;
  std::set<std::size_t> failed;
  for (const auto& entry : failures_) failed.insert(entry.second.call->layout.variant);
  std::vector<std::uint32_t> ids(padding());
  std::iota(ids.begin(), ids.end(), 0);
  const AnswerKey key = key_of(ids);
  for (std::size_t variant = 0; variant < functions_.size(); ++variant) {
    if (failed.contains(variant)) continue;
    Made made = call(key, {0, key.size()}, {variant, mode});
    if (made.has_answers) {
      judge_elements(made, std::nullopt, true);
    } else {
      failures_.begin()->second.hash += hash_of_function(variant);
    }
  }
}

}  // namespace castcheck
