// A call that crashes, hangs or goes outside its buffers does so because of an input, or because of
// its shape. Either way the trial goes on with what is left, so that one failure hides few others.
#include "harness/checks/elements/trial.h"

#include <algorithm>

#include "model/digest.h"

namespace castcheck {
namespace {

// Our own words tell the signals, statuses and sides apart. A target's may hold a line or an
// address, and a hang's hold the time.
std::uint32_t hash_of_words(const TargetFailure& failure) {
  const std::string_view what = failure.what();
  const bool is_ours = failure.fault == Fault::overrun || what.starts_with("killed by") ||
                       what.starts_with("exited with") || what.starts_with("returned error");
  return is_ours ? static_cast<std::uint32_t>(digest(what)) : 0;
}

}  // namespace

bool Trial::avoids(std::size_t count, const Layout& layout) const {
  return stopped_ ||
         std::any_of(failing_shapes_.begin(), failing_shapes_.end(),
                     [&](const auto& entry) { return entry.second.has(count, layout); });
}

// Of a borrowed input that fails the first time that it is sent, in a way that sends every input.
bool Trial::fails_in_its_own_unit(std::uint32_t id, const Layout& way) const {
  return id > padding() && way.flags_mode != FlagsMode::accumulated && !has_answered_all(way);
}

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
    if (avoids(1, alone)) break;
    const AnswerKey key = key_of({&id, 1});
    Made single = call(key, {0, 1}, alone);
    if (!single.failure || single.failure->what() != what) continue;
    if (!fails_among_its_copies(id, alone) || fails_among_its_copies(padding(), alone))
      return note_bad_shape(single);
    if (!fails_in_its_own_unit(id, alone)) note_failure(id, single);
    return;
  }
  note_bad_shape(made);
}

// One element at a time, not by bisection: a hang then costs one more timeout, not a dozen.
// False if no input is to blame.
bool Trial::blame_inputs(Made& made) {
  const Layout alone{made.layout.variant, made.layout.flags_mode};
  if (avoids(1, alone)) return false;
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
      if (made.window.count > 1) blame_shape(single);
      return false;
    }
    found = true;
    if (!fails_in_its_own_unit(id, alone)) note_failure(id, single);
    retire(id, single.failure->fault);
  }
  return found;
}

void Trial::blame_shape(Made& made) {
  constexpr int kCostOfAHang = 8;
  note_bad_shape(made);
  failing_shapes_[{made.failure->fault == Fault::hang ? "" : made.failure->what(),
                   made.layout.edge}]
      .add(made.window.count, made.layout);
  if (made.layout.edge == Edge::none) ++bad_shapes_;
  shape_failures_left_ -= made.failure->fault == Fault::hang ? kCostOfAHang : 1;
  if (shape_failures_left_ <= 0) stopped_ = true;
}

bool Trial::resume_after_bad_shapes() {
  if (bad_shapes_ == 0) return false;
  // What the failures have in common may by now take in plain calls too, so those get one try.
  failing_shapes_.clear();
  shape_failures_left_ = 1;
  stopped_ = false;
  return true;
}

void Trial::note_failure(std::uint32_t id, Made& made) {
  const TargetFailure& failure = *made.failure;
  failures_.try_emplace(id, Failure{failure.fault, failure.what(), record(made),
                                    hash_of_words(failure) + made.damage_hash +
                                        hash_of_function(made.layout.variant)});
}

void Trial::note_bad_shape(Made& made) {
  const TargetFailure& failure = *made.failure;
  const std::string words = failure.fault == Fault::hang ? "" : failure.what();
  auto noted = shape_failures_.find(words);
  if (noted == shape_failures_.end())
    noted = shape_failures_
                .emplace(words, Failure{failure.fault, failure.what(), record(made),
                                        hash_of_words(failure), true})
                .first;
  const Layout& layout = made.layout;
  noted->second.hash +=
      made.damage_hash + hash_of_function(layout.variant) +
      answer_hash(made.window.count, layout.offset * kOffsetLimit + layout.output_offset,
                  static_cast<std::uint32_t>(layout.edge));
}

void Trial::retire(std::uint32_t id, Fault fault) {
  const CaseClass case_class = expected_[id].case_class;
  const KnownInCell known(cell_, policy_);
  const auto is_excused = [&](std::uint32_t other) {
    return known.excuses_silence(expected_[other].case_class, {input(other), input(other)});
  };
  const bool foreseen = is_excused(id);
  FailingInputs& failing = failing_inputs_[static_cast<std::size_t>(case_class)];
  if (!foreseen && id < padding()) failing.add(cell_.from, input(id), fault);
  retired_.resize(size());
  for (std::uint32_t other = 0; other < size(); ++other) {
    // Borrowed inputs are not worth a further failure.
    const bool is_like_it = expected_[other].case_class == case_class && other != padding() &&
                            (other > padding() || failing.has(input(other)));
    if (input(other) == input(id) || is_like_it || (foreseen && is_excused(other)))
      retired_[other] = true;
  }
  // A target that has not answered at all is not worth more.
  if (!any_call_worked_ && !foreseen && (fault == Fault::hang || failures_.size() > 1))
    stopped_ = true;
}

}  // namespace castcheck
