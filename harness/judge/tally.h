// The one tally of conversions: it counts a cell's verdicts and groups its mismatches, in bounded
// memory, whether the answers come from calls, a sweep or a file.
#pragma once

#include <functional>

#include "harness/judge/known.h"

namespace castcheck {

class Tally {
 public:
  // Adds the call's circumstances to a witness. Asked only for the simplest input so far.
  using Circumstances = std::function<void(Witness&)>;

  // The policy must outlive the tally.
  Tally(const Conversion& cell, const Policy& policy, bool flags_checked = false)
      : cell_(cell),
        policy_(policy),
        known_(cell, policy),
        result_{.flags_checked = flags_checked} {}

  // Judges and counts an answer that was given once, and keeps it as evidence.
  void add(const reference::Result& expected, const Sample& answer,
           const Circumstances& circumstances = {});

  // An input that has been judged goes to exactly one of the next three. Wrong inputs that follow
  // each other in ascending order form an interval.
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

  // The same three for runs, which must ascend. Without known deviations, their time does not grow
  // with their length. `differing` throws std::logic_error if the exact model finds an answer
  // right.
  void conforming(const AnswerRun& run);
  void differing(const AnswerRun& run);
  void unanswered(const AnswerRun& run);

  // Evidence for diagnosis: an answer that conformed, on an input that was not open.
  void sample_match(const Sample& answer);

  // The inputs may repeat, so their number cannot show that every code was tried.
  void note_repeats() { result_.enumerated = false; }

  bool has_wrong_answers() const;

  // Moves everything into `results`.
  void finish(Results& results);

 private:
  void open(const reference::Result& expected, const Sample& answer);
  void note_open_differing(CaseClass case_class, std::uint64_t count, const Sample& example);
  Finding* count_wrong(Fault fault, const reference::Result& expected, const Sample& answer,
                       const Circumstances& circumstances);
  Finding* count_wrong(const AnswerRun& run, const Sample& answer);
  std::uint64_t sample_wrong(const AnswerRun& run);

  Conversion cell_;
  const Policy& policy_;
  KnownInCell known_;
  CellResult result_;
  std::map<FindingKey, Finding> findings_;
  Finding* last_finding_ = nullptr;  // of the previous input, if that was wrong
  std::optional<std::uint64_t> last_added_;
  std::array<std::uint64_t, kCaseClassCount> wrong_runs_{};
};

}  // namespace castcheck
