#include "harness/campaign/earlier_calls.h"

#include <algorithm>
#include <bit>
#include <numeric>

#include "harness/campaign/pool.h"
#include "harness/campaign/unit_runner.h"
#include "harness/checks/blocks/checker.h"
#include "harness/checks/elements/exercise.h"
#include "harness/findings/case_file.h"
#include "reports/json.h"

namespace castcheck {
namespace {

constexpr std::size_t kFilledCall = 4096;
constexpr std::size_t kVariedInputs = 256;

SavedCall filled_call(const FindingKey& key, const Witness& witness) {
  SavedCall call{.cell = key.cell, .inputs = {witness.answer.input}, .length = kFilledCall};
  if (key.fault == Fault::flags) call.flags_mode = FlagsMode::per_element;
  if (key.fault == Fault::accumulated_flags) call.flags_mode = FlagsMode::accumulated;
  return call;
}

std::size_t codes_in(const std::vector<SavedCall>& calls) {
  std::size_t codes = 0;
  for (const SavedCall& call : calls) codes += call.inputs.size() + 16;
  return codes;
}

Results results_of_script(Suite suite, const std::string& script, const Policy& policy,
                          const TargetSpec& target) {
  if (suite == Suite::block)
    return check_block_case(*open_target(target), policy, parse_block_case(script),
                            Causes::unwanted);
  const Plan plan = plan_of_cases({parse_script_case(script)}, policy);
  return unit_runner(plan, {}, plan.cells, target)({&plan.cases.front()});
}

bool script_shows(const FindingKey& key, const Witness& witness, const Policy& policy,
                  const TargetSpec& target) {
  const Results results = results_of_script(key.suite, witness.script, policy, target);
  return std::any_of(results.findings.begin(), results.findings.end(),
                     [&](const auto& entry) { return entry.first.fault == key.fault; });
}

template <class Ask>
std::vector<std::string> ask_in_new_processes(std::size_t count, const TargetSpec& target,
                                              unsigned jobs, const Ask& ask) {
  std::vector<std::size_t> all(count);
  std::iota(all.begin(), all.end(), 0);
  std::vector<std::string> answers(count);
  if (!run_in_workers(all, {jobs, target.watched_seconds(), true}, ask,
                      [&](std::size_t i, const std::string& answer) { answers[i] = answer; })) {
    throw Interrupted();
  }
  return answers;
}

}  // namespace

std::vector<bool> cases_show(const std::vector<std::pair<FindingKey, Witness>>& findings,
                             const Policy& policy, const TargetSpec& target, unsigned jobs) {
  // A replay command names no deviations.
  const Policy bare = without_deviations(policy);
  const auto ask = [&](std::size_t i) -> std::string {
    const auto& [key, witness] = findings[i];
    const bool shown = key.suite == Suite::conversion
                           ? case_shows(*open_target(target), case_of(key, witness), bare,
                                        key.fault, witness.answer)
                           : script_shows(key, witness, bare, target);
    return shown ? "shown" : "";
  };
  std::vector<bool> shown;
  for (const std::string& answer : ask_in_new_processes(findings.size(), target, jobs, ask))
    shown.push_back(!answer.empty());
  return shown;
}

std::vector<bool> cases_repeat(const std::vector<std::pair<FindingKey, Witness>>& findings,
                               const Policy& policy, const TargetSpec& target, unsigned jobs) {
  const auto ask = [&](std::size_t i) -> std::string {
    const auto& [key, witness] = findings[i / 2];
    const std::optional<std::uint64_t> places =
        places_of_answer(*open_target(target), case_of(key, witness), policy, witness.answer);
    return places ? std::to_string(*places) : "";
  };
  const std::vector<std::string> places =
      ask_in_new_processes(2 * findings.size(), target, jobs, ask);
  std::vector<bool> repeated;
  for (std::size_t i = 0; i < places.size(); i += 2)
    repeated.push_back(!places[i].empty() && places[i] == places[i + 1]);
  return repeated;
}

bool EarlierCalls::shows(const FindingKey& key, const Witness& witness) const {
  return cases_show({{key, witness}}, plan_.policy, target_, 1).front();
}

// Most state needs no particular calls: some input of each kind before it, or just enough of them.
std::optional<Witness> EarlierCalls::after_repeats(const FindingKey& key, Witness witness) const {
  const std::size_t most_elements = target_.shares_our_memory() ? 1 << 28 : 1 << 22;
  witness.earlier = {{.cell = key.cell,
                      .inputs = thinned_inputs(key.cell.from, key.cell.to, kVariedInputs, 0),
                      .flags_mode = witness.call->flags_mode,
                      .length = kFilledCall}};
  for (std::uint64_t& times = witness.earlier[0].times; times * kFilledCall <= most_elements;
       times *= 16) {
    if (shows(key, witness)) return witness;
  }
  return std::nullopt;
}

// Runs the pair's work again in one process, after the plan's first unit, and logs every call.
std::optional<Witness> EarlierCalls::logged_again(const FindingKey& key) const {
  if (!plan_.cases.empty()) return std::nullopt;
  Plan plan = plan_;
  plan.level = std::min(plan.level, Level::standard);
  std::vector<Unit> units = divide_into_units(plan, {.cells = offered_});
  const auto is_of_the_pair = [&](const Unit& unit) {
    const auto* const slice = std::get_if<PairSlice>(&unit.work);
    return slice != nullptr && slice->from == key.cell.from && slice->to == key.cell.to;
  };
  units.erase(std::remove_if(units.begin() + 1, units.end(), std::not_fn(is_of_the_pair)),
              units.end());

  const auto search = [&](std::size_t /*unit*/) {
    CallLog log(key);
    const auto run_unit = unit_runner(plan, calls_, offered_, target_, &log);
    Results found;
    for (std::size_t i = 0; i < units.size() && found.findings.empty(); ++i)
      found.findings.insert(run_unit(units[i]).findings.extract(key));
    return results_to_json(found);
  };
  Results found;
  if (!run_in_workers(std::array<std::size_t, 1>{}, {1, target_.watched_seconds()}, search,
                      [&](std::size_t /*unit*/, const std::string& json) {
                        found = results_from_json(json);
                      })) {
    throw Interrupted();
  }
  if (found.findings.empty()) return std::nullopt;
  return std::move(found.findings.begin()->second.witness);
}

// By ever smaller stretches, for as many new processes as are quickly started.
void EarlierCalls::drop_needless_calls(const FindingKey& key, Witness& witness) const {
  int tries_left = target_.shares_our_memory() ? 128 : 32;
  const auto drop = [&](std::size_t first, std::size_t count) {
    Witness fewer = witness;
    const auto begin = fewer.earlier.begin() + static_cast<std::ptrdiff_t>(first);
    fewer.earlier.erase(
        begin, begin + static_cast<std::ptrdiff_t>(std::min(count, fewer.earlier.size() - first)));
    --tries_left;
    if (!shows(key, fewer)) return false;
    witness = std::move(fewer);
    return true;
  };
  const std::size_t all = witness.earlier.size();
  if (all == 0 || drop(0, all) || (all > 1 && drop(0, all - 1))) return;
  for (std::size_t span = std::bit_floor(all); span > 0; span /= 2) {
    for (std::size_t first = 0; first < witness.earlier.size() && tries_left > 0;) {
      if (span >= witness.earlier.size() || !drop(first, span)) first += span;
    }
  }
}

std::optional<Witness> EarlierCalls::complete(const FindingKey& key, Witness witness) {
  constexpr int kMostFruitlessSearches = 3;
  constexpr std::size_t kMostSavedCodes = 400'000;
  if (!witness.call) witness.call = filled_call(key, witness);
  witness.earlier = last_found_;
  if (!last_found_.empty() && shows(key, witness)) return witness;
  if (fruitless_ >= kMostFruitlessSearches) return std::nullopt;
  std::optional<Witness> found = after_repeats(key, witness);
  if (!found && (found = logged_again(key)) && !shows(key, *found)) found.reset();
  if (found) drop_needless_calls(key, *found);
  if (found && codes_in(found->earlier) > kMostSavedCodes) found.reset();
  if (found) last_found_ = found->earlier;
  if (!found) ++fruitless_;
  return found;
}

}  // namespace castcheck
