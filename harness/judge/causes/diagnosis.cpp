#include "harness/judge/causes/diagnosis.h"

#include <algorithm>

#include "harness/cases/inputs.h"
#include "harness/judge/causes/platforms.h"

namespace castcheck {

Diagnosis::Diagnosis(const CellEvidence& evidence, SearchBudget& budget)
    : evidence_(evidence), list_(explanations_for(evidence.cell, evidence.policy)) {
  keep_fitting_platforms(evidence, list_);
  theories_[0] = find_theory(evidence, Aspect::values, list_, budget);
  theories_[1] = {&evidence, Aspect::flags};
  const auto has_wrong_flags = [&](const Row& row) { return theories_[1].is_wrong(row); };
  if (std::none_of(evidence.rows.begin(), evidence.rows.end(), has_wrong_flags)) return;
  // What makes the values wrong is the likeliest reason for wrong flags.
  Explanations for_flags = list_;
  for (Explanation& explanation : for_flags) {
    for (const Term& term : theories_[0].terms) {
      if (term.explanation.id == explanation.id) explanation.cost = 0;
    }
  }
  theories_[1] = find_theory(evidence, Aspect::flags, for_flags, budget);
}

Codes Diagnosis::telling_inputs() const {
  Codes inputs;
  for (const Theory& theory : theories_) {
    for (std::size_t term = 0; term < theory.terms.size(); ++term) {
      const Codes near = inputs_near(theory, term);
      inputs.insert(inputs.end(), near.begin(), near.end());
    }
  }
  sort_distinct(inputs);
  return inputs;
}

}  // namespace castcheck
