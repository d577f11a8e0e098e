#include "harness/checks/elements/trial.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace castcheck {
namespace {

bool is_same_answer(const Sample& a, const Sample& b) {
  return a.got == b.got && (!a.flags || !b.flags || a.flags == b.flags);
}

bool is_same_way(const Layout& a, const Layout& b) {
  return a.variant == b.variant && a.flags_mode == b.flags_mode;
}

}  // namespace

Trial::Trial(Target& target, const Conversion& cell, const Policy& policy,
             const TrialInputs& inputs, CallLog* log)
    : target_(target),
      cell_(cell),
      policy_(policy),
      inputs_(inputs),
      expected_(cell, expectation_under(policy, cell), inputs),
      log_(log),
      states_(inputs.codes.size(), State::as_expected),
      unanswered_(inputs.own) {
  std::fill_n(states_.begin(), inputs.own, State::unanswered);
  if (target.support(cell).functions > 1) functions_ = target.variants_in(cell);
  if (is_drawn()) farther_.emplace(cell, expectation_under(policy, cell), inputs, false);
}

reference::Result Trial::expected_for(std::uint32_t id, const Sample& answer) const {
  if (!has_two_results(id)) return expected_[id];
  return neighbour_taken(policy_, cell_, expected_[id], (*farther_)[id], answer);
}

bool Trial::may_be_open(const Sample& question) const {
  const auto is_open_with = [&](std::uint32_t random) {
    return is_open(policy_, expected_result(policy_, cell_, question.input, random));
  };
  return is_open_with(question.random) || (is_drawn() && is_open_with(1));
}

AnswerKey Trial::key_of(std::span<const std::uint32_t> ids) const {
  AnswerKey key(cell_);
  key.assign(ids, inputs_, expected_);
  return key;
}

Trial::Made Trial::call(const AnswerKey& key, Window window, const Layout& layout) {
  Made made{key, window, layout};
  if (log_ != nullptr) {
    made.calls_before = log_->calls_made();
    log_->add(saved(*record(made), 0));
  }
  try {
    buffers_.call(target_, cell_, layout, key.inputs(window), key.outputs(window), window.count,
                  key.randoms(window));
  } catch (const BufferDamage& damage) {
    made.failure = TargetFailure(damage.fault, damage.what());
    made.damage_hash = damage.hash;
  } catch (const TargetFailure& failure) {
    made.failure = failure;
    made.has_answers = false;
    return made;
  }
  // Where any answer is allowed, so is one that has no code.
  for (const UncodedAnswer& answer : buffers_.uncoded()) {
    const std::size_t index = answer.index % window.distinct();
    const auto randoms = key.randoms(window);
    if (may_be_open(
            {.input = load_element(key.inputs(window).data(), element_size(cell_.from), index),
             .random = randoms.empty() ? 0 : randoms[index]})) {
      continue;
    }
    made.failure = failure_of(answer, cell_.to);
    made.has_answers = false;
    return made;
  }
  any_call_worked_ = true;
  return made;
}

const std::shared_ptr<const Trial::CallRecord>& Trial::record(Made& made) const {
  if (!made.record) {
    const auto randoms = made.key.randoms(made.window);
    made.record =
        std::make_shared<CallRecord>(CallRecord{to_codes(cell_.from, made.key.inputs(made.window)),
                                                {randoms.begin(), randoms.end()},
                                                made.window.count,
                                                made.layout,
                                                made.calls_before});
  }
  return made.record;
}

SavedCall Trial::saved(const CallRecord& call, std::size_t index) const {
  const Layout& layout = call.layout;
  SavedCall kept{
      cell_, {}, layout.offset, layout.output_offset, layout.edge, layout.flags_mode, layout.host};
  keep_elements(kept, call.period, call.count, index, call.randoms);
  return kept;
}

Sample Trial::answer_at(std::size_t index, Sample question, const Layout& layout) const {
  Sample answer = question;
  answer.got = load_element(buffers_.output(), element_size(cell_.to), index);
  if (layout.flags_mode == FlagsMode::per_element) answer.flags = buffers_.flags()[index];
  return answer;
}

void Trial::check(const AnswerKey& key, Window window, const Layout& layout,
                  std::optional<std::size_t> live) {
  // Some pairs of user formats have no input that raises nothing.
  if (expected_[padding()].flags != 0 || has_two_results(padding())) live.reset();
  while (!avoids(window.count, layout)) {
    const auto ids = key.ids(window);
    std::optional<AnswerKey> thinned;
    if (!retired_.empty() &&
        std::any_of(ids.begin(), ids.end(), [&](auto id) { return retired_[id]; })) {
      if (live || !(thinned = without_retired(key, window))) return;
    }
    Made made =
        thinned ? call(*thinned, thinned->cycled(window.count), layout) : call(key, window, layout);
    if (!made.failure || (made.has_answers && damages_.contains(made.failure->what()))) {
      if (made.failure && shape_failures_.contains(made.failure->what())) note_bad_shape(made);
      return judge_call(made, live);
    }
    // Finding the cause takes other calls, so this one is made again, unless it is the cause.
    if (!blame(made)) return;
  }
}

