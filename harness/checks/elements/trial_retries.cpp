#include "harness/checks/elements/trial.h"

#include <algorithm>

namespace castcheck {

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

}  // namespace castcheck
