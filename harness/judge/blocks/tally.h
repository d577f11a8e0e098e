// Counts one cell's blocks, whether their answers come from a target or from files.
#pragma once

#include "harness/judge/blocks/evidence.h"
#include "harness/judge/causes/blocks/theory.h"
#include "harness/judge/check_tally.h"

namespace castcheck {

// Makes a further call. Nothing if it fails.
using AskForBlocks = std::function<std::optional<BlockCodes>(const BlockCase&)>;

class BlockTally {
 public:
  // It counts into `results`, under the cell's name. With `exact` there is no tolerance at all.
  BlockTally(const BlockCell& cell, const Policy& policy, Results& results, bool exact = false);

  void add(const Block& block);
  // A whole tensor with its answers, and the call that gave them if there was one.
  void add(const BlockCodes& codes, const std::shared_ptr<const BlockCase>& call = nullptr);
  // Only the tensor scale of these, whose inputs may be a few that have the tensor's own.
  void add_tensor_scale(const BlockCodes& codes, const std::shared_ptr<const BlockCase>& call);
  // `witness` is asked for the first of each kind.
  void add_failure(const TargetFailure& failure, const BlockCase& call,
                   const std::function<BlockCase()>& witness);
  void unanswered(const BlockCase& call);

  // Answers that only serve to test causes.
  void add_evidence(const BlockCodes& codes);
  // Counts nothing.
  bool has_wrong_answer(const BlockCodes& codes);

  // Whether any that was added is wrong, and not known.
  bool has_findings() const { return has_findings_; }

  // Completes the counts, and gives each finding its causes and witnesses. Only once.
  void finish(const AskForBlocks& ask = {});
  // Or only the first of those.
  void finish_counts();

 private:
  struct Origin {
    std::shared_ptr<const BlockCase> call;
    std::size_t blocks = 1;  // in its tensor
    bool counted = true;
  };

  void take_tensor(const BlockCodes& codes, Origin origin);
  void take(const Block& block, const Origin& origin);
  void hash_open_answers(const Block& block, const Footing& footing);
  void count_wrong(const Block& block, Fault fault, std::span<JudgedAnswer> wrong);
  void count_wrong_tensor_scale(const BlockCodes& codes, std::uint32_t expected,
                                const Origin& origin);
  void keep(const Block& block, const Footing& footing, const Origin& origin);
  const BlockExplanations& explanations_named(const std::string& id);
  void note_exercised_deviations(bool has_called);

  BlockCell cell_;
  CheckKey key_;
  const Policy& policy_;
  Results& results_;
  Rigour rigour_;
  BlockJudge judge_;
  CheckTally tally_;
  CheckResult right_;  // what has passed or is open, until the end
  bool has_findings_ = false;
  bool has_further_evidence_ = false;

  std::vector<Ruling> rulings_;      // of the lanes of the block in hand
  std::vector<JudgedAnswer> wrong_;  // likewise, after its scale
  std::uint64_t blocks_met_ = 0;
  BlockSample right_blocks_;
  BlockSample wrong_scales_;
  BlockSample wrong_lanes_;
  BlockSample uncounted_;  // that are wrong
  Finding of_tensor_scales_;

  BlockPredictor predictor_;
  std::map<std::string, BlockExplanations> named_;
};

}  // namespace castcheck
