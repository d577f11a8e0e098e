// A converter as a whole: the reference, with some explanations acting on it, each in its scope.
#pragma once

#include "harness/judge/causes/scope.h"

namespace castcheck {

struct Term {
  Explanation explanation;
  Scope scope;
  int cost = 0;
  std::vector<Term> alike;  // others that the search could not tell from it
};

struct Theory {
  const CellEvidence* evidence = nullptr;
  Aspect aspect = Aspect::values;
  std::vector<Term> terms;  // by stage

  void add(Term term);
  int cost() const;

  // With `more` acting too, in its stage, and `without` left out.
  reference::Result predict(const Row& row, const Term* more = nullptr,
                            const Term* without = nullptr) const;
  reference::Result predict_by(const Term& alone, const Row& row) const;

  bool agrees(const Row& row, const reference::Result& predicted) const {
    return evidence->agrees(aspect, row, predicted);
  }
  bool is_wrong(const Row& row) const {
    return evidence->binds(aspect, row) && !agrees(row, row.right);
  }

  struct Blame {
    std::size_t term = 0;
    bool together = false;  // the answer needs another term too
  };

  // For a wrong answer. Nothing if the theory does not predict it.
  std::optional<Blame> blame(const Row& row) const;

 private:
  template <class Predict>
  reference::Result by_either_draw(const Row& row, Predict predict_from) const;
  reference::Result follow(Trace trace, const Row& row, const Term* more,
                           const Term* without) const;
  void act(const Term& term, const Row& row, Trace& trace) const;
};

// Drops each term that a right answer contradicts, that is not needed, or that may well fit by
// chance. Returns the number of wrong answers that are left unexplained.
std::size_t vet(Theory& theory);

}  // namespace castcheck
