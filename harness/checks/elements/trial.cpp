#include "harness/checks/elements/trial.h"

#include <algorithm>

namespace castcheck {

Trial::Trial(Target& target, CallBuffers& buffers, const Conversion& cell, const Policy& policy,
             std::span<const std::uint64_t> inputs, std::vector<reference::Result> expected)
    : target_(target),
      buffers_(buffers),
      cell_(cell),
      policy_(policy),
      inputs_(inputs),
      one_(reference::convert({Format::boolean, cell.from}, 1).bits),
      expected_(std::move(expected)),
      states_(inputs.size() + 1, State::unanswered),
      unanswered_(inputs.size()) {
  expected_.push_back(reference::convert(cell, one_));
  states_.back() = State::as_expected;
}

AnswerKey Trial::key_of(std::span<const std::uint32_t> ids) const {
  AnswerKey key(cell_);
  key.resize(ids.size());
  for (std::size_t i = 0; i < ids.size(); ++i) key.set(i, ids[i], input(ids[i]), expected_[ids[i]]);
  return key;
}

void Trial::call(const AnswerKey& key, Window window, const Layout& layout) {
  buffers_.call(target_, cell_, layout, key.inputs(window.first, window.count),
                key.outputs(window.first, window.count));
  // Where any answer is allowed, so is one that has no code.
  for (const UncodedAnswer& answer : buffers_.uncoded()) {
    const std::uint64_t sent = load_element(key.inputs(window.first, window.count).data(),
                                            element_size(cell_.from), answer.index);
    if (!is_open(policy_, reference::convert(cell_, sent))) {
      throw failure_of(answer, cell_.to);
    }
  }
}

Sample Trial::answer_at(std::size_t index, std::uint64_t input, const Layout& layout) const {
  Sample answer{input, load_element(buffers_.output(), element_size(cell_.to), index)};
  if (layout.flags_mode == FlagsMode::per_element) answer.flags = buffers_.flags()[index];
  return answer;
}

std::shared_ptr<const Trial::CallRecord> Trial::record(const AnswerKey& key, Window window,
                                                       const Layout& layout) const {
  const std::size_t kept = window.count == kLongCall ? 0 : window.count;
  return std::make_shared<CallRecord>(
      CallRecord{to_codes(cell_.from, key.inputs(window.first, kept)), layout});
}

void Trial::check(const AnswerKey& key, Window window, const Layout& layout) {
  if (failure_) return;
  try {
    call(key, window, layout);
  } catch (const TargetFailure& failure) {
    return blame_failure(key, window, layout, failure);
  }
  for (std::size_t i = 0; unanswered_ > 0 && i < window.count; ++i) {
    State& state = states_[key.id(window.first + i)];
    if (state != State::unanswered) continue;
    state = State::as_expected;
    --unanswered_;
  }
  const auto expected = key.outputs(window.first, window.count);
  const bool flags_differ =
      layout.flags_mode == FlagsMode::per_element &&
      std::memcmp(buffers_.flags(), key.flags(window.first), window.count) != 0;
  if (flags_differ || std::memcmp(buffers_.output(), expected.data(), expected.size()) != 0) {
    judge_elements(key, window, layout);
  }
  if (layout.flags_mode == FlagsMode::accumulated) judge_accumulated_flags(key, window, layout);
}

void Trial::judge_elements(const AnswerKey& key, Window window, const Layout& layout) {
  std::shared_ptr<const CallRecord> this_call;
  auto uncoded = buffers_.uncoded().begin();
  for (std::size_t i = 0; i < window.count; ++i) {
    if (uncoded != buffers_.uncoded().end() && uncoded->index == i) {
      ++uncoded;  // open, and with no code to show as an example
      continue;
    }
    const std::uint32_t id = key.id(window.first + i);
    const Sample answer = answer_at(i, input(id), layout);
    const auto fault = judge(policy_, cell_, expected_[id], answer);
    if (!fault && (answer.got == expected_[id].bits || !expected_[id].open)) continue;
    if (fault && !this_call) this_call = record(key, window, layout);
    observe(id, {fault, answer, this_call, i});
  }
}

void Trial::judge_accumulated_flags(const AnswerKey& key, Window window, const Layout& layout) {
  Flags expected = 0;
  for (std::size_t i = 0; i < window.count; ++i) {
    if (is_open(policy_, expected_[key.id(window.first + i)])) return;
    expected |= *key.flags(window.first + i);
  }
  // Blame an element whose flag is missing, or else the first that is not padding.
  const Flags wrong = expected ^ *buffers_.flags();
  const auto blame = [&](std::size_t i) {
    return std::pair((*key.flags(window.first + i) & wrong) != 0,
                     key.id(window.first + i) != padding());
  };
  std::size_t live = 0;
  for (std::size_t i = 1; wrong != 0 && i < window.count; ++i) {
    if (blame(i) > blame(live)) live = i;
  }
  const std::uint32_t id = key.id(window.first + live);
  Sample answer = answer_at(live, input(id), layout);
  answer.flags = expected_[id].flags ^ wrong;
  if (judge(policy_, cell_, expected_[id], answer) == Fault::flags) {
    observe(id, {Fault::accumulated_flags, answer, record(key, window, layout), live});
  }
}

void Trial::observe(std::uint32_t id, Observation observation) {
  observations_.resize(states_.size());
  // The first fault stands, unless a wrong value follows wrong flags, or the call failed.
  const std::optional<Fault> earlier = observations_[id].fault;
  const bool graver =
      observation.fault && (!earlier || !has_answer(*observation.fault) ||
                            (observation.fault == Fault::value && earlier != Fault::value));
  if (states_[id] == State::observed && !graver) return;
  states_[id] = State::observed;
  observations_[id] = std::move(observation);
}

bool Trial::has_fault() const {
  return std::any_of(observations_.begin(), observations_.end(),
                     [](const Observation& seen) { return seen.fault.has_value(); });
}

}  // namespace castcheck
