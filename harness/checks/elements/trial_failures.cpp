// A call that crashes, hangs or goes outside its buffers does so because of an input, or because of
// its shape. Either way the trial goes on with what is left, so that one failure hides few others.
#include "harness/checks/elements/trial.h"

#include <algorithm>

#include "model/digest.h"

namespace castcheck {

// Each retired input gives way to one that is not.
std::optional<AnswerKey> Trial::without_retired(const AnswerKey& key, Window window) const {
  std::vector<std::uint32_t> ids(key.ids(window).begin(), key.ids(window).end());
  const auto sound = std::find_if(ids.begin(), ids.end(), [&](auto id) { return !is_retired(id); });
  if (sound == ids.end()) return std::nullopt;
  const std::uint32_t stand_in = *sound;
  std::replace_if(
      ids.begin(), ids.end(), [&](auto id) { return is_retired(id); }, stand_in);
  return key_of(ids);
}

// True if the call is worth making again.
bool Trial::blame(Made& made) {
  if (!blames_) {
    note_bad_shape(made);
    stopped_ = true;
    return false;
  }
  if (made.has_answers) {
    blame_damage(made);
    return true;
  }
  if (blame_inputs(made)) return true;
  blame_shape(made);
  return false;
}

// The simplest first. The calls that leave none to suspect come when every input has been answered.
std::vector<std::uint32_t> Trial::suspects(const Made& made) const {
  constexpr std::size_t kMostSuspects = 1 << 16;
  if (made.layout.edge != Edge::none || made.layout.host != HostMode::usual ||
      made.window.count > kMostSuspects)
    return {};
  std::vector<std::uint32_t> ids(made.key.ids(made.window).begin(),
                                 made.key.ids(made.window).end());
  std::sort(ids.begin(), ids.end(), [&](std::uint32_t a, std::uint32_t b) {
    return input(a) == input(b) ? a < b : is_simpler(cell_.from, input(a), input(b));
  });
  ids.erase(std::unique(ids.begin(), ids.end()), ids.end());
  return ids;
}

// If not, it is a call of one element that fails, whatever the element.
bool Trial::fails_among_its_copies(std::uint32_t id, const Layout& layout) {
  const AnswerKey key = key_of({&id, 1});
  return call(key, key.cycled(in_whole_blocks(1)), layout).failure.has_value();
}

void Trial::blame_damage(Made& made) {
  const std::string what = made.failure->what();
  damages_.insert(what);
  const Layout alone{made.layout.variant, made.layout.flags_mode};
  for (const std::uint32_t id : suspects(made)) {
    const AnswerKey key = key_of({&id, 1});
    Made single = call(key, {0, 1}, alone);
    if (!single.failure || single.failure->what() != what) continue;
    if (!fails_among_its_copies(id, alone) || fails_among_its_copies(padding(), alone))
      return note_bad_shape(single);
    // A borrowed input does the damage in its own unit too.
    if (id < padding()) note_failure(id, single);
    return;
  }
  note_bad_shape(made);
}

// One element at a time, not by bisection: a hang then costs one more timeout, not a dozen.
// False if no call of one element fails.
bool Trial::blame_inputs(Made& made) {
  const Layout alone{made.layout.variant, made.layout.flags_mode};
  bool singles_can_work = false;
  bool found = false;
  for (const std::uint32_t id : suspects(made)) {
    if (is_retired(id) || stopped_) continue;
    const AnswerKey key = key_of({&id, 1});
    Made single = call(key, {0, 1}, alone);
    if (single.has_answers) {
      singles_can_work = true;
      continue;
    }
    if (!singles_can_work && !found && !fails_among_its_copies(id, alone)) {
      blame_shape(single);
      return true;
    }
    found = true;
    // A borrowed input fails in its own unit too.
    if (id <= padding()) note_failure(id, single);
    retire(id, single.failure->fault);
  }
  return found;
}

void Trial::blame_shape(Made& made) {
  note_bad_shape(made);
  if (made.layout.edge != Edge::none) {
    closed_edges_.insert(made.layout.edge);
  } else {
    stopped_ = true;
    ++bad_shapes_;
  }
}

bool Trial::resume_after_bad_shape() {
  if (bad_shapes_ != 1) return false;
  ++bad_shapes_;
  stopped_ = false;
  return true;
}

void Trial::note_failure(std::uint32_t id, Made& made) {
  failures_.try_emplace(id, Failure{made.failure->fault, made.failure->what(), record(made)});
}

void Trial::note_bad_shape(Made& made) {
  const TargetFailure& failure = *made.failure;
  auto noted = shape_failures_.find(failure.what());
  if (noted == shape_failures_.end()) {
    // The words tell a read from a write. A hang's have the time in them.
    const auto words =
        static_cast<std::uint32_t>(failure.fault == Fault::overrun ? digest(failure.what()) : 0);
    noted =
        shape_failures_
            .emplace(failure.what(), Failure{failure.fault, failure.what(), record(made), words})
            .first;
  }
  const Layout& layout = made.layout;
  noted->second.hash +=
      answer_hash(made.window.count, layout.offset * kOffsetLimit + layout.output_offset,
                  static_cast<std::uint32_t>(layout.edge));
}

// Each failure costs a new process or a timeout, so after a few the rest of a class is given up.
void Trial::retire(std::uint32_t id, Fault fault) {
  const int most_in_a_class = fault == Fault::hang ? 2 : 3;
  const CaseClass case_class = expected_[id].case_class;
  const int failed = ++failures_in_class_[static_cast<std::size_t>(case_class)];
  const KnownInCell known(cell_, policy_);
  const auto is_excused = [&](std::uint32_t other) {
    return known.excuses_silence(expected_[other].case_class, {input(other), input(other)});
  };
  const bool foreseen = is_excused(id);
  retired_.resize(size());
  for (std::uint32_t other = 0; other < size(); ++other) {
    const bool of_class = expected_[other].case_class == case_class && other != padding();
    if (input(other) == input(id) || (foreseen && is_excused(other)) ||
        (of_class &&
         (other > padding() || (!foreseen && id < padding() && failed >= most_in_a_class)))) {
      retired_[other] = true;
    }
  }
  if (id > padding()) --failures_in_class_[static_cast<std::size_t>(case_class)];
  // A target that has not answered at all is not worth more.
  if (!any_call_worked_ && !foreseen && (fault == Fault::hang || failures_.size() > 1))
    stopped_ = true;
}

}  // namespace castcheck
