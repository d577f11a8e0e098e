#include "harness/checks/elements/trial.h"

#include <algorithm>

namespace castcheck {

void Trial::separate_position_faults() {
  if (is_drawn()) return;  // then answers differ by chance
  std::map<std::pair<std::size_t, FlagsMode>, std::vector<std::uint32_t>> unusual;
  for (std::uint32_t id = 0; id < observations_.size(); ++id) {
    if (states_[id] != State::observed || is_retired(id)) continue;
    const Observation& seen = observations_[id];
    const Layout& layout = seen.first.call->layout;
    if (seen.fault == Fault::accumulated_flags) {
      if (!seen.varies) retry_accumulated(id, layout.variant);
    } else if (!seen.varies || seen.other) {
      unusual[{layout.variant, layout.flags_mode}].push_back(id);
    }
  }
  for (auto& [how, ids] : unusual) {
    // The second try moves each input to the other parity of lane.
    for (const std::size_t lead : {1, 2}) retry_elsewhere(ids, {how.first, how.second}, lead);
    std::erase_if(
        ids, [&](std::uint32_t id) { return observations_[id].fault || observations_[id].varies; });
    retry_alone(ids, {how.first, how.second});
  }
  for (Observation& seen : observations_) {
    if (seen.fault && seen.varies) seen.fault = Fault::position;
  }
}

void Trial::compare_retry(std::uint32_t id, const Sample& again) {
  Observation& seen = observations_[id];
  if (!seen.fault) {
    seen.varies = seen.varies || (!seen.uncoded && again.got != seen.first.answer.got);
  } else if (!judge(policy_, cell_, expected_[id], again)) {
    seen.varies = true;
  } else if (seen.varies && seen.other && again.got == seen.first.answer.got &&
             again.got != seen.other->answer.got) {
    // The one to show is the one that a plain call does not give.
    std::swap(seen.first, *seen.other);
  }
}

// Each input gets padding for neighbours, and a place in no loop's head or tail.
void Trial::retry_elsewhere(const std::vector<std::uint32_t>& ids, Layout layout,
                            std::size_t lead) {
  constexpr std::size_t kSpacing = 2;
  constexpr std::size_t kPerCall = 2000;
  // So that a fault in calls of whole tiles shows as one of position.
  const std::size_t beyond_tiles = lead == 1 || bad_shapes_ > 0 ? 0 : 192;
  for (std::size_t first = 0; first < ids.size() && !stopped_ && !is_retired(padding());
       first += kPerCall) {
    const std::size_t count = std::min(kPerCall, ids.size() - first);
    std::vector<std::uint32_t> spaced(in_whole_blocks(lead + kSpacing * count + 1) + beyond_tiles,
                                      padding());
    for (std::size_t i = 0; i < count; ++i) spaced[lead + kSpacing * i] = ids[first + i];
    const AnswerKey key = key_of(spaced);
    if (avoids(key.size(), layout)) return;
    Made made = call(key, {0, key.size()}, layout);
    if (!made.has_answers) return blame_shape(made);
    for (std::size_t i = 0; i < count; ++i) {
      const std::uint32_t id = ids[first + i];
      compare_retry(id, answer_at(lead + kSpacing * i, inputs_.question(id), layout));
    }
  }
}

// Each of these open inputs runs in a loop's tail, where other code often answers.
void Trial::retry_alone(const std::vector<std::uint32_t>& ids, Layout layout) {
  constexpr std::size_t kMostTried = 64;
  const std::size_t stride = ids.size() / kMostTried + 1;
  for (std::size_t i = 0; i < ids.size() && !stopped_ && bad_shapes_ == 0; i += stride) {
    const AnswerKey key = key_of({&ids[i], 1});
    Made made = call(key, {0, 1}, layout);
    if (!made.has_answers) return blame_shape(made);
    compare_retry(ids[i], answer_at(0, inputs_.question(ids[i]), layout));
  }
}

// Alone in a call with no tail, in a lane of each parity.
void Trial::retry_accumulated(std::uint32_t id, std::size_t variant) {
  const Layout layout{variant, FlagsMode::accumulated};
  AnswerKey key = key_of(std::array{padding()});
  key.cycle_to(in_whole_blocks(1));
  for (std::size_t lead = 1; lead <= 2 && !stopped_ && !is_retired(padding()); ++lead) {
    put(key, lead, id);
    Made made = call(key, {0, key.size()}, layout);
    if (!made.has_answers) return blame_shape(made);
    Sample again = answer_at(lead, inputs_.question(id), layout);
    again.flags = *buffers_.flags();
    compare_retry(id, again);
    put(key, lead, padding());
  }
}

}  // namespace castcheck
