#include "harness/checks/sweep/sweep.h"

#include <hwy/aligned_allocator.h>

#include <algorithm>
#include <bit>

#include "harness/checks/elements/ways.h"
#include "harness/checks/sweep/oracle.h"
#include "harness/checks/sweep/second_look.h"
#include "harness/checks/sweep/stretches.h"
#include "harness/targets/buffers.h"
#include "harness/targets/guard.h"
#include "model/hash.h"

namespace castcheck {
namespace {

// Room for a target that loads a whole tile past the last input.
constexpr std::size_t kSlackInputs = 4096;
constexpr std::uint32_t kInputsPerRandomCheck = 1 << 15;

std::uint32_t usual_batch(const Target& target, const Sweep& work) {
  // The inputs, the expected results and the output then fit in any first-level cache of 32 KiB.
  const std::uint32_t in_cache =
      std::bit_floor(32768 / (sizeof(std::uint32_t) + 2 * element_size(work.cell.to)));
  return std::min(std::max(in_cache, target.least_batch()), work.count);
}

class Sweeper {
 public:
  Sweeper(Target& target, const Sweep& work, const Policy& policy)
      : target_(target),
        work_(work),
        policy_(policy),
        expectation_(expectation_under(policy, work.cell)),
        support_(judged_support(target, work.cell, policy)),
        usual_batch_(usual_batch(target, work)),
        longest_batch_(std::max(usual_batch_, std::min(target.long_batch(), work.count))),
        size_(element_size(work.cell.to)),
        loops_(sweep_loops(size_)),
        pieces_(find_pieces(work.cell, expectation_, work.first, work.count)),
        tally_(work.cell, policy, has_flags()),
        sorter_(work, policy, longest_batch_,
                support_.element_flags ? Fault::flags : Fault::accumulated_flags, tally_),
        look_(target, work, policy, usual_batch_, longest_batch_),
        random_{work.seed, work.first},
        inputs_(hwy::AllocateAligned<std::uint32_t>(usual_batch_ + kSlackInputs)),
        expected_(hwy::AllocateAligned<std::uint8_t>(longest_batch_ * size_)),
        expected_flags_(longest_batch_) {}

  Results run() {
    for (std::uint32_t done = 0; done < work_.count;) {
      set_batch(look_.batch_length(work_.first + done));
      if (check_batch(work_.first + done)) done += batch_;
    }
    Results results;
    tally_.finish(results);
    look_.finish(results, random_.next());
    return results;
  }

 private:
  bool has_flags() const { return support_.element_flags || support_.accumulated_flags; }

  // Sets their guard bytes too.
  void place_buffers() {
    output_.place(0, batch_ * size_, batch_);
    if (!has_flags()) return;
    output_with_flags_.place(0, batch_ * size_, batch_);
    flags_.place(0, batch_, batch_);
  }

  void set_batch(std::uint32_t length) {
    if (std::exchange(batch_, length) == length) return;
    expected_of_ = nullptr;
    place_buffers();
  }

  bool is_long() const { return batch_ > usual_batch_; }

  void divide_batch(std::uint32_t first) {
    stretches_.clear();
    for (std::uint32_t done = 0; done < batch_;) {
      const Piece& piece = pieces_[next_piece_];
      const std::uint32_t left_in_piece = piece.last - (first + done) + 1;
      const std::uint32_t count = std::min(left_in_piece, batch_ - done);
      stretches_.push_back({&piece, first + done, count, &expected_[done * size_],
                            output_.data + done * size_,
                            has_flags() ? &expected_flags_[done] : nullptr,
                            has_flags() ? flags_.data + done : nullptr});
      if (count == left_in_piece) ++next_piece_;
      done += count;
    }
  }

  // Writes what is expected, and its complement into `output`. A long call's is a copy in any case.
  void expect(std::uint32_t first, std::uint8_t* output) {
    const Piece* const whole = stretches_.size() == 1 ? stretches_[0].piece : nullptr;
    if (std::exchange(expected_of_, whole) == whole && whole != nullptr &&
        whole->rule == Piece::Rule::constant) {
      if (!is_long()) loops_.refill(*whole, batch_, output);
      return;
    }
    for (const Stretch& stretch : stretches_) {
      const std::size_t done = stretch.first - first;
      loops_.expect(*stretch.piece, stretch.first, stretch.count, &expected_[done * size_],
                    is_long() ? nullptr : output + done * size_);
      if (!has_flags()) continue;
      loops_.expect_flags(*stretch.piece, stretch.first, stretch.count, &expected_flags_[done]);
    }
  }