void Trial::note_answered(std::span<const std::uint32_t> ids) {
  // In locals, since a store to a state might change any member.
  State* const states = states_.data();
  std::size_t left = unanswered_;
  for (const std::uint32_t id : ids) {
    if (states[id] != State::unanswered) continue;
    states[id] = State::as_expected;
    --left;
  }
  unanswered_ = left;
}

void Trial::judge_call(Made& made, std::optional<std::size_t> live) {
  const Window window = made.window;
  const FlagsMode mode = made.layout.flags_mode;
  const auto ids = made.key.ids(window);
  if (unanswered_ > 0) note_answered(ids);
  const auto flags = made.key.flags(window);
  const bool flags_differ =
      live ? *buffers_.flags() != flags[*live]
           : mode == FlagsMode::per_element && !repeats(buffers_.flags(), window.count, flags);
  if (flags_differ || !repeats(buffers_.output(), window.count * element_size(cell_.to),
                               made.key.outputs(window))) {
    judge_elements(made, live);
  }
  if (mode == FlagsMode::accumulated && !live) judge_accumulated_flags(made);
}

// One period is enough where the answers repeat as the inputs do.
std::size_t Trial::elements_to_judge(const Made& made) const {
  const std::size_t count = made.window.count;
  const std::size_t period = made.window.distinct();
  const std::size_t size = element_size(cell_.to);
  const bool periodic =
      buffers_.uncoded().empty() &&
      repeats(buffers_.output(), count * size, {buffers_.output(), period * size}) &&
      (made.layout.flags_mode != FlagsMode::per_element ||
       repeats(buffers_.flags(), count, {buffers_.flags(), period}));
  return periodic ? period : count;
}

void Trial::judge_elements(Made& made, std::optional<std::size_t> live, bool only_wrong) {
  const auto ids = made.key.ids(made.window);
  auto uncoded = buffers_.uncoded().begin();
  const std::size_t count = elements_to_judge(made);
  for (std::size_t i = 0; i < count; ++i) {
    const std::uint32_t id = ids[i < ids.size() ? i : i % ids.size()];
    Sample answer = answer_at(i, inputs_.question(id), made.layout);
    if (i == live) answer.flags = *buffers_.flags();
    const auto is_given = [&](const reference::Result& result) {
      return answer.got == result.bits && answer.flags.value_or(result.flags) == result.flags;
    };

    const bool has_no_code = uncoded != buffers_.uncoded().end() && uncoded->index == i;
    if (!has_no_code && (is_given(expected_[id]) || (is_drawn() && is_given((*farther_)[id]))))
      continue;
    if (has_no_code) answer.got = uncoded++->code;
    std::optional<Fault> fault = judge(policy_, cell_, expected_for(id, answer), answer);
    // Chance must not enter a run's digests.
    if (!fault && (only_wrong || has_two_results(id))) continue;
    if (i == live && fault == Fault::flags) fault = Fault::accumulated_flags;
    observe(id, fault, answer, made, i);
    observations_[id].uncoded = observations_[id].uncoded || has_no_code;
  }
}

Trial::FlagBounds Trial::bounds_of(const reference::Result& right) const {
  if (is_open(policy_, right)) return {never_open_flags(cell_, right.flags), 0xFF};
  return {right.flags, right.flags};
}

// Of an element of the period, with its repeats. An input that is wrong by itself counts with the
// flags that it gave, so that only a fault of the accumulation shows.
Trial::FlagBounds Trial::flag_bounds(const Made& made, std::size_t index) const {
  const std::uint32_t id = made.key.ids(made.window)[index];
  if (states_[id] == State::observed && observations_[id].fault) {
    return {0, static_cast<Flags>(observations_[id].first.answer.flags.value_or(0xFF) |
                                  expected_[id].flags)};
  }
  if (!is_drawn() || bounds_of((*farther_)[id]) == bounds_of(expected_[id]))
    return bounds_of(expected_[id]);
  FlagBounds all;
  for (std::size_t i = index; i < made.window.count; i += made.window.distinct()) {
    // Saturation can give both neighbours the same bits, and then either's flags will do.
    Flags required = 0xFF;
    for (const reference::Result& result : {expected_[id], (*farther_)[id]}) {
      if (judge(policy_, cell_, result, answer_at(i, inputs_.question(id), made.layout))) continue;
      required &= bounds_of(result).required;
      all.allowed |= bounds_of(result).allowed;
    }
    all.required |= required & all.allowed;
  }
  return all;
}

