#include "harness/judge/known.h"

#include <fnmatch.h>

#include <algorithm>
#include <span>

namespace castcheck {

KnownInCell::KnownInCell(const Conversion& cell, const Policy& policy)
    : cell_(cell), policy_(policy) {
  for (std::size_t index = 0; index < policy.known.size(); ++index) {
    const Deviation& deviation = policy.known[index];
    if (!is_about(deviation, {.cell = cell})) continue;
    Entry& entry = entries_.emplace_back(Entry{index});
    if (deviation.cause.empty()) continue;
    entry.explanations = explanations_for(cell, policy);
    std::erase_if(entry.explanations,
                  [&](const Explanation& e) { return e.id != deviation.cause; });
  }
}

bool KnownInCell::in_scope(const Entry& entry, CaseClass case_class, std::uint64_t input) const {
  const Deviation& deviation = policy_.known[entry.index];
  const auto holds_input = [&](const Interval& i) { return i.first <= input && input <= i.last; };
  return (deviation.classes.empty() ||
          std::count(deviation.classes.begin(), deviation.classes.end(), case_class) > 0) &&
         (deviation.inputs.empty() ||
          std::any_of(deviation.inputs.begin(), deviation.inputs.end(), holds_input));
}

bool KnownInCell::any_explanation_gives(bool verdict, const Entry& entry,
                                        const Sample& answer) const {
  const Deviation& deviation = policy_.known[entry.index];
  return deviation.cause.empty() ||
         std::any_of(entry.explanations.begin(), entry.explanations.end(),
                     [&](const Explanation& e) {
                       return predicts(e, policy_, cell_, deviation.fault, answer) == verdict;
                     });
}

bool KnownInCell::covers(Fault fault, CaseClass case_class, const Sample& answer) {
  bool covered = false;
  for (Entry& entry : entries_) {
    if (policy_.known[entry.index].fault == fault && in_scope(entry, case_class, answer.input) &&
        any_explanation_gives(true, entry, answer)) {
      entry.use = {true, entry.use.matched + 1};
      covered = true;
    }
  }
  return covered;
}

bool KnownInCell::foresees_failure() const {
  return std::any_of(entries_.begin(), entries_.end(), [&](const Entry& entry) {
    return !has_answer(policy_.known[entry.index].fault);
  });
}

bool KnownInCell::foresees_failure(CaseClass case_class, std::uint64_t input) const {
  return std::any_of(entries_.begin(), entries_.end(), [&](const Entry& entry) {
    return !has_answer(policy_.known[entry.index].fault) && in_scope(entry, case_class, input);
  });
}

void KnownInCell::note_conforming(CaseClass case_class, const Sample& answer, bool flags_checked) {
  for (Entry& entry : entries_) {
    const Deviation& deviation = policy_.known[entry.index];
    const bool of_flags =
        deviation.fault == Fault::flags || deviation.fault == Fault::accumulated_flags;
    if (entry.use.exercised || (of_flags && !flags_checked)) continue;
    if (deviation.example && *deviation.example != answer.input) continue;
    entry.use.exercised = in_scope(entry, case_class, answer.input) &&
                          (deviation.example || any_explanation_gives(false, entry, answer));
  }
}

void KnownInCell::note_conforming(const AnswerRun& run) {
  // Testing a cause takes the exact model, so past these only a run's first answer is tried.
  constexpr std::uint32_t kTriedInAClass = 4096;
  for (Entry& entry : entries_) {
    const Deviation& deviation = policy_.known[entry.index];
    // A run has no flags and one position, and an example is for whoever runs telling_inputs().
    const bool can_show = deviation.fault == Fault::value || !has_answer(deviation.fault);
    if (entry.use.exercised || deviation.example || !can_show) continue;
    std::uint32_t& tried = entry.tried[static_cast<std::size_t>(run.case_class)];
    for (const Interval& scope :
         deviation.inputs.empty() ? std::span(&run.inputs, 1) : std::span(deviation.inputs)) {
      std::uint64_t from = std::max(scope.first, run.inputs.first);
      while (from <= std::min(scope.last, run.inputs.last) && !entry.use.exercised) {
        const std::optional<Sample> answer = run.first_from(from);
        if (!answer || !in_scope(entry, run.case_class, answer->input)) break;
        entry.use.exercised = any_explanation_gives(false, entry, *answer);
        if (++tried > kTriedInAClass) break;
        from = answer->input + 1;
      }
    }
  }
}

std::vector<std::uint64_t> KnownInCell::telling_inputs() const {
  std::vector<std::uint64_t> inputs;
  for (const Entry& entry : entries_) {
    const Deviation& deviation = policy_.known[entry.index];
    if (deviation.example) inputs.push_back(*deviation.example);
    for (const Interval& scope : deviation.inputs)
      inputs.insert(inputs.end(), {scope.first, scope.last});
  }
  return inputs;
}

void KnownInCell::add_uses_to(Results& results) const {
  for (const Entry& entry : entries_) {
    if (entry.use.exercised) results.deviations[entry.index] = entry.use;
  }
}

bool is_about(const Deviation& deviation, const FindingKey& key) {
  if (key.suite == Suite::conversion)
    return deviation.check.empty() && deviation.cells.matches(key.cell);
  return ::fnmatch(deviation.check.c_str(), key.check.c_str(), 0) == 0;
}

}  // namespace castcheck
