// What one cell of a target has answered so far: each input's wrong answers, and each failed call.
#pragma once

#include <bitset>
#include <memory>
#include <set>

#include "harness/cases/boundary.h"
#include "harness/checks/elements/answer_key.h"
#include "harness/checks/elements/call_log.h"
#include "harness/checks/elements/expected_results.h"
#include "harness/checks/elements/failing_kinds.h"
#include "harness/judge/tally.h"
#include "harness/targets/buffers.h"

namespace castcheck {

// A multiple of every vector length and usual unrolling, so that a loop has no tail.
constexpr std::size_t in_whole_blocks(std::size_t count) { return (count + 1023) / 1024 * 1024; }

// trial.cpp calls and judges, trial_failures.cpp blames a call that fails, trial_retries.cpp
// narrows a wrong answer down, and trial_evidence.cpp tells the tally.
class Trial {
 public:
  Trial(Target& target, const Conversion& cell, const Policy& policy, const TrialInputs& inputs,
        CallLog* log = nullptr);

  bool has_several_functions() const { return functions_.size() > 1; }
  // If a function has failed on some inputs, the others answer all of them.
  void ask_other_functions(FlagsMode mode);
  const Conversion& cell() const { return cell_; }
  std::uint32_t padding() const { return inputs_.own; }
  std::size_t size() const { return inputs_.codes.size(); }
  std::uint64_t input(std::uint32_t id) const { return inputs_.codes[id]; }
  // Only in a stochastic mode.
  const reference::Placement& placement(std::uint32_t id) const {
    return inputs_.kinds[id].example;
  }
  // Under `stochastic`, what the nearer neighbour gives.
  reference::Result expected(std::uint32_t id) const { return expected_[id]; }
  AnswerKey key_of(std::span<const std::uint32_t> ids) const;
  void put(AnswerKey& key, std::size_t at, std::uint32_t id) const {
    key.set(at, id, inputs_.question(id), expected_[id]);
  }

  // Calls the target and judges every element. Inputs on which calls have failed are left out.
  // Accumulated flags are those of element `live`, if one is named; the rest must be padding.
  void check(const AnswerKey& key, Window window, const Layout& layout,
             std::optional<std::size_t> live = {});

  // From now on, an input that was right with this variant and these flags is wrong by position.
  void note_all_answered(const Layout& layout) {
    if (bad_shapes_ == 0) all_answered_.insert({layout.variant, layout.flags_mode});
  }

  // Whether calls have been left out for their shape, so that plain ones must answer the rest. A
  // trial that such failures have stopped then takes calls again.
  bool resume_after_bad_shapes();

  bool has_fault() const;
  bool has_failed_call() const { return !failures_.empty() || !shape_failures_.empty(); }
  bool has_stopped() const { return stopped_; }
  // Whether the witness's fault has shown again. For a failure, blame_nothing() must come first.
  bool shows(Fault fault, const Sample& answer) const;
  // Makes a failed call the end of the trial, with no search for its cause.
  void blame_nothing() { blames_ = false; }

  // Repeats the wrong and the open inputs elsewhere in a buffer, to find those that depend on
  // position.
  void separate_position_faults();

  // Gives every input to the tally, in order.
  void count(Tally& tally) const;

  // Gives the tally the conforming answers to these further inputs.
  void probe(const Codes& inputs, bool with_flags, Tally& tally);

 private:
  struct CallRecord {
    Codes period;
    std::vector<std::uint32_t> randoms;
    std::size_t count = 0;
    Layout layout;
    std::uint64_t calls_before = 0;  // in the log
  };

  struct Sighting {
    Sample answer;
    std::shared_ptr<const CallRecord> call;
    std::size_t index = 0;
  };

  struct Observation {
    std::optional<Fault> fault;  // none for an open answer or a NaN that is not the built-in one
    Sighting first;
    std::optional<Sighting> other;  // another wrong answer
    std::uint32_t hash = 0;         // of every wrong answer, as often as it came
    bool varies = false;            // between calls that differ only in their shape
    bool uncoded = false;
  };

  struct Failure {
    Fault fault;
    std::string what;
    std::shared_ptr<const CallRecord> call;
    std::uint32_t hash = 0;  // of the shapes that had it
    bool is_of_a_shape = false;
  };

  // The functions that were wrong on one input.
  struct Culprits {
    std::bitset<kMostFunctions> functions;
    std::uint32_t first_hash = 0;
    bool differ = false;
    std::uint32_t hash = 0;  // of each one's name and answer
  };

  // The call in hand. Its record is made only if someone needs it.
  struct Made {
    const AnswerKey& key;
    Window window;
    Layout layout;
    std::shared_ptr<const CallRecord> record;
    std::uint64_t calls_before = 0;
    std::optional<TargetFailure> failure;
    bool has_answers = true;  // despite the failure
    std::uint32_t damage_hash = 0;
  };

