#include "harness/checks/elements/exercise.h"

#include <algorithm>
#include <bitset>

#include "harness/cases/inputs.h"
#include "harness/cases/shrink.h"
#include "harness/checks/elements/trial.h"
#include "model/hash.h"
#include "reference/placement.h"

namespace castcheck {
namespace {

constexpr std::size_t kUsualCall = 4096;
// Every short length, and both sides of each vector and unrolling size.
constexpr std::array<std::size_t, 28> kTailLengths = {1,  2,  3,  4,  5,   6,   7,   8,  9,  10,
                                                      11, 12, 13, 14, 15,  16,  17,  31, 32, 33,
                                                      63, 64, 65, 97, 127, 129, 255, 257};
// Long enough for a kernel to switch to a table.
constexpr std::size_t kShortestOrder = 1100;
constexpr std::size_t kLoopBodyLength = 128;

// Every input at least once, shuffled so that each gets unrelated neighbours. A short list repeats.
std::vector<std::uint32_t> shuffled_ids(std::size_t count, Random& random) {
  std::vector<std::uint32_t> ids(std::max(count, kShortestOrder));
  for (std::size_t i = 0; i < ids.size(); ++i) ids[i] = i % count;
  for (std::size_t i = ids.size(); i > 1; --i) std::swap(ids[i - 1], ids[random.below(i)]);
  return ids;
}

void check_every_input(Trial& trial, const AnswerKey& key, Layout layout, Random& random) {
  for (std::size_t first = 0; first < key.size();) {
    const std::size_t count =
        std::min<std::size_t>(kUsualCall - random.below(kUsualCall / 2), key.size() - first);
    layout.offset = random.below(kOffsetLimit);
    trial.check(key, {first, count}, layout);
    first += count;
  }
}

void check_tails(Trial& trial, const AnswerKey& key, Layout layout, Random& random) {
  for (const std::size_t count : kTailLengths) {
    layout.offset = random.below(kOffsetLimit);
    trial.check(key, {random.below(key.size() - count), count}, layout);
  }
}

// One input for each combination of case class and flags, or all of them.
std::vector<std::uint32_t> live_ids(const Trial& trial, std::span<const std::uint32_t> order,
                                    bool all) {
  std::vector<std::uint32_t> ids;
  std::bitset<kCaseClassCount * 32> seen;
  for (const std::uint32_t id : order) {
    const reference::Result& expected = trial.expected(id);
    const std::size_t kind = static_cast<std::size_t>(expected.case_class) * 32 + expected.flags;
    if (all || !seen[kind]) ids.push_back(id);
    seen[kind] = true;
  }
  return ids;
}

// A neighbour's flags would hide a missing one, so each input is alone among padding: first,
// last, and anywhere.
void check_accumulated_flags(Trial& trial, std::span<const std::uint32_t> ids, Layout layout,
                             Random& random) {
  constexpr std::size_t kThoroughly = 32;
  const std::size_t longest = kTailLengths.back();
  std::vector<std::uint32_t> padding(2 * longest, trial.padding());
  AnswerKey key = trial.key_of(padding);
  for (std::size_t i = 0; i < ids.size(); ++i) {
    key.set(longest, ids[i], trial.input(ids[i]), trial.expected(ids[i]));
    for (std::size_t place = i < kThoroughly ? 0 : 2; place < 3; ++place) {
      const std::size_t count = kTailLengths[random.below(kTailLengths.size())];
      const std::array<std::size_t, 3> live = {0, count - 1, random.below(count)};
      layout.offset = random.below(kOffsetLimit);
      trial.check(key, {longest - live[place], count}, layout);
    }
  }
}

void check_variant(Trial& trial, const AnswerKey& key, std::span<const std::uint32_t> live,
                   std::size_t variant, const Support& support, Random& random) {
  // A target may well take another path when flags are not wanted.
  for (const FlagsMode mode : {FlagsMode::per_element, FlagsMode::none}) {
    if (mode == FlagsMode::per_element && !support.element_flags) continue;
    check_every_input(trial, key, {variant, mode}, random);
    check_tails(trial, key, {variant, mode}, random);
  }
  if (support.accumulated_flags) {
    check_accumulated_flags(trial, live, {variant, FlagsMode::accumulated}, random);
  }
}

Support judged_support(const Target& target, const Conversion& cell, const Policy& policy) {
  return policy.ignore_flags ? Support{true} : target.support(cell);
}

std::size_t variant_count(const Target& target) {
  return std::max<std::size_t>(target.variants().size(), 1);
}

// From the whole pair, whatever slice is being checked. The last pair's are kept.
const Codes& probe_inputs(const Conversion& cell) {
  thread_local std::optional<std::pair<Format, Format>> pair;
  thread_local Codes inputs;
  if (pair != std::pair(cell.from, cell.to))
    inputs = thinned_inputs(cell.from, cell.to, kMatchSampleSize, 0);
  pair = {cell.from, cell.to};
  return inputs;
}

void conclude_trial(Trial& trial, const Policy& policy, const Support& support, Evidence evidence,
                    Results& results) {
  trial.separate_position_faults();
  Tally tally(trial.cell(), policy, support.element_flags || support.accumulated_flags);
  trial.count(tally);
  if (tally.has_wrong_answers() && evidence == Evidence::probe) {
    trial.probe(probe_inputs(trial.cell()), support.element_flags, tally);
  }
  tally.finish(results);
}

// On the best variant, which is the one that a large buffer gets.
void check_long_call(Trial& trial, AnswerKey key) {
  key.cycle_to(kLongCall);
  trial.check(key, {0, kLongCall}, {});
}

std::vector<reference::Placement> place_inputs(const Exercise& work) {
  std::vector<reference::Placement> placements;
  placements.reserve(work.inputs.size());
  for (const std::uint64_t input : work.inputs) {
    placements.push_back(reference::place(work.cells[0].from, work.cells[0].to, input));
  }
  return placements;
}

void exercise_together(Target& target, const Exercise& work, Results& results) {
  if (work.inputs.empty() || work.cells.empty()) return;
  const std::vector<reference::Placement> placements = place_inputs(work);
  Random shuffler{work.seed};
  const std::vector<std::uint32_t> order = shuffled_ids(work.inputs.size(), shuffler);
  const std::size_t variants = variant_count(target);
  CallBuffers buffers;

  for (const Conversion& cell : work.cells) {
    std::vector<reference::Result> expected;
    expected.reserve(placements.size() + 1);
    for (const reference::Placement& placed : placements) {
      expected.push_back(under_policy(work.policy, cell, reference::conclude(cell, placed).result));
    }
    const Support support = judged_support(target, cell, work.policy);
    Trial trial(target, buffers, cell, work.policy, work.inputs, std::move(expected));
    AnswerKey key = trial.key_of(order);
    const std::vector<std::uint32_t> live = live_ids(trial, order, !support.element_flags);

    // Seeded by the cell, so that it meets the same calls whatever else is checked.
    Random random{work.seed, static_cast<std::uint64_t>(cell.round), cell.saturate ? 1U : 0U,
                  static_cast<std::uint64_t>(cell.profile)};
    for (std::size_t variant = 0; variant < variants; ++variant) {
      check_variant(trial, key, live, variant, support, random);
    }
    if (work.long_call) check_long_call(trial, std::move(key));
    conclude_trial(trial, work.policy, support, Evidence::probe, results);
  }
}

}  // namespace

Results exercise(Target& target, const Exercise& work) {
  Results results;
  std::vector<Conversion> ordinary;
  for (const Conversion& cell : work.cells) {
    const KnownInCell known(cell, work.policy);
    if (!known.foresees_failure()) {
      ordinary.push_back(cell);
      continue;
    }
    // A failing call ends a trial, so the inputs on which one is foreseen get their own.
    std::array<Codes, 2> parts;
    for (const std::uint64_t input : work.inputs) {
      const CaseClass case_class = reference::convert(cell, input).case_class;
      parts[known.foresees_failure(case_class, input) ? 1 : 0].push_back(input);
    }
    for (const Codes& part : parts) {
      exercise_together(target, {{&cell, 1}, part, work.policy, work.seed, work.long_call},
                        results);
    }
  }
  exercise_together(target, {ordinary, work.inputs, work.policy, work.seed, work.long_call},
                    results);
  return results;
}

Results exercise_case(Target& target, const ConversionCase& saved, const Policy& policy,
                      Evidence evidence) {
  const Conversion& cell = saved.cell;
  Codes inputs = saved.inputs;
  sort_distinct(inputs);
  std::vector<reference::Result> expected;
  for (const std::uint64_t input : inputs) expected.push_back(expected_result(policy, cell, input));
  std::vector<std::uint32_t> ids;
  for (const std::uint64_t input : saved.inputs) {
    ids.push_back(std::lower_bound(inputs.begin(), inputs.end(), input) - inputs.begin());
  }

  // A lone input runs in a loop's tail. It also runs in the body, where its fault may have been.
  if (ids.size() == 1) ids.resize(kLoopBodyLength, 0);

  CallBuffers buffers;
  Trial trial(target, buffers, cell, policy, inputs, std::move(expected));
  const AnswerKey key = trial.key_of(ids);
  const Support support = judged_support(target, cell, policy);
  for (std::size_t variant = 0, end = variant_count(target); variant < end; ++variant) {
    const auto check = [&](FlagsMode mode) {
      trial.check(key, {0, saved.inputs.size()}, {variant, mode, saved.offset});
      if (saved.inputs.size() == 1) trial.check(key, {0, key.size()}, {variant, mode});
    };
    if (support.element_flags) check(FlagsMode::per_element);
    check(FlagsMode::none);
    if (support.accumulated_flags) check(FlagsMode::accumulated);
  }
  if (saved.inputs.size() == 1 && evidence == Evidence::probe && !trial.has_fault()) {
    check_long_call(trial, key);
  }

  Results results;
  conclude_trial(trial, policy, support, evidence, results);
  // Cases may repeat each other's inputs.
  results.cells[cell].enumerated = false;
  return results;
}

Results exercise_and_shrink(Target& target, const ConversionCase& saved, const Policy& policy) {
  Results results = exercise_case(target, saved, policy, Evidence::probe);
  for (auto& entry : results.findings) {
    const FindingKey& key = entry.first;
    if (!has_answer(key.fault)) continue;
    shrink(saved, [&](const ConversionCase& smaller) {
      Results again = exercise_case(target, smaller, policy, Evidence::none);
      if (!again.findings.contains(key)) return false;
      Finding& finding = again.findings.at(key);
      entry.second.witness = std::move(finding.witness);
      auto& intervals = entry.second.intervals;
      intervals.insert(intervals.end(), finding.intervals.begin(), finding.intervals.end());
      // Every wrong answer on the way is more evidence of the cause.
      auto& evidence = entry.second.mismatches;
      evidence.insert(evidence.end(), finding.mismatches.begin(), finding.mismatches.end());
      keep_sample(evidence, kMismatchSampleSize);
      return true;
    });
    join_intervals(entry.second);
  }
  return results;
}

}  // namespace castcheck
