// From a cell's answers to the causes of its findings.
#pragma once

#include <bitset>

#include "harness/judge/causes/search.h"
#include "harness/judge/causes/unexplained.h"

namespace castcheck {

// Inputs that do not always get one answer. They are no evidence for a theory.
struct UnsteadyInputs {
  std::set<std::uint64_t> inputs;
  std::bitset<kCaseClassCount> classes;  // in which that is the rule

  bool has(const Row& row) const {
    return classes[static_cast<std::size_t>(row.right.case_class)] ||
           inputs.contains(row.answer.input);
  }
};

struct Unsteadiness {
  UnsteadyInputs in_one_call;  // when it is made again
  UnsteadyInputs between_calls;
  bool follows_the_call = true;  // and not the time, or what came before
};

using CellFindings = std::vector<std::pair<FindingKey, Finding*>>;

class Diagnosis {
 public:
  // The evidence must outlive it, and stay as it is.
  Diagnosis(const CellEvidence& evidence, SearchBudget& budget);

  const Theory& theory(Aspect aspect) const { return theories_[static_cast<std::size_t>(aspect)]; }

  // Inputs that would put the theories to the test, and tell them from their rivals.
  Codes telling_inputs() const;

  struct Basis {
    bool examined = false;  // the evidence has all of the findings' answers, or all that it could
    Unsteadiness unsteady;
    std::span<const std::uint64_t> probes;  // further inputs on which rivals may differ
  };

  // Gives each finding its cause, or splits it by causes.
  void explain(const CellFindings& findings, const Basis& basis) const;

 private:
  const CellEvidence& evidence_;
  Explanations list_;
  std::array<Theory, 2> theories_;
};

// rivals.cpp

// Each wrong input of the term that is chosen, with one bit flipped or one step away.
Codes inputs_near(const Theory& theory, std::size_t term);

struct Rival {
  const Term* term;
  std::uint64_t input;  // on which it predicts something else
};

// The alike terms that fit all of the evidence as well, and differ on some input of the pool.
std::vector<Rival> rivals_of(const Theory& theory, std::size_t term,
                             std::span<const std::uint64_t> pool);

// remedy.cpp: the flags under which every answer is right, such as "--sat on"; or nothing.
std::string remedy_for(const CellEvidence& evidence);

}  // namespace castcheck