void Trial::judge_accumulated_flags(Made& made) {
  const auto ids = made.key.ids(made.window);
  const auto flags = made.key.flags(made.window);
  const Flags got = *buffers_.flags();
  if (!is_drawn() && got == std::accumulate(flags.begin(), flags.end(), Flags{0}, std::bit_or<>()))
    return;

  Flags allowed = 0;
  std::vector<Flags> required(ids.size());
  for (std::size_t i = 0; i < ids.size(); ++i) {
    const FlagBounds bounds = flag_bounds(made, i);
    required[i] = bounds.required;
    allowed |= bounds.allowed;
  }
  const Flags missing =
      std::accumulate(required.begin(), required.end(), Flags{0}, std::bit_or<>()) & ~got;
  const Flags wrong = missing | (got & ~allowed);
  if (wrong == 0) return;
  if (ids.empty()) {
    made.failure = TargetFailure(Fault::bad_reply, "raised flags in an empty call");
    return blame_shape(made);
  }
  // Blame an element whose flag is missing, or else the first that is not padding.
  const auto blame_of = [&](std::size_t i) {
    return std::tuple((required[i] & missing) != 0, states_[ids[i]] != State::observed,
                      ids[i] != padding());
  };
  std::size_t blamed = 0;
  for (std::size_t i = 1; i < ids.size(); ++i) {
    if (blame_of(i) > blame_of(blamed)) blamed = i;
  }
  const std::uint32_t id = ids[blamed];
  Sample answer = answer_at(blamed, inputs_.question(id), made.layout);
  answer.flags = (expected_for(id, answer).flags & ~missing) | (got & ~allowed);
  observe(id, Fault::accumulated_flags, answer, made, blamed);
}

void Trial::observe(std::uint32_t id, std::optional<Fault> fault, const Sample& answer, Made& made,
                    std::size_t index) {
  if (fault) note_culprit(id, answer, made.layout.variant);
  observations_.resize(states_.size());
  Observation& seen = observations_[id];
  const bool is_new = std::exchange(states_[id], State::observed) != State::observed;
  if (is_new || (fault && !seen.fault)) {
    const bool was_right = fault && has_answered_all(made.layout);
    seen = {.fault = fault,
            .first = {answer, record(made), index},
            .hash = answer.hash(),
            .varies = was_right};
    return;
  }
  if (!fault && seen.fault) return;
  seen.hash += answer.hash();
  if (is_same_answer(seen.first.answer, answer)) {
    if (!seen.first.answer.flags) seen.first.answer.flags = answer.flags;
    return;
  }
  const bool like_first = is_same_way(seen.first.call->layout, made.layout);
  if (!fault) {
    seen.varies = seen.varies || (like_first && seen.first.answer.got != answer.got);
    return;
  }
  if (seen.varies && seen.other) return;
  if (seen.other && !like_first) {
    if (is_same_answer(seen.other->answer, answer) ||
        !is_same_way(seen.other->call->layout, made.layout))
      return;
    seen.first = *seen.other;
    seen.varies = true;
  }
  seen.varies = seen.varies || like_first;
  seen.other = {answer, record(made), index};
  // A wrong value says more than wrong flags.
  if (fault == Fault::value && std::exchange(seen.fault, fault) != fault)
    std::swap(seen.first, *seen.other);
}

bool Trial::has_fault() const {
  return has_failed_call() ||
         std::any_of(observations_.begin(), observations_.end(),
                     [](const Observation& seen) { return seen.fault.has_value(); });
}

bool Trial::shows(Fault fault, const Sample& answer) const {
  const auto is_that_failure = [&](const auto& entry) { return entry.second.fault == fault; };
  if (!has_answer(fault))
    return std::any_of(shape_failures_.begin(), shape_failures_.end(), is_that_failure);
  const auto is_it = [&](const Sample& again) {
    return again.input == answer.input && again.random == answer.random &&
           (again.got == answer.got || is_drawn());
  };
  const bool of_flags =
      judge(policy_, cell_, expected_result(policy_, cell_, answer), answer) == Fault::flags;
  return std::any_of(observations_.begin(), observations_.end(), [&](const Observation& seen) {
    // Which element is blamed for a union of flags depends on what else is known.
    if (of_flags && fault == Fault::position && seen.fault == Fault::accumulated_flags) return true;
    return seen.fault && (is_it(seen.first.answer) || (seen.other && is_it(seen.other->answer)));
  });
}

}  // namespace castcheck
