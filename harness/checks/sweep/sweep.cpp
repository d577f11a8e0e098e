#include "harness/checks/sweep/sweep.h"

#include <hwy/aligned_allocator.h>

#include <algorithm>
#include <bit>
#include <numeric>

#include "harness/checks/elements/exercise.h"
#include "harness/checks/sweep/oracle.h"
#include "harness/checks/sweep/stretches.h"
#include "harness/targets/buffers.h"
#include "harness/targets/guard.h"
#include "model/hash.h"

namespace castcheck {
namespace {

// Room for a target that loads a whole vector past the last input.
constexpr std::size_t kSlackInputs = 512;
constexpr std::uint32_t kInputsPerRandomCheck = 1 << 15;

// The inputs, the expected results and the output then fit in any first-level cache of 32 KiB.
std::uint32_t batch_in_cache(Format to) {
  return std::bit_floor(32768 / (sizeof(std::uint32_t) + 2 * element_size(to)));
}

class Sweeper {
 public:
  Sweeper(Target& target, const Sweep& work, const Policy& policy)
      : target_(target),
        work_(work),
        policy_(policy),
        batch_(std::min(std::max(batch_in_cache(work.cell.to), target.least_batch()), work.count)),
        size_(element_size(work.cell.to)),
        loops_(sweep_loops(size_)),
        pieces_(find_pieces(work.cell, work.first, work.count)),
        tally_(work.cell, policy),
        sorter_(work.cell, policy, batch_, tally_),
        random_{work.seed, work.first},
        inputs_(hwy::AllocateAligned<std::uint32_t>(batch_ + kSlackInputs)),
        expected_(hwy::AllocateAligned<std::uint8_t>(batch_ * size_)) {
    output_.place(0, batch_ * size_, batch_);
    const auto& all = work.boundary_inputs;
    const std::uint64_t end = std::uint64_t{work.first} + work.count;
    boundary_.assign(std::lower_bound(all.begin(), all.end(), work.first),
                     std::lower_bound(all.begin(), all.end(), end));
    for (const std::uint64_t input : KnownInCell(work.cell, policy).telling_inputs()) {
      const auto place = std::lower_bound(boundary_.begin(), boundary_.end(), input);
      const bool is_new = place == boundary_.end() || *place != input;
      if (is_new && work.first <= input && input < end) boundary_.insert(place, input);
    }
  }

  Results run() {
    for (std::uint32_t done = 0; done < work_.count; done += batch_)
      check_batch(work_.first + done);
    Results results;
    tally_.finish(results);
    add_evidence(results);
    if (failure_) {
      merge_second_look(work_.cell, results, blame_failure());
      return results;
    }
    Codes conforming;
    std::set_difference(boundary_.begin(), boundary_.end(), wrong_boundary_.begin(),
                        wrong_boundary_.end(), std::back_inserter(conforming));
    merge_second_look(
        work_.cell, results,
        exercise(target_, {{&work_.cell, 1}, conforming, policy_, random_.next(), true}));
    return results;
  }

 private:
  void divide_batch(std::uint32_t first) {
    const Piece* const filled_last_batch = stretches_.size() == 1 ? stretches_[0].piece : nullptr;
    stretches_.clear();
    for (std::uint32_t done = 0; done < batch_;) {
      const Piece& piece = pieces_[next_piece_];
      const std::uint32_t left_in_piece = piece.last - (first + done) + 1;
      const std::uint32_t count = std::min(left_in_piece, batch_ - done);
      stretches_.push_back(
          {&piece, first + done, count, &expected_[done * size_], output_.data + done * size_});
      if (!failure_) {
        if (&piece == filled_last_batch && piece.rule == Piece::Rule::constant) {
          loops_.refill(piece, count, output_.data);
        } else {
          loops_.expect(piece, first + done, count, &expected_[done * size_],
                        output_.data + done * size_);
        }
      }
      if (count == left_in_piece) ++next_piece_;
      done += count;
    }
  }

