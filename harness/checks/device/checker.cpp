#include "harness/checks/device/checker.h"

#include <algorithm>
#include <utility>

#include "harness/judge/known.h"
#include "harness/scripts/script.h"
#include "model/hash.h"
#include "reference/device/device.h"

namespace castcheck {

Checker::Checker(Target& target, const Policy& policy, Suite suite)
    : target_(target), policy_(policy), suite_(suite) {
  // The scalar helpers use no vector instructions.
  if (suite == Suite::device) variants_ = target.variants();
  if (variants_.empty()) variants_.emplace_back();
}

void Checker::begin(const std::string& check) {
  constexpr std::size_t kFailingSample = 32;
  constexpr std::size_t kPassingSample = 96;
  end_check();
  failing_ = {kFailingSample};
  passing_ = {kPassingSample};
  name_ = check;
  check_ = &results_.checks[{suite_, check}];
  abandoned_ = false;
}

// One scenario alone cannot tell an inverted bit from an ignored one.
void Checker::try_under_every_setting() {
  const TriedScenario failed = failing_.kept.front();
  for (std::size_t setting = 0; setting < kSettingCount; ++setting) {
    Scenario scenario = failed.scenario;
    const std::vector<Step> writes = setting_steps(setting, scenario.steps.back().core);
    scenario.steps.insert(scenario.steps.end() - 1, writes.begin(), writes.end());
    const Playback playback =
        play(target_, failed.variant, policy_, scenario, expected_outcomes(scenario));
    if (!playback.supported || (playback.fault && !has_answer(*playback.fault))) return;
    (playback.fault ? failing_ : passing_).offer(scenario, failed.variant);
  }
}

void Checker::end_check() {
  if (check_ == nullptr) return;
  if (!failing_.kept.empty()) {
    if (suite_ == Suite::device && failing_.offered + passing_.offered == 1)
      try_under_every_setting();
    // A cause must fit the witness that it is shown with.
    failing_.kept.front() = witness_;
    results_.findings.at({.suite = suite_, .check = name_}).cause =
        diagnose_check(target_, failing_.kept, passing_.kept);
  }
  for (std::size_t i = 0; i < policy_.known.size() && check_->counts.answered() > 0; ++i) {
    if (is_about(policy_.known[i], {.suite = suite_, .check = name_}))
      results_.deviations[i].exercised = true;
  }
  check_ = nullptr;
}

Results Checker::take_results() {
  end_check();
  return std::move(results_);
}

void Checker::Reservoir::offer(const Scenario& scenario, std::size_t variant) {
  ++offered;
  if (kept.size() < capacity) {
    kept.push_back({scenario, variant});
  } else if (const std::uint64_t place = mix(offered) % offered; place < capacity) {
    kept[place] = {scenario, variant};
  }
}

void Checker::run_setting(const Scenario& scenario) {
  check_->settings += static_cast<char>(judge_scenario(scenario));
}

Mark Checker::judge_scenario(const Scenario& scenario) {
  std::vector<Outcome> expected;
  // Most targets lack most operations, so the reference goes no further than they do.
  std::optional<reference::Device> model;
  const ExpectedOutcome expected_at = [&](std::size_t step) -> const Outcome& {
    if (!model) model.emplace(scenario.setup);
    while (expected.size() <= step)
      expected.push_back(model->execute(scenario.steps[expected.size()]));
    return expected[step];
  };
  Playback playback{.supported = !abandoned_};
  for (std::size_t variant = 0; playback.supported && variant < variants_.size(); ++variant) {
    playback = play(target_, variant, policy_, scenario, expected_at);
    if (!playback.fault) continue;
    abandoned_ = !has_answer(*playback.fault);
    TriedScenario failed{scenario, variant};
    failed.scenario.steps.resize(playback.step + 1);
    const std::vector<std::size_t> covering = known_for(failed, *playback.fault);
    for (const std::size_t index : covering)
      results_.deviations[index].matched += playback.counts.mismatched;
    if (!covering.empty()) playback.counts.known = std::exchange(playback.counts.mismatched, 0);
    check_->counts += playback.counts;
    if (covering.empty()) record(std::move(failed), std::move(playback));
    return Mark::failed;
  }
  if (!playback.supported || playback.counts.total() == 0) {
    ++check_->counts.unchecked;
    return Mark::not_checked;
  }
  check_->counts += playback.counts;
  passing_.offer(scenario, 0);
  const auto is_refusal = [](const Outcome& outcome) { return outcome.refusal.has_value(); };
  return std::any_of(expected.begin(), expected.end(), is_refusal) ? Mark::refused : Mark::passed;
}

std::vector<std::size_t> Checker::known_for(const TriedScenario& failed, Fault fault) {
  return deviations_covering(policy_, {.suite = suite_, .check = name_, .fault = fault}, target_,
                             failed);
}

void Checker::record(TriedScenario failed, Playback playback) {
  const Fault fault = *playback.fault;
  const std::size_t variant = failed.variant;
  if (has_answer(fault)) failing_.offer(failed.scenario, variant);
  Finding& finding = results_.findings[{.suite = suite_, .check = name_, .fault = fault}];
  const bool first = finding.count == 0;
  finding.count += playback.counts.mismatched;
  if (!first) return;

  if (has_answer(fault)) {
    failed.scenario = shrink(std::move(failed.scenario), [&](const Scenario& smaller) {
      Playback again = play(target_, variant, policy_, smaller, expected_outcomes(smaller));
      if (again.fault != fault || again.step + 1 != smaller.steps.size()) return false;
      if (!known_for({smaller, variant}, fault).empty()) return false;
      playback = std::move(again);
      return true;
    });
    witness_ = failed;
  }
  finding.witness = {.variant = variants_[variant],
                     .detail = playback.detail,
                     .script = write_script(failed.scenario)};
}

}  // namespace castcheck
