#include "harness/checks/elements/exercise.h"

#include <algorithm>
#include <bitset>

#include "harness/cases/draws.h"
#include "harness/cases/inputs.h"
#include "harness/checks/elements/drawing.h"
#include "harness/checks/elements/fillings.h"
#include "harness/checks/elements/ways.h"
#include "reference/placement.h"

namespace castcheck {
namespace {

using Ids = std::vector<std::uint32_t>;

constexpr std::size_t kUsualCall = 4096;
// Every short length, and both sides of each vector and unrolling size.
constexpr std::array<std::size_t, 28> kTailLengths = {1,  2,  3,  4,  5,   6,   7,   8,  9,  10,
                                                      11, 12, 13, 14, 15,  16,  17,  31, 32, 33,
                                                      63, 64, 65, 97, 127, 129, 255, 257};
// Long enough for a kernel to switch to a table.
constexpr std::size_t kShortestOrder = 1100;

// Every input at least once, shuffled so that each gets unrelated neighbours. A short list repeats.
Ids shuffled_ids(const TrialInputs& inputs, Random& random) {
  const std::size_t count = inputs.codes.size() - 1;
  Ids ids(std::max(count, kShortestOrder));
  for (std::size_t i = 0; i < ids.size(); ++i)
    ids[i] = i % count + (i % count < inputs.own ? 0 : 1);
  for (std::size_t i = ids.size(); i > 1; --i) std::swap(ids[i - 1], ids[random.below(i)]);
  return ids;
}

Ids varied_ids(const TrialInputs& inputs, const Ids& order, std::span<const std::uint64_t> varied) {
  Ids ids;
  std::vector<bool> taken(inputs.codes.size());
  for (const std::uint32_t id : order) {
    const bool wanted = varied.empty()
                            ? ids.size() < kMatchSampleSize
                            : std::binary_search(varied.begin(), varied.end(), inputs.codes[id]);
    if (wanted && !taken[id]) ids.push_back(id);
    taken[id] = true;
  }
  return ids;
}

Ids firsts_of_kinds(const TrialInputs& inputs, const Ids& order) {
  Ids ids;
  std::vector<bool> seen(inputs.kinds.size());
  for (const std::uint32_t id : order) {
    const std::uint32_t kind = inputs.placed[id].kind;
    if (!seen[kind]) ids.push_back(id);
    seen[kind] = true;
  }
  return ids;
}

struct Questions {
  TrialInputs inputs;
  Codes drawn;  // for the measurement of bias, which a pair's first unit makes
  Ids order;
  Ids firsts_of_kinds;  // in that order
  Ids varied;
};

Questions questions_for(const Conversion& cell, const Exercise& work) {
  const std::span<const std::uint64_t> varied = work.shapes.varied;
  const bool is_first = work.shapes.scope == ShapeWork::Scope::pair;
  Codes own(work.inputs.begin(), work.inputs.end());
  Codes drawn;
  if (cell.round == Round::stochastic && is_first) {
    // Without varied inputs, the user has named the only ones to try.
    drawn = varied.empty() ? own : inputs_to_draw(cell.from, cell.to, kDrawnInputs, work.seed);
    sort_distinct(drawn);
    own.insert(own.end(), drawn.begin(), drawn.end());
    sort_distinct(own);
  }
  Codes borrowed;
  std::set_difference(varied.begin(), varied.end(), own.begin(), own.end(),
                      std::back_inserter(borrowed));
  Questions questions{TrialInputs(cell, own, borrowed), std::move(drawn)};
  Random shuffler{work.seed};
  questions.order = shuffled_ids(questions.inputs, shuffler);
  questions.firsts_of_kinds = firsts_of_kinds(questions.inputs, questions.order);
  if (is_first) questions.varied = varied_ids(questions.inputs, questions.order, varied);
  return questions;
}

// Half of the time a buffer is aligned, whatever the other is.
Layout anywhere(Layout layout, Random& random) {
  const auto offset = [&] { return random.below(2) * random.below(kOffsetLimit); };
  layout.offset = offset();
  layout.output_offset = offset();
  return layout;
}

// One cell's calls.
class CellExercise {
 public:
  CellExercise(Trial& trial, const Target& target, const Exercise& work, const Questions& questions)
      : trial_(trial),
        work_(work),
        order_(questions.order),
        firsts_of_kinds_(questions.firsts_of_kinds),
        support_(judged_support(target, trial.cell(), work.policy)),
        ways_(ways_to_call(target, support_)),
        shares_memory_(target.shares_our_memory()),
        key_(trial.key_of(order_)),
        fillings_(trial, key_, questions.varied),
        // Seeded by the cell, so that it meets the same calls whatever else is checked.
        seed_(Random{work.seed, static_cast<std::uint64_t>(trial.cell().round),
                     trial.cell().saturate ? 1U : 0U, stable_key(trial.cell().profile)}
                  .next()),
        random_{seed_} {}

