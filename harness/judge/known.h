// Matches answers against the known deviations, one input at a time.
#pragma once

#include "harness/judge/explanations.h"
#include "harness/judge/judge.h"

namespace castcheck {

class KnownInCell {
 public:
  KnownInCell(const Conversion& cell, const Policy& policy);

  bool empty() const { return entries_.empty(); }

  // Whether a deviation covers this wrong answer.
  bool covers(Fault fault, CaseClass case_class, const Sample& answer);
  // Whether the target is known to crash, hang or fail somewhere in this cell, or on this input.
  bool foresees_failure() const;
  bool foresees_failure(CaseClass case_class, std::uint64_t input) const;
  // Notes the deviations that should have shown on this conforming answer.
  void note_conforming(CaseClass case_class, const Sample& answer, bool flags_checked);
  void note_conforming(const AnswerRun& run);

  // The examples, and the ends of each range of inputs.
  std::vector<std::uint64_t> telling_inputs() const;

  void add_uses_to(Results& results) const;

 private:
  struct Entry {
    std::size_t index;
    std::vector<Explanation> explanations;  // those with the deviation's cause
    DeviationUse use;
    std::array<std::uint32_t, kCaseClassCount> tried{};  // conforming answers of runs
  };

  bool in_scope(const Entry& entry, CaseClass case_class, std::uint64_t input) const;
  bool any_explanation_gives(bool verdict, const Entry& entry, const Sample& answer) const;

  Conversion cell_;
  const Policy& policy_;
  std::vector<Entry> entries_;
};

// Whether its scope has the key's cell or check.
bool is_about(const Deviation& deviation, const FindingKey& key);

}  // namespace castcheck
