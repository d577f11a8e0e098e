#include "harness/checks/elements/trial.h"

#include <algorithm>

#include "reference/encode.h"

namespace castcheck {

// Nothing for an open case, or where the bits are not known: any NaN may have passed for a NaN.
std::optional<std::uint64_t> Trial::binding_answer(std::uint32_t id) const {
  if (states_[id] == State::unanswered || is_open(policy_, expected_[id])) return std::nullopt;
  if (states_[id] == State::observed) return observations_[id].first.answer.got;
  if (!policy_.strict && reference::is_nan_code(cell_.to, expected_[id].bits)) return std::nullopt;
  return expected_[id].bits;
}

// The call is kept where it is needed, or where the log is after it.
void Trial::describe_call(const CallRecord& call, std::size_t index, const FindingKey& key,
                          bool needs_call, Witness& witness) const {
  const std::vector<std::string> variants = target_.variants_in(cell_);
  if (!variants.empty()) witness.variant = variants[call.layout.variant];
  const bool is_sought = log_ != nullptr && key == log_->sought();
  if (!is_sought && !needs_call) return;
  witness.call = saved(call, index);
  witness.index = index;
  if (is_sought) witness.earlier = log_->first(call.calls_before);
}

void Trial::count_failure(std::uint32_t id, const Failure& failure, Tally& tally) const {
  const FindingKey key{
      .cell = cell_, .case_class = expected_[id].case_class, .fault = failure.fault};
  const auto describe = [&](Witness& witness) {
    witness.detail = failure.what;
    describe_call(*failure.call, 0, key, failure.is_of_a_shape, witness);
  };
  // The input stands for the failure, so any wrong answer of its own must show in the digest.
  const bool was_wrong = states_[id] == State::observed && observations_[id].fault;
  tally.wrong(failure.fault, expected_[id], inputs_.question(id), describe,
              {.hash = failure.hash + hash_of_culprits(id) +
                       (was_wrong ? observations_[id].first.answer.hash() : 0),
               .stands_for_a_call = failure.is_of_a_shape});
}

void Trial::count_wrong(std::uint32_t id, Tally& tally, std::uint32_t more_hash) const {
  const Observation& seen = observations_[id];
  const Fault fault = *seen.fault;
  const reference::Result right = expected_for(id, seen.first.answer);
  const auto describe = [&](Witness& witness) {
    const Sighting& shown =
        seen.other && witness.answer == seen.other->answer ? *seen.other : seen.first;
    describe_call(*shown.call, shown.index,
                  {.cell = cell_, .case_class = right.case_class, .fault = fault},
                  fault == Fault::position, witness);
    if (id >= padding() || is_stochastic(cell_.round) || !has_wrong_value(fault, witness)) return;
    const std::size_t end = std::min<std::size_t>(id + kNearbyEachSide + 1, padding());
    for (std::uint32_t near = id - std::min<std::size_t>(id, kNearbyEachSide); near < end; ++near) {
      if (const auto got = binding_answer(near))
        witness.nearby.push_back({input(near), expected_[near].bits, *got});
    }
  };
  tally.wrong(fault, right, seen.first.answer, describe,
              {seen.other ? std::optional(seen.other->answer) : std::nullopt,
               hash_of_culprits(id) + (fault == Fault::position ? seen.hash + more_hash : 0)});
}

bool Trial::is_wrong_by_position(std::uint32_t id) const {
  return states_[id] == State::observed && observations_[id].fault == Fault::position &&
         !failures_.contains(id);
}

// Its own unit sees what is wrong with the input itself, in each way that sends every input.
void Trial::count_borrowed(std::uint32_t id, Tally& tally) const {
  const bool failed = failures_.contains(id);
  bool is_lost_otherwise = false;
  if (states_[id] == State::observed && observations_[id].fault && !tally.has_wrong_answers()) {
    const Layout& way = observations_[id].first.call->layout;
    is_lost_otherwise = id == padding()
                            ? observations_[id].fault == Fault::accumulated_flags
                            : way.flags_mode == FlagsMode::accumulated && !has_answered_all(way);
  }
  // Nothing says that its own unit drew the same.
  if (is_drawn() && states_[id] == State::observed && observations_[id].fault)
    is_lost_otherwise = true;
  if (!failed && !is_lost_otherwise && !is_wrong_by_position(id)) return;
  tally.note_borrowed(expected_[id].case_class);
  failed ? count_failure(id, failures_.at(id), tally) : count_wrong(id, tally);
}

void Trial::count_by_kinds(Tally& tally) const {
  for (const TrialInputs::Kind& kind : inputs_.kinds) {
    const reference::Result right = expected_[kind.example_id];
    tally.conforming(AnswerRun{right.case_class, right.open, kind.own});
  }
}

void Trial::count(Tally& tally) const {
  // A known deviation must see each answer, to tell whether it is stale.
  if (unanswered_ == 0 && observations_.empty() && !has_failed_call() && policy_.known.empty())
    return count_by_kinds(tally);

  // Borrowed inputs make a finding only where the trial's own show no fault of position. Otherwise
  // they go into the digest of the first that does.
  std::uint32_t first_by_position = observations_.empty() ? padding() : 0;
  while (first_by_position < padding() && !is_wrong_by_position(first_by_position))
    ++first_by_position;
  std::uint32_t borrowed_hash = 0;
  for (std::uint32_t id = padding(); id < size(); ++id)
    borrowed_hash += is_wrong_by_position(id) ? observations_[id].hash : 0;

  for (std::uint32_t id = 0; id < padding(); ++id) {
    const reference::Result right = expected_[id];
    if (!failures_.empty() && failures_.contains(id)) {
      count_failure(id, failures_.at(id), tally);
    } else if (states_[id] == State::as_expected) {
      tally.conforming(right, {input(id), right.bits, right.flags, inputs_.placed[id].random});
    } else if (states_[id] == State::unanswered) {
      tally.unanswered(right, input(id));
    } else if (const Observation& seen = observations_[id]; seen.fault) {
      count_wrong(id, tally, id == first_by_position ? borrowed_hash : 0);
    } else {
      if (seen.varies) tally.note_varying(right, seen.hash);
      seen.uncoded ? tally.open_uncoded(right.case_class, seen.first.answer)
                   : tally.conforming(right, seen.first.answer);
    }
  }
  for (std::uint32_t id = padding(); id < size(); ++id) {
    if (first_by_position == padding() || !is_wrong_by_position(id)) count_borrowed(id, tally);
  }
  // No input is to blame for these, so the padding stands for them.
  for (const auto& entry : shape_failures_) {
    tally.note_borrowed(expected_[padding()].case_class);
    count_failure(padding(), entry.second, tally);
  }
}

void Trial::probe(const Codes& inputs, bool with_flags, Tally& tally) {
  if (stopped_ || !retired_.empty()) return;
  // The faulty variant is the one whose right answers are evidence.
  Layout faulty{0, with_flags ? FlagsMode::per_element : FlagsMode::none};
  for (const Observation& seen : observations_) {
    if (!seen.fault) continue;
    faulty.variant = seen.first.call->layout.variant;
    if (seen.first.call->layout.flags_mode == FlagsMode::none) faulty.flags_mode = FlagsMode::none;
    break;
  }
  const TrialInputs probes(cell_, inputs);
  AnswerKey key(cell_);
  key.resize(in_whole_blocks(probes.own));
  const ExpectedResults expected(cell_, expectation_under(policy_, cell_), probes);
  for (std::size_t i = 0; i < key.size(); ++i) {
    const std::uint32_t id = std::min<std::size_t>(i, probes.own);
    key.set(i, 0, probes.question(id), expected[id]);
  }
  // The cell already fails, and the input at fault is reported by its own work unit.
  if (!call(key, {0, key.size()}, faulty).has_answers) return;
  for (std::uint32_t id = 0; id < probes.own; ++id) {
    const Sample answer = answer_at(id, probes.question(id), faulty);
    const reference::Result right =
        is_drawn() ? expected_result(policy_, cell_, answer) : expected[id];
    if (!is_open(policy_, right) && !judge(policy_, cell_, right, answer))
      tally.sample_match(answer);
  }
}

}  // namespace castcheck
