// The part of a sweep that goes through the ordinary judge: boundary inputs, batches whose call
// fails, and whatever the vector loops can only suspect.
#pragma once

#include <bitset>

#include "harness/checks/sweep/sweep.h"

namespace castcheck {

class SecondLook {
 public:
  SecondLook(Target& target, const Sweep& work, const Policy& policy, std::uint32_t usual_batch,
             std::uint32_t long_batch);

  // Of the call that has this input. The first calls are usual ones, which show the target's pace.
  std::uint32_t batch_length(std::uint64_t input) const;
  // A long call is too long to search, so usual ones go on from there. Its failure counts unless
  // one of those fails on the same inputs.
  void end_long_calls(std::uint32_t first, const TargetFailure& failure);

  // Of inputs that the sweep has counted as wrong or unanswered: those marked, or all without
  // marks.
  void leave_out(std::uint32_t first, std::uint32_t count, const std::uint8_t* wrong);

  // An input that was right without flags and wrong with them; a batch with a wrong union of flags.
  bool takes_suspects() const;
  void suspect_input(std::uint32_t input) { suspects_.push_back(input); }
  void suspect_union(std::uint32_t first);

  // These count the batch, in place of the sweep. In the first, the cell's functions disagree.
  void judge_disputed_batch(std::uint32_t first) { count_batch(results_of_batch(first)); }
  void judge_failed_batch(std::uint32_t first, const TargetFailure& failure);
  // So many calls have failed that these inputs are no longer sent.
  bool has_given_up_any() const { return given_up_.any(); }
  bool has_given_up(CaseClass case_class) const {
    return given_up_[static_cast<std::size_t>(case_class)];
  }

  // `results` are the sweep's own.
  void finish(Results& results, std::uint64_t seed);

 private:
  ConversionCase batch_at(std::uint64_t input, FlagsMode mode) const;
  SavedCall call_to_save(std::uint64_t input, FlagsMode mode) const;
  void blame_call(const SavedCall& call, const TargetFailure& failure, Results& results) const;
  Results results_of_batch(std::uint32_t first);
  void count_batch(Results results);
  void complete_findings(Results& results);

  Target& target_;
  const Sweep& work_;
  const Policy& policy_;
  std::uint32_t usual_batch_;
  std::uint32_t long_batch_;
  std::uint64_t end_of_long_calls_ = ~std::uint64_t{0};
  std::optional<std::pair<SavedCall, TargetFailure>> failed_long_call_;
  Codes boundary_;
  Codes left_out_;
  Codes suspects_;
  Codes suspect_batches_;
  Results of_whole_batches_;
  int failed_batches_ = 0;
  std::bitset<kCaseClassCount> given_up_;
};

}  // namespace castcheck