  void check_oracle_at_random(std::uint32_t first) {
    const auto index = static_cast<std::uint32_t>(random_.below(batch_));
    const auto holds = [&](const Stretch& stretch) { return first + index <= stretch.piece->last; };
    confirm(work_.cell, *std::find_if(stretches_.begin(), stretches_.end(), holds)->piece,
            first + index, load_element(expected_.get(), size_, index));
  }

  void call_target(std::uint32_t first) {
    loops_.enumerate(first, batch_, inputs_.get());
    try {
      const CallGuard guard;
      target_.convert({work_.cell, 0, inputs_.get(), output_.data, batch_});
      output_.require_guards_intact("output");
    } catch (const TargetFailure& failure) {
      failure_ = {first, failure};
    }
  }

  void check_batch(std::uint32_t first) {
    divide_batch(first);
    if (!failure_ && (first - work_.first) % kInputsPerRandomCheck == 0)
      check_oracle_at_random(first);
    if (!failure_) call_target(first);
    using Answers = StretchSorter::Answers;
    Answers answers = failure_ ? Answers::missing : Answers::to_be_compared;
    if (!failure_ && loops_.equal(expected_.get(), output_.data, batch_ * size_))
      answers = Answers::as_expected;
    for (const Stretch& stretch : stretches_) {
      const std::uint8_t* const wrong = sorter_.count(stretch, answers);
      if (wrong == nullptr) continue;
      auto input = std::lower_bound(boundary_.begin(), boundary_.end(), stretch.first);
      for (; input != boundary_.end() && *input - stretch.first < stretch.count; ++input) {
        if (wrong[*input - stretch.first] != 0) wrong_boundary_.push_back(*input);
      }
    }
  }

  // What the cell gets right, for diagnosis.
  void add_evidence(Results& results) {
    if (results.findings.empty()) return;
    const std::vector<std::string> variants = target_.variants();
    for (auto& entry : results.findings) {
      if (!variants.empty()) entry.second.witness.variant = variants.front();
    }
    const ConversionCase witness{work_.cell,
                                 {results.findings.begin()->second.witness.answer.input}};
    results.cells[work_.cell].matches =
        exercise_case(target_, witness, policy_, Evidence::probe).cells[work_.cell].matches;
  }

  // The ordinary judge finds the input at fault. If the failure does not recur, the batch is
  // blamed.
  Results blame_failure() {
    ConversionCase batch{work_.cell, Codes(batch_)};
    std::iota(batch.inputs.begin(), batch.inputs.end(), failure_->first);
    Results results = exercise_case(target_, batch, policy_, Evidence::none);
    const Counts counts = results.cells[work_.cell].counts();
    if (counts.mismatched + counts.known > 0) return results;

    Tally tally(work_.cell, policy_);
    tally.wrong(failure_->second.fault, expected_result(policy_, work_.cell, batch.inputs[0]),
                {batch.inputs[0]}, [&](Witness& witness) {
                  witness.call = {batch.inputs};
                  witness.detail = std::string(failure_->second.what()) + ", once, on this buffer";
                });
    results = {};
    tally.finish(results);
    return results;
  }

  Target& target_;
  const Sweep& work_;
  const Policy& policy_;
  std::uint32_t batch_;
  std::size_t size_;
  const SweepLoops& loops_;
  std::vector<Piece> pieces_;
  std::size_t next_piece_ = 0;
  std::vector<Stretch> stretches_;
  Tally tally_;
  StretchSorter sorter_;
  Random random_;
  hwy::AlignedFreeUniquePtr<std::uint32_t[]> inputs_;
  hwy::AlignedFreeUniquePtr<std::uint8_t[]> expected_;
  GuardedBuffer output_;
  Codes boundary_;
  Codes wrong_boundary_;
  std::optional<std::pair<std::uint32_t, TargetFailure>> failure_;  // with the batch's first input
};

}  // namespace

Results sweep(Target& target, const Sweep& work, const Policy& policy) {
  return Sweeper(target, work, policy).run();
}

}  // namespace castcheck
