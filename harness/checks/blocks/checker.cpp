#include "harness/checks/blocks/checker.h"

#include "harness/cases/inputs.h"
#include "harness/judge/blocks/tally.h"
#include "harness/judge/blocks/tensor.h"
#include "harness/judge/blocks/uncoded.h"
#include "harness/os/clock.h"
#include "harness/targets/buffers.h"

namespace castcheck {
namespace {

class BlockChecker {
 public:
  BlockChecker(Target& target, const Policy& policy, const BlockCell& cell)
      : target_(target),
        cell_(cell),
        strict_(policy.strict),
        tally_(cell, policy, results_, target.is_bit_exact()) {
    if (variants_.empty()) variants_.emplace_back();
  }

  void run(BlockCase call) {
    if (failures_left_ <= 0) return tally_.unanswered(call);
    const BlockCodes question = call.question();
    try {
      call.variant = variants_.front();
      BlockCodes answers = answers_to(call, question);
      // A block is counted once, by the first instruction set that gets any of the call wrong.
      bool is_chosen = false;
      for (std::size_t i = 1; i < variants_.size() && !is_chosen; ++i) {
        call.variant = variants_[i];
        BlockCodes others = answers_to(call, question);
        if (others == answers) continue;
        is_chosen = tally_.has_wrong_answer(answers);
        if (is_chosen || !tally_.has_wrong_answer(others)) continue;
        return tally_.add(others, std::make_shared<BlockCase>(std::move(call)));
      }
      call.variant = variants_.front();
      tally_.add(answers, std::make_shared<BlockCase>(std::move(call)));
    } catch (const TargetFailure& failure) {
      failures_left_ -= cost_of(failure.fault);
      has_failed_ = true;
      tally_.add_failure(failure, call, [&] { return narrowed(call, failure.fault); });
    }
  }

  // A few answers fit too many causes.
  void gather_evidence() {
    if (!tally_.has_findings() || has_failed_) return;
    level_calls(cell_, Level::quick, kDefaultSeed, [&](const BlockCase& call) {
      const std::optional<BlockCodes> answers = has_failed_ ? std::nullopt : ask(call);
      has_failed_ = !answers;
      if (answers) tally_.add_evidence(*answers);
    });
  }

  // With the parts of the exhaustive pass that this work is one of, if it is.
  Results finish(std::uint32_t sweep_parts = 0) {
    tally_.finish([this](const BlockCase& call) { return ask(call); });
    CheckResult& check = results_.checks[{Suite::block, name(cell_)}];
    check.sweep_parts = sweep_parts;
    check.swept_parts = sweep_parts > 0 && check.counts.unchecked == 0 ? 1 : 0;
    results_.seconds[name(cell_)] = watch_.seconds();
    return std::move(results_);
  }

  Results finish_without_causes() {
    tally_.finish_counts();
    return std::move(results_);
  }

 private:
  // A crash costs a restart, and a hang a timeout, so after some the rest is given up.
  static constexpr int kBudgetOfFailures = 1024;
  static int cost_of(Fault fault) {
    return fault == Fault::hang        ? kBudgetOfFailures
           : fault == Fault::bad_reply ? 1
                                       : kBudgetOfFailures / 8;
  }

  BlockCodes answers_to(const BlockCase& call, const BlockCodes& question) {
    const auto named = std::find(variants_.begin(), variants_.end(), call.variant);
    const Layout layout{
        .variant = named == variants_.end() ? 0 : std::size_t(named - variants_.begin()),
        .offset = call.offset,
        .edge = call.edge,
        .clears_outputs = call.clears_outputs};
    UncodedBlocks uncoded;
    BlockCodes answers =
        CallBuffers::of_this_thread().call(target_, cell_, layout, question, &uncoded);
    require_open(cell_, answers, uncoded, strict_);
    return answers;
  }

  std::optional<BlockCodes> ask(const BlockCase& call) try {
    return answers_to(call, call.question());
  } catch (const TargetFailure&) {
    return std::nullopt;
  }

  std::optional<Fault> fault_of_call(const BlockCase& call) try {
    if (takes_shape(cell_, call.period.shape)) answers_to(call, call.question());
    return std::nullopt;
  } catch (const TargetFailure& failure) {
    return failure.fault;
  }

  // The first of its blocks that fails alone, if one does.
  BlockCase narrowed(const BlockCase& call, Fault fault) {
    constexpr std::size_t kMostTried = 600;
    const BlockCodes question = call.question();
    const TensorBlocks blocks(cell_, question);
    Block block;
    for (std::size_t i = 0; i < std::min(blocks.size(), kMostTried) && fault != Fault::hang; ++i) {
      blocks.read(i, block);
      BlockCase alone = lone_case(cell_, block);
      alone.edge = call.edge;
      alone.variant = call.variant;
      const std::optional<Fault> met = fault_of_call(alone);
      if (met == fault) return alone;
      if (met == Fault::hang) break;  // each further one would cost a timeout
    }
    return call;
  }

  Target& target_;
  BlockCell cell_;
  bool strict_;
  Results results_;
  BlockTally tally_;
  std::vector<std::string> variants_ = target_.variants();
  Stopwatch watch_;
  int failures_left_ = kBudgetOfFailures;
  bool has_failed_ = false;
};

}  // namespace

Results check_blocks(Target& target, const Policy& policy, const BlockCell& cell, Level level,
                     std::uint64_t seed) {
  BlockChecker checker(target, policy, cell);
  level_calls(cell, level, seed, [&](BlockCase call) { checker.run(std::move(call)); });
  return checker.finish(gets_every_code(cell) ? 1 : 0);
}

Results sweep_blocks(Target& target, const Policy& policy, const BlockCell& cell,
                     std::uint32_t slice) {
  BlockChecker checker(target, policy, cell);
  sweep_calls(cell, slice, [&](BlockCase call) { checker.run(std::move(call)); });
  checker.gather_evidence();
  return checker.finish(kBlockSweepSlices);
}

Results check_block_case(Target& target, const Policy& policy, BlockCase saved, Causes causes) {
  const std::optional<BlockCell> served = target.serving(saved.cell);
  if (!served || !takes_shape(*served, saved.period.shape))
    return {.checks = {{{Suite::block, name(saved.cell)}, {{.unchecked = 1}}}}};
  saved.cell = *served;
  BlockChecker checker(target, policy, saved.cell);
  checker.run(std::move(saved));
  if (causes == Causes::unwanted) return checker.finish_without_causes();
  checker.gather_evidence();
  return checker.finish();
}

}  // namespace castcheck
