// A cell's known deviations, as the solver can be told of them.
#pragma once

#include "harness/checks/proof/question.h"
#include "harness/judge/causes/explanations.h"

namespace castcheck {

struct KnownExcuses {
  // Each passes over just what its deviation covers.
  std::vector<Excuse> exact;
  // The whole scopes of those with a cause. A cause can judge an answer, though no circuit may.
  std::vector<Excuse> of_causes;
  // The whole scopes of those with digests alone, which can judge only the level's answers.
  std::vector<Excuse> of_digests;
};

KnownExcuses excuses_for(const Conversion& cell, const Policy& policy);

// The classes in which a circuit gives the explanation's answers, and that circuit; if there is
// one.
std::optional<Excuse> excuse_of_cause(const Explanation& explanation, const Conversion& cell,
                                      const Policy& policy);

// Those that have this class and fault in their scope, narrowed to the class.
std::vector<Excuse> excuses_about(const std::vector<Excuse>& excuses, CaseClass case_class,
                                  Fault fault);

}  // namespace castcheck