  void check_oracle_at_random(std::uint32_t first) {
    const auto index = static_cast<std::uint32_t>(random_.below(batch_));
    const auto holds = [&](const Stretch& stretch) { return first + index <= stretch.piece->last; };
    confirm(work_.cell, expectation_,
            *std::find_if(stretches_.begin(), stretches_.end(), holds)->piece, first + index,
            load_element(expected_.get(), size_, index));
  }

  // The value is the one without flags, which most users get. Another one needs a closer look.
  void compare_outputs(std::uint32_t first) {
    if (loops_.equal(output_.data, output_with_flags_.data, batch_ * size_)) return;
    for (const Stretch& stretch : stretches_) {
      for (std::uint32_t i = 0;
           i < stretch.count && !is_open(policy_, *stretch.piece) && look_.takes_suspects(); ++i) {
        const std::uint64_t right = load_element(stretch.expected, size_, i);
        const std::uint64_t other =
            load_element(output_with_flags_.data, size_, stretch.first - first + i);
        if (!same_result(policy_, work_.cell, right, other) &&
            same_result(policy_, work_.cell, right, load_element(stretch.got, size_, i))) {
          look_.suspect_input(stretch.first + i);
        }
      }
    }
  }

  void convert(const Call& call) {
    const CallGuard guard;
    target_.convert(call);
  }

  // Each call gets its inputs afresh, since the target may have changed them.
  Call call_from(std::uint32_t first, void* output, FlagsMode mode = FlagsMode::none,
                 Flags* flags = nullptr) {
    const bool has_one_call_a_batch =
        !has_flags() && support_.functions == 1 && !look_.has_given_up_any();
    const bool is_last = first - work_.first == work_.count - batch_;
    loops_.enumerate(first, is_long() ? 1 : batch_, inputs_.get());
    return {.cell = work_.cell,
            .input = inputs_.get(),
            .output = output,
            .count = batch_,
            .flags_mode = mode,
            .flags = flags,
            .counts_up = is_long(),
            .is_followed = is_long() && has_one_call_a_batch && !is_last};
  }

  // A neighbour's flags would hide a missing one, so accumulated flags take a call for each input.
  void call_with_flags(std::uint32_t first) {
    const FlagsMode mode = support_.element_flags ? FlagsMode::per_element : FlagsMode::accumulated;
    const Call call = call_from(first, output_with_flags_.data, mode, flags_.data);
    expect(first, output_with_flags_.data);
    std::fill_n(flags_.data, batch_, 0xFF);
    {
      const CallGuard guard;
      support_.element_flags ? target_.convert(call) : target_.convert_singly(call);
    }
    compare_outputs(first);
  }

  // For a batch that is right in every other way.
  void check_union_of_flags(std::uint32_t first) {
    const auto is_open_stretch = [&](const Stretch& stretch) {
      return is_open(policy_, *stretch.piece);
    };
    if (std::any_of(stretches_.begin(), stretches_.end(), is_open_stretch)) return;
    Flags all = 0;
    expect(first, output_with_flags_.data);
    convert(call_from(first, output_with_flags_.data, FlagsMode::accumulated, &all));
    if (all != loops_.union_of(expected_flags_.data(), batch_) ||
        !loops_.equal(output_.data, output_with_flags_.data, batch_ * size_)) {
      look_.suspect_union(first);
    }
  }

  // True if every answer is the expected one.
  bool call_target(std::uint32_t first) {
    // Where each element's flags are seen, their union is a sample's business.
    constexpr std::uint32_t kBatchesPerUnion = 16;
    expect(first, output_.data);
    for (std::uint32_t done = 0; done < batch_; done += usual_batch_) {
      if ((first + done - work_.first) % kInputsPerRandomCheck == 0) check_oracle_at_random(first);
    }
    convert(call_from(first, output_.data));
    bool as_expected = loops_.equal(expected_.get(), output_.data, batch_ * size_);
    if (has_flags()) {
      call_with_flags(first);
      as_expected = as_expected && loops_.equal(expected_flags_.data(), flags_.data, batch_);
      const bool in_sample = !support_.element_flags || first / batch_ % kBatchesPerUnion == 0;
      if (as_expected && support_.accumulated_flags && in_sample) check_union_of_flags(first);
    }
    require_guards_intact();
    return as_expected;
  }

