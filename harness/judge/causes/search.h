// Looks for the simplest theory that gives a cell's answers.
#pragma once

#include <set>

#include "harness/judge/causes/theory.h"

namespace castcheck {

// Shared by many cells, it keeps a whole failing matrix affordable. It counts predictions and not
// time, so that a run and a merge of its shards find the same.
struct SearchBudget {
  std::int64_t predictions_left = 20'000'000;
  std::set<std::string> found;  // ids; once it is spent, only these are tried
};

// Vetted. It may explain only a part of the wrong answers, or none.
Theory find_theory(const CellEvidence& evidence, Aspect aspect, const Explanations& list,
                   SearchBudget& budget);

}  // namespace castcheck