  struct FlagBounds {
    Flags required = 0;
    Flags allowed = 0;

    friend bool operator==(const FlagBounds&, const FlagBounds&) = default;
  };

  enum class State : std::uint8_t { unanswered, as_expected, observed };

  Made call(const AnswerKey& key, Window window, const Layout& layout);
  const std::shared_ptr<const CallRecord>& record(Made& made) const;
  SavedCall saved(const CallRecord& call, std::size_t index) const;
  Sample answer_at(std::size_t index, Sample question, const Layout& layout) const;
  bool is_drawn() const { return cell_.round == Round::stochastic; }
  bool has_two_results(std::uint32_t id) const {
    return is_drawn() && (*farther_)[id] != expected_[id];
  }
  reference::Result expected_for(std::uint32_t id, const Sample& answer) const;
  bool may_be_open(const Sample& question) const;
  void note_answered(std::span<const std::uint32_t> ids);
  void judge_call(Made& made, std::optional<std::size_t> live);
  std::size_t elements_to_judge(const Made& made) const;
  void judge_elements(Made& made, std::optional<std::size_t> live, bool only_wrong = false);
  FlagBounds bounds_of(const reference::Result& right) const;
  FlagBounds flag_bounds(const Made& made, std::size_t index) const;
  void judge_accumulated_flags(Made& made);
  void observe(std::uint32_t id, std::optional<Fault> fault, const Sample& answer, Made& made,
               std::size_t index);

  bool is_retired(std::uint32_t id) const { return !retired_.empty() && retired_[id]; }
  std::optional<AnswerKey> without_retired(const AnswerKey& key, Window window) const;
  bool has_answered_all(const Layout& way) const {
    return all_answered_.contains({way.variant, way.flags_mode});
  }
  bool fails_in_its_own_unit(std::uint32_t id, const Layout& way) const;
  bool avoids(std::size_t count, const Layout& layout) const;
  bool blame(Made& made);
  void blame_damage(Made& made);
  bool blame_inputs(Made& made);
  void blame_shape(Made& made);
  std::vector<std::uint32_t> suspects(const Made& made) const;
  bool fails_among_its_copies(std::uint32_t id, const Layout& layout);
  void note_failure(std::uint32_t id, Made& made);
  void note_bad_shape(Made& made);
  void retire(std::uint32_t id, Fault fault);

  void retry_elsewhere(const std::vector<std::uint32_t>& ids, Layout layout, std::size_t lead);
  void retry_alone(const std::vector<std::uint32_t>& ids, Layout layout);
  void retry_accumulated(std::uint32_t id, std::size_t variant);
  void compare_retry(std::uint32_t id, const Sample& again);

  std::uint32_t hash_of_function(std::size_t variant) const;
  void note_culprit(std::uint32_t id, const Sample& answer, std::size_t variant);
  std::uint32_t hash_of_culprits(std::uint32_t id) const;

  std::optional<std::uint64_t> binding_answer(std::uint32_t id) const;
  void describe_call(const CallRecord& call, std::size_t index, const FindingKey& key,
                     bool needs_call, Witness& witness) const;
  void count_by_kinds(Tally& tally) const;
  void count_failure(std::uint32_t id, const Failure& failure, Tally& tally) const;
  void count_wrong(std::uint32_t id, Tally& tally, std::uint32_t more_hash = 0) const;
  void count_borrowed(std::uint32_t id, Tally& tally) const;
  bool is_wrong_by_position(std::uint32_t id) const;

  Target& target_;
  CallBuffers& buffers_ = CallBuffers::of_this_thread();
  Conversion cell_;
  const Policy& policy_;
  const TrialInputs& inputs_;
  ExpectedResults expected_;
  std::optional<ExpectedResults> farther_;  // only under `stochastic`
  CallLog* log_;
  std::vector<State> states_;
  std::size_t unanswered_;
  std::vector<Observation> observations_;  // by id; empty until there is one
  std::set<std::pair<std::size_t, FlagsMode>> all_answered_;
  std::vector<std::string> functions_;  // their names, if there are several
  std::map<std::uint32_t, Culprits> culprits_;

  std::map<std::uint32_t, Failure> failures_;      // by the input at fault
  std::map<std::string, Failure> shape_failures_;  // by their words
  std::set<std::string> damages_;                  // that have been blamed on an input or a shape
  std::vector<bool> retired_;                      // by id; empty until one is
  std::array<FailingInputs, kCaseClassCount> failing_inputs_;
  std::map<std::pair<std::string, Edge>, FailingShapes> failing_shapes_;  // by their words
  int bad_shapes_ = 0;  // away from the edges, which come when every input has its answer
  int shape_failures_left_ = 16;
  bool any_call_worked_ = false;
  bool stopped_ = false;
  bool blames_ = true;
};

}  // namespace castcheck
