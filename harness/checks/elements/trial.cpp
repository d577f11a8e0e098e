#include "harness/checks/elements/trial.h"

#include <fmt/format.h>

#include <algorithm>

#include "harness/findings/nearby.h"
#include "harness/targets/process/values.h"
#include "reference/encode.h"

namespace castcheck {
namespace {

// A multiple of every vector length and usual unrolling, so that a loop has no tail.
constexpr std::size_t kWholeBlocks = 1024;

std::size_t in_whole_blocks(std::size_t count) {
  return (count + kWholeBlocks - 1) / kWholeBlocks * kWholeBlocks;
}

}  // namespace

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
      throw protocol::failure_of(answer, cell_.to);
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

// One element at a time, not by bisection: a hang then costs one more timeout, not a dozen.
void Trial::blame_failure(const AnswerKey& key, Window window, const Layout& layout,
                          const TargetFailure& failure) {
  std::vector<std::size_t> order;
  for (std::size_t i = 0; i < window.count; ++i) order.push_back(window.first + i);
  std::sort(order.begin(), order.end(), [&](std::size_t a, std::size_t b) {
    return is_simpler(cell_.from, input(key.id(a)), input(key.id(b)));
  });
  const Layout alone{layout.variant, layout.flags_mode};
  for (const std::size_t at : order) {
    try {
      call(key, {at, 1}, alone);
    } catch (const TargetFailure& again) {
      failure_ = again.what();
      return observe(key.id(at), {again.fault, {input(key.id(at))}, record(key, {at, 1}, alone)});
    }
  }
  failure_ = std::string(failure.what()) + ", on this buffer but on no element of it alone";
  const std::uint32_t id = key.id(window.first);
  observe(id, {failure.fault, {input(id)}, record(key, window, layout)});
}

bool Trial::has_fault() const {
  return std::any_of(observations_.begin(), observations_.end(),
                     [](const Observation& seen) { return seen.fault.has_value(); });
}

void Trial::separate_position_faults() {
  std::map<std::pair<std::size_t, FlagsMode>, std::vector<std::uint32_t>> wrong;
  for (std::uint32_t id = 0; id < observations_.size(); ++id) {
    const Observation& seen = observations_[id];
    if (seen.fault == Fault::accumulated_flags) retry_accumulated(id, seen.call->layout.variant);
    if (seen.fault != Fault::value && seen.fault != Fault::flags) continue;
    const bool with_flags = seen.answer.flags.has_value();
    wrong[{seen.call->layout.variant, with_flags ? FlagsMode::per_element : FlagsMode::none}]
        .push_back(id);
  }
  for (const auto& [how, ids] : wrong) {
    // The second try moves each input to the other parity of lane.
    for (const std::size_t lead : {1, 2}) retry_elsewhere(ids, {how.first, how.second}, lead);
  }
}

// Each input gets padding for neighbours, and a place in no loop's head or tail.
void Trial::retry_elsewhere(const std::vector<std::uint32_t>& ids, Layout layout,
                            std::size_t lead) {
  constexpr std::size_t kSpacing = 2;
  constexpr std::size_t kPerCall = 2000;
  for (std::size_t first = 0; first < ids.size() && !failure_; first += kPerCall) {
    const std::size_t count = std::min(kPerCall, ids.size() - first);
    std::vector<std::uint32_t> spaced(in_whole_blocks(lead + kSpacing * count + 1), padding());
    for (std::size_t i = 0; i < count; ++i) spaced[lead + kSpacing * i] = ids[first + i];
    const AnswerKey key = key_of(spaced);
    try {
      call(key, {0, key.size()}, layout);
    } catch (const TargetFailure& failure) {
      return blame_failure(key, {0, key.size()}, layout, failure);
    }
    for (std::size_t i = 0; i < count; ++i) {
      const std::uint32_t id = ids[first + i];
      const Sample again = answer_at(lead + kSpacing * i, input(id), layout);
      if (!judge(policy_, cell_, expected_[id], again)) observations_[id].fault = Fault::position;
    }
  }
}

// Alone in a call with no tail, in a lane of each parity.
void Trial::retry_accumulated(std::uint32_t id, std::size_t variant) {
  const Layout layout{variant, FlagsMode::accumulated};
  for (std::size_t lead = 1; lead <= 2 && !failure_; ++lead) {
    std::vector<std::uint32_t> ids(in_whole_blocks(1), padding());
    ids[lead] = id;
    const AnswerKey key = key_of(ids);
    try {
      call(key, {0, key.size()}, layout);
    } catch (const TargetFailure& failure) {
      return blame_failure(key, {0, key.size()}, layout, failure);
    }
    Sample again = answer_at(lead, input(id), layout);
    again.flags = *buffers_.flags();
    if (judge(policy_, cell_, expected_[id], again)) continue;
    observations_[id].fault = Fault::position;
    return;
  }
}

// Nothing for an open case, or where the bits are not known: any NaN may have passed for a NaN.
std::optional<std::uint64_t> Trial::binding_answer(std::uint32_t id) const {
  if (states_[id] == State::unanswered || is_open(policy_, expected_[id])) return std::nullopt;
  if (states_[id] == State::observed) {
    const Observation& seen = observations_[id];
    return !seen.fault || has_answer(*seen.fault) ? std::optional(seen.answer.got) : std::nullopt;
  }
  if (!policy_.strict && reference::is_nan_code(cell_.to, expected_[id].bits)) return std::nullopt;
  return expected_[id].bits;
}

void Trial::describe(std::uint32_t id, Witness& witness) const {
  const Observation& observation = observations_[id];
  const CallRecord& call = *observation.call;
  const std::vector<std::string> variants = target_.variants();
  if (!variants.empty()) witness.variant = variants[call.layout.variant];
  const Fault fault = *observation.fault;
  if (!has_answer(fault)) witness.detail = *failure_;
  if (call.buffer.empty()) {
    // A replay fills such a call with the one input.
    witness.detail +=
        fmt::format("{}in a call of {} elements", has_answer(fault) ? "" : ", ", kLongCall);
  } else if (fault != Fault::value && fault != Fault::flags &&
             call.buffer.size() + call.layout.offset > 1) {
    witness.call = {call.buffer, observation.index, call.layout.offset};
  }
  if (id == padding() || !has_wrong_value(fault, witness)) return;
  const std::size_t end = std::min(id + kNearbyEachSide + 1, inputs_.size());
  for (std::uint32_t near = id - std::min<std::size_t>(id, kNearbyEachSide); near < end; ++near) {
    if (const auto got = binding_answer(near)) {
      witness.nearby.push_back({inputs_[near], expected_[near].bits, *got});
    }
  }
}

void Trial::count(Tally& tally) const {
  for (std::uint32_t id = 0; id <= padding(); ++id) {
    if (states_[id] == State::observed) {
      const Observation& seen = observations_[id];
      if (!seen.fault) {
        tally.conforming(expected_[id], seen.answer);
        continue;
      }
      if (id == padding()) {
        // Padding is no input of this list. A plain fault in it is counted where 1 is an input.
        if (seen.fault <= Fault::flags || (has_answer(*seen.fault) && tally.has_wrong_answers())) {
          continue;
        }
        tally.result().enumerated = false;
      }
      tally.wrong(*seen.fault, expected_[id], seen.answer,
                  [&](Witness& witness) { describe(id, witness); });
    } else if (id != padding()) {
      if (states_[id] == State::unanswered) {
        tally.unanswered(expected_[id], inputs_[id]);
      } else {
        tally.conforming(expected_[id], {inputs_[id], expected_[id].bits, expected_[id].flags});
      }
    }
  }
}

void Trial::probe(const Codes& inputs, bool with_flags, Tally& tally) {
  if (failure_) return;
  // The faulty variant is the one whose right answers are evidence.
  Layout faulty{0, with_flags ? FlagsMode::per_element : FlagsMode::none};
  for (const Observation& seen : observations_) {
    if (!seen.fault) continue;
    faulty.variant = seen.call->layout.variant;
    if (!seen.answer.flags) faulty.flags_mode = FlagsMode::none;
    break;
  }
  std::vector<reference::Result> expected;
  AnswerKey key(cell_);
  key.resize(in_whole_blocks(inputs.size()));
  for (std::size_t i = 0; i < key.size(); ++i) {
    expected.push_back(i < inputs.size() ? expected_result(policy_, cell_, inputs[i])
                                         : expected_.back());
    key.set(i, 0, i < inputs.size() ? inputs[i] : one_, expected[i]);
  }
  try {
    call(key, {0, key.size()}, faulty);
  } catch (const TargetFailure&) {
    return;  // The cell already fails, and the input at fault is reported by its own work unit.
  }
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const Sample answer = answer_at(i, inputs[i], faulty);
    if (!is_open(policy_, expected[i]) && !judge(policy_, cell_, expected[i], answer)) {
      tally.sample_match(answer);
    }
  }
}

}  // namespace castcheck