  const Support& support() const { return support_; }
  const std::vector<Layout>& ways() const { return ways_; }

  void run() {
    // So a finding's replay command begins as its saved case does.
    if (work_.inputs.size() == 1 && work_.shapes.varied.size() <= 1) {
      check_lone_input(trial_, ways_);
    } else {
      warm_up(trial_, harmless_ids(), ways_);
    }
    for (const Layout& way : ways_) check_inputs(way);
    // The shapes would say no more of an input that is wrong by itself.
    const bool is_settled =
        work_.inputs.size() == 1 && work_.policy.known.empty() && trial_.has_fault();
    if (work_.shapes.scope != ShapeWork::Scope::none && !is_settled) {
      check_shapes(shapes_of_a_unit());
      if (work_.shapes.scope == ShapeWork::Scope::pair) check_shapes(shapes_of_a_pair());
      check_extras();
    }
    if (trial_.resume_after_bad_shapes()) check_in_plain_calls();
  }

 private:
  Ids harmless_ids() const {
    constexpr std::size_t kEnough = 64;
    Ids ids;
    for (std::size_t i = 0; i < kShortestOrder && ids.size() < kEnough; ++i) {
      if (trial_.expected(order_[i]).case_class >= CaseClass::tie) ids.push_back(order_[i]);
    }
    ids.push_back(trial_.padding());
    return ids;
  }

  void check_every_input(const Layout& way) {
    for (std::size_t first = 0; first < key_.size();) {
      const std::size_t count =
          std::min<std::size_t>(kUsualCall - random_.below(kUsualCall / 2), key_.size() - first);
      trial_.check(key_, {first, count}, anywhere(way, random_));
      first += count;
    }
  }

  void check_tails(const Layout& way) {
    for (const std::size_t count : kTailLengths)
      trial_.check(key_, {random_.below(key_.size() - count), count}, anywhere(way, random_));
  }

  void check_inputs(const Layout& way) {
    if (way.flags_mode == FlagsMode::accumulated) return check_flags_alone(way);
    check_every_input(way);
    trial_.note_all_answered(way);
    check_tails(way);
  }

  // One input for each combination of case class and flags.
  Ids live_ids() const {
    Ids ids;
    std::bitset<kCaseClassCount * 32> seen;
    for (const std::uint32_t id : firsts_of_kinds_) {
      const reference::Result expected = trial_.expected(id);
      const std::size_t both = static_cast<std::size_t>(expected.case_class) * 32 + expected.flags;
      if (!seen[both]) ids.push_back(id);
      seen[both] = true;
    }
    return ids;
  }

  // A neighbour's flags would hide a missing one, so each input is alone among padding: first,
  // last, and anywhere.
  void check_flags_alone(const Layout& way) {
    constexpr std::size_t kThoroughly = 32;
    const std::size_t longest = kTailLengths.back();
    const bool has_time =
        work_.shapes.scope != ShapeWork::Scope::none && work_.shapes.plan.shared_above == 0;
    const bool all = !support_.element_flags || (has_time && way.variant == 0);
    const Ids ids = all ? order_ : live_ids();
    AnswerKey key = trial_.key_of(std::array{trial_.padding()});
    key.cycle_to(2 * longest);
    for (std::size_t i = 0; i < ids.size(); ++i) {
      trial_.put(key, longest, ids[i]);
      for (std::size_t place = i < kThoroughly ? 0 : 2; place < 3; ++place) {
        const std::size_t count = kTailLengths[random_.below(kTailLengths.size())];
        const std::size_t live = std::array{std::size_t{0}, count - 1, random_.below(count)}[place];
        trial_.check(key, {longest - live, count}, anywhere(way, random_), live);
      }
    }
    if (all) trial_.note_all_answered(way);
  }

