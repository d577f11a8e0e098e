// Whether two reports have the same wrong answers under one key.
#pragma once

#include <set>

#include "reports/results.h"

namespace castcheck {

// The key's findings and known wrong answers as one; its count is 0 if there are none.
Finding all_wrong(const Results& results, const FindingKey& key);

// The keys under which deviations cover something, or may.
std::set<FindingKey> known_keys(const Results& results);

// Whether a failed call in the key's cell or check may have kept something from being tried.
bool hides_inputs(const Results& results, FindingKey key);

struct Likeness {
  bool same_trials = false;   // every input was answered in both, and judged alike
  bool same_judging = false;  // the policy, and whether there were flags
  bool exhaustive = false;
  bool swept = false;  // in the old run, whose sample is then not of the lowest hashes
};

struct AnswerChange {
  bool has_new_answer = false;  // a wrong one that the old report cannot have had
  std::string text;             // empty if no change shows
};

AnswerChange compare_answers(const FindingKey& key, const Finding& old, const Finding& now,
                             const Likeness& likeness);

}  // namespace castcheck