  // Whether each further function of the cell answers the batch as the first just has.
  bool functions_agree(std::uint32_t first) {
    if (support_.functions == 1) return true;
    Bytes output(batch_ * size_);
    std::vector<Flags> flags(batch_);
    const auto agrees = [&](std::size_t function, FlagsMode mode, const std::uint8_t* firsts) {
      Call call = call_from(first, output.data(), mode, flags.data());
      call.variant = function;
      convert(call);
      return loops_.equal(output.data(), firsts, output.size()) &&
             (mode == FlagsMode::none || loops_.equal(flags.data(), flags_.data, batch_));
    };
    for (std::size_t function = 1; function < support_.functions; ++function) {
      if (!agrees(function, FlagsMode::none, output_.data)) return false;
      if (support_.element_flags &&
          !agrees(function, FlagsMode::per_element, output_with_flags_.data))
        return false;
    }
    return true;
  }

  void require_guards_intact() try {
    output_.require_guards_intact("output");
    if (!has_flags()) return;
    output_with_flags_.require_guards_intact("output");
    flags_.require_guards_intact("flags");
  } catch (const BufferDamage&) {
    // Once it has been reported, the answers are worth more than another report.
    constexpr int kMostReported = 2;
    place_buffers();
    if (++damaged_batches_ <= kMostReported) throw;
  }

  bool is_given_up() const {
    return look_.has_given_up_any() &&
           std::all_of(stretches_.begin(), stretches_.end(), [&](const Stretch& stretch) {
             const auto& classes = stretch.piece->classes;
             return std::all_of(classes.begin(), classes.end(),
                                [&](CaseClass one) { return look_.has_given_up(one); });
           });
  }

  // False if its inputs are still to be checked, in shorter calls.
  bool check_batch(std::uint32_t first) {
    using Answers = StretchSorter::Answers;
    const std::size_t first_piece = next_piece_;
    divide_batch(first);
    Answers answers = Answers::missing;
    bool is_disputed = false;
    try {
      if (!is_given_up())
        answers = call_target(first) ? Answers::as_expected : Answers::to_be_compared;
      is_disputed = answers != Answers::missing && !functions_agree(first);
    } catch (const TargetFailure& failure) {
      if (is_long()) next_piece_ = first_piece;
      is_long() ? look_.end_long_calls(first, failure) : look_.judge_failed_batch(first, failure);
      return !is_long();
    }
    if (is_disputed) {
      look_.judge_disputed_batch(first);
      return true;
    }
    if (answers == Answers::missing) look_.leave_out(first, batch_, nullptr);
    for (const Stretch& stretch : stretches_) {
      if (const std::uint8_t* const wrong = sorter_.count(stretch, answers))
        look_.leave_out(stretch.first, stretch.count, wrong);
    }
    return true;
  }

  Target& target_;
  const Sweep& work_;
  const Policy& policy_;
  Expectation expectation_;
  Support support_;
  std::uint32_t usual_batch_;
  std::uint32_t longest_batch_;
  std::uint32_t batch_ = 0;
  std::size_t size_;
  const SweepLoops& loops_;
  std::vector<Piece> pieces_;
  std::size_t next_piece_ = 0;
  std::vector<Stretch> stretches_;
  Tally tally_;
  StretchSorter sorter_;
  SecondLook look_;
  Random random_;
  hwy::AlignedFreeUniquePtr<std::uint32_t[]> inputs_;
  hwy::AlignedFreeUniquePtr<std::uint8_t[]> expected_;
  std::vector<Flags> expected_flags_;
  const Piece* expected_of_ = nullptr;  // if both hold a batch of this piece alone
  GuardedBuffer output_;
  GuardedBuffer output_with_flags_;
  GuardedBuffer flags_;
  int damaged_batches_ = 0;
};

}  // namespace

Results sweep(Target& target, const Sweep& work, const Policy& policy) {
  return Sweeper(target, work, policy).run();
}

}  // namespace castcheck