  bool gets(const CallShape& shape, std::size_t cost, const Layout& way, std::uint64_t lot) const {
    const std::size_t limit = work_.shapes.plan.shared_above;
    if (limit == 0 || lot % cost < limit) return true;
    const bool stands_for_the_pair =
        shape.filling == Filling::shuffled || trial_.cell() == work_.cells.front();
    return shape.in_every_pair && work_.shapes.at_least_standard && stands_for_the_pair &&
           way.variant == 0 && way.flags_mode == FlagsMode::none;
  }

  // A call's details do not depend on which others are made.
  void check_shapes(std::span<const CallShape> shapes) {
    for (std::size_t i = 0; i < shapes.size() && !trial_.has_stopped(); ++i) {
      const CallShape& shape = shapes[i];
      const std::size_t cost = shape.cost();
      for (const Layout& way : ways_) {
        if (!shape.suits(way.flags_mode, shares_memory_)) continue;
        Random random{seed_ +
                      (i << 8 | way.variant << 2 | static_cast<std::size_t>(way.flags_mode))};
        if (!gets(shape, cost, way, random.next())) continue;
        Layout layout = anywhere(way, random);
        if (shape.offsets)
          layout = {way.variant, way.flags_mode, shape.offsets->input, shape.offsets->output,
                    shape.edge};
        fillings_.check(shape, layout, random);
      }
    }
  }

  void check_under(HostMode host) {
    for (Layout way : ways_) {
      way.host = host;
      check_every_input(way);
      check_tails(way);
    }
  }

  void check_extras() {
    const std::set<ExtraCall>& extras = work_.shapes.plan.extras;
    if (extras.contains(ExtraCall::host_rounding)) {
      for (const HostMode host : {HostMode::upward, HostMode::downward, HostMode::toward_zero})
        check_under(host);
    }
    if (extras.contains(ExtraCall::host_flushing)) check_under(HostMode::flushing);
    if (!extras.contains(ExtraCall::empty) || work_.shapes.scope != ShapeWork::Scope::pair) return;
    for (const Edge edge : {Edge::none, Edge::end, Edge::start}) {
      for (const Layout& way : ways_)
        trial_.check(key_, {0, 0}, {way.variant, way.flags_mode, 0, 0, edge});
    }
  }

  // Aligned, and of whole blocks, so that a kernel with a bad tail still shows its values.
  void check_in_plain_calls() {
    for (const Layout& way : ways_) {
      for (std::size_t first = 0; first < key_.size(); first += kUsualCall) {
        const std::size_t count = std::min(kUsualCall, key_.size() - first);
        trial_.check(key_, {first, in_whole_blocks(count), count}, way);
      }
    }
  }

  Trial& trial_;
  const Exercise& work_;
  const Ids& order_;
  const Ids& firsts_of_kinds_;
  Support support_;
  std::vector<Layout> ways_;
  bool shares_memory_;
  AnswerKey key_;
  Fillings fillings_;
  std::uint64_t seed_;
  Random random_;
};

}  // namespace

Results exercise(Target& target, const Exercise& work) {
  Results results;
  if (work.inputs.empty() || work.cells.empty()) return results;
  const std::uint64_t inputs_hash = hash_of_inputs(work.inputs);
  std::optional<Questions> shared;
  for (const Conversion& cell : work.cells.subspan(work.cells_done)) {
    std::optional<Questions> own;
    std::optional<Questions>& questions = is_stochastic(cell.round) ? own : shared;
    if (!questions) questions.emplace(questions_for(cell, work));
    Trial trial(target, cell, work.policy, questions->inputs, work.shapes.log);
    CellExercise calls(trial, target, work, *questions);
    calls.run();
    const BiasVerdict bias =
        measure_bias(trial, target, work.policy, calls.ways(), questions->drawn,
                     work.shapes.at_least_standard ? Drawing::long_run : Drawing::brief);
    Results of_cell;
    conclude_trial(trial, work.policy, calls.support(), Evidence::probe, inputs_hash, bias,
                   of_cell);
    if (work.keep_cell) work.keep_cell(of_cell);
    merge(results, std::move(of_cell));
  }
  return results;
}

}  // namespace castcheck
