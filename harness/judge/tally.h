// Counts one cell's verdicts and groups its mismatches, in bounded memory.
#pragma once

#include <functional>

#include "harness/judge/judge.h"
#include "harness/judge/known.h"

namespace castcheck {

class Tally {
 public:
  // Adds the call's circumstances to a witness. Asked only for the simplest input so far.
  using Circumstances = std::function<void(Witness&)>;

  // The policy must outlive the tally. Set `result().flags_checked` before the first input.
  Tally(const Conversion& cell, const Policy& policy)
      : cell_(cell), policy_(policy), known_(cell, policy) {}

  // Each input goes to exactly one of the next three. Wrong inputs that follow each other in
  // ascending order form an interval.
  void conforming(const reference::Result& expected, const Sample& answer) {
    last_finding_ = nullptr;
    if (is_open(policy_, expected)) return open(expected, answer);
    ++result_.of(expected.case_class).counts.passed;
    if (known_.empty()) return;
    known_.note_conforming(expected.case_class, answer, result_.flags_checked);
  }
  void wrong(Fault fault, const reference::Result& expected, const Sample& answer,
             const Circumstances& circumstances = {});
  void unanswered(const reference::Result& expected, std::uint64_t input);

  // Evidence for diagnosis: an answer that conformed, on an input that was not open.
  void sample_match(const Sample& answer);

  bool has_wrong_answers() const;
  CellResult& result() { return result_; }

  // Moves everything into `results`.
  void finish(Results& results);

 private:
  void open(const reference::Result& expected, const Sample& answer);

  Conversion cell_;
  const Policy& policy_;
  KnownInCell known_;
  CellResult result_;
  std::map<FindingKey, Finding> findings_;
  Finding* last_finding_ = nullptr;  // of the previous input, if that was wrong
};

}  // namespace castcheck
