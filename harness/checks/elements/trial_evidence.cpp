#include "harness/checks/elements/trial.h"

#include <fmt/format.h>

#include <algorithm>

#include "reference/encode.h"

namespace castcheck {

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
        tally.note_repeats();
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
