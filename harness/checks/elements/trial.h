// What one cell of a target has answered so far. Remembers the first fault of each input.
#pragma once

#include <memory>

#include "harness/cases/boundary.h"
#include "harness/checks/elements/answer_key.h"
#include "harness/judge/tally.h"
#include "harness/targets/buffers.h"

namespace castcheck {

// A range of an answer key.
struct Window {
  std::size_t first = 0;
  std::size_t count = 0;
};

// A multiple of every vector length and usual unrolling, so that a loop has no tail.
constexpr std::size_t in_whole_blocks(std::size_t count) { return (count + 1023) / 1024 * 1024; }

// trial.cpp calls and judges, trial_retries.cpp narrows a fault down, and trial_evidence.cpp tells
// the tally.
class Trial {
 public:
  // An input's id is its index. The id after the last is padding: 1, which every format has, and
  // which raises no flag.
  Trial(Target& target, CallBuffers& buffers, const Conversion& cell, const Policy& policy,
        std::span<const std::uint64_t> inputs, std::vector<reference::Result> expected);

  const Conversion& cell() const { return cell_; }
  std::uint32_t padding() const { return static_cast<std::uint32_t>(inputs_.size()); }
  std::uint64_t input(std::uint32_t id) const { return id == padding() ? one_ : inputs_[id]; }
  const reference::Result& expected(std::uint32_t id) const { return expected_[id]; }
  AnswerKey key_of(std::span<const std::uint32_t> ids) const;

  // Calls the target and judges every element. Does nothing once a call has failed.
  void check(const AnswerKey& key, Window window, const Layout& layout);

  bool has_fault() const;

  // Repeats the wrong inputs elsewhere in a buffer, to find those that depend on position.
  void separate_position_faults();

  // Gives every input to the tally, in order.
  void count(Tally& tally) const;

  // Gives the tally the conforming answers to these further inputs.
  void probe(const Codes& inputs, bool with_flags, Tally& tally);

 private:
  struct CallRecord {
    Codes buffer;  // empty for a long call, which is too long to keep
    Layout layout;
  };

  struct Observation {
    std::optional<Fault> fault;  // none for an open result that is not the built-in one
    Sample answer;
    std::shared_ptr<const CallRecord> call;
    std::size_t index = 0;
  };

  enum class State : std::uint8_t { unanswered, as_expected, observed };

  void call(const AnswerKey& key, Window window, const Layout& layout);
  Sample answer_at(std::size_t index, std::uint64_t input, const Layout& layout) const;
  std::shared_ptr<const CallRecord> record(const AnswerKey& key, Window window,
                                           const Layout& layout) const;
  void judge_elements(const AnswerKey& key, Window window, const Layout& layout);
  void judge_accumulated_flags(const AnswerKey& key, Window window, const Layout& layout);
  void observe(std::uint32_t id, Observation observation);
  void blame_failure(const AnswerKey& key, Window window, const Layout& layout,
                     const TargetFailure& failure);
  void retry_elsewhere(const std::vector<std::uint32_t>& ids, Layout layout, std::size_t lead);
  void retry_accumulated(std::uint32_t id, std::size_t variant);
  std::optional<std::uint64_t> binding_answer(std::uint32_t id) const;
  void describe(std::uint32_t id, Witness& witness) const;

  Target& target_;
  CallBuffers& buffers_;
  Conversion cell_;
  const Policy& policy_;
  std::span<const std::uint64_t> inputs_;
  std::uint64_t one_;
  std::vector<reference::Result> expected_;
  std::vector<State> states_;
  std::size_t unanswered_;
  std::vector<Observation> observations_;  // by id; empty until there is one
  std::optional<std::string> failure_;
};

}  // namespace castcheck
