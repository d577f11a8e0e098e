// Matches answers against the known deviations, one input at a time. reports/recorded.h matches
// whole findings.
#pragma once

#include <bitset>

#include "harness/judge/causes/explanations.h"
#include "harness/judge/judge.h"

namespace castcheck {

class KnownInCell {
 public:
  struct Entry {
    std::size_t index;
    std::vector<Explanation> explanations;  // those with the deviation's cause
    std::bitset<kCaseClassCount> classes;   // in its scope, in this cell
    DeviationUse use;
    std::array<std::uint32_t, kCaseClassCount> tried{};  // conforming answers of runs
  };

  KnownInCell(const Conversion& cell, const Policy& policy);

  bool empty() const { return entries_.empty(); }
  const std::vector<Entry>& entries() const { return entries_; }

  // Whether a deviation covers this wrong answer. One that lists inputs says nothing of a call that
  // an input only stands for. The answer counts for as many as it speaks for.
  bool covers(Fault fault, CaseClass case_class, const Sample& answer,
              bool stands_for_a_call = false, std::uint64_t speaks_for = 1);
  // Whether one covers the bias that was measured, if there is any.
  bool covers_bias(const std::optional<Witness>& bias);

  // Whether a sweep must ask that of these answers.
  bool may_cover(Fault fault, const AnswerRun& run) const;
  // Whether any one of them speaks for all. `by_cause` says so of an entry's cause.
  using JudgedAlike = std::function<bool(const Entry&)>;
  bool judges_alike(Fault fault, const AnswerRun& run, const JudgedAlike& by_cause) const;

  // Whether the target is known to crash, hang or fail somewhere in this cell, or on this input.
  bool foresees_failure() const;
  bool foresees_failure(CaseClass case_class, std::uint64_t input) const;
  // Whether such an input need not be answered. A recorded failure is matched later, as a whole.
  bool excuses_silence(CaseClass case_class, const Interval& inputs) const;
  // Notes the deviations that should have shown on this conforming answer.
  void note_conforming(CaseClass case_class, const Sample& answer, bool flags_checked);
  void note_conforming(const AnswerRun& run);

  // The examples, and the ends of each range of inputs.
  std::vector<std::uint64_t> telling_inputs() const;

  void add_uses_to(Results& results) const;

 private:
  bool reaches(const Entry& entry, Fault fault, const AnswerRun& run) const;
  bool in_scope(const Entry& entry, CaseClass case_class, std::uint64_t input) const;
  bool entry_covers(const Entry& entry, Fault fault, CaseClass case_class,
                    const Sample& answer) const;
  bool any_explanation_gives(bool verdict, const Entry& entry, const Sample& answer) const;

  Conversion cell_;
  const Policy& policy_;
  std::vector<Entry> entries_;
};

// Those that have its cause's id, in one of its cells; none if the cause is not theirs.
std::vector<Explanation> explanations_named(const Deviation& deviation);

// Whether its check may be of the block suite, and its cause is one that such a check can have.
bool has_block_cause(const Deviation& deviation);

// Whether its cause says which answers are wrong, and not only which may be.
bool names_each_wrong_answer(const Deviation& deviation);

// Why it would let a new fault pass in this report; empty if it would not.
std::string why_wide(const Deviation& deviation, const Report& report);

// Whether its scope has the key's cell or check.
bool is_about(const Deviation& deviation, const FindingKey& key);

}  // namespace castcheck
