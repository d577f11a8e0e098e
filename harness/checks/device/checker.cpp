#include "harness/checks/device/checker.h"

#include "harness/cases/shrink.h"
#include "harness/judge/causes/check_diagnosis.h"
#include "harness/judge/check_tally.h"
#include "harness/judge/play.h"
#include "harness/os/clock.h"
#include "model/device_names.h"
#include "model/hash.h"

namespace castcheck {
namespace {

// A bounded, even sample of a check's scenarios, as evidence for diagnosis.
struct Reservoir {
  std::size_t capacity;
  std::uint64_t offered = 0;
  std::vector<SampledScenario> kept;

  void offer(const Scenario& scenario, std::size_t variant, std::uint64_t wrong = 0,
             const std::string& difference = "") {
    ++offered;
    if (kept.size() < capacity) {
      kept.push_back({{scenario, variant}, wrong, difference});
    } else if (const std::uint64_t place = mix(offered) % offered; 0 < place && place < capacity) {
      // The first stays: of the failing ones it is the witness.
      kept[place] = {{scenario, variant}, wrong, difference};
    }
  }
};

// Each costs a restart, and a hang a timeout, so after these the rest of a check is given up.
constexpr int kMostFailures = 8;

class Checker : public ScenarioSink {
 public:
  Checker(Target& target, const Policy& policy, Suite suite)
      : target_(target), policy_(policy), suite_(suite) {
    // The scalar helpers use no vector instructions.
    if (suite == Suite::device) variants_ = target.variants();
    if (variants_.empty()) variants_.emplace_back();
  }

  void begin(const std::string& check) override {
    end_check();
    watch_ = {};
    // A scalar scenario is one short step.
    failing_ = {suite_ == Suite::scalar ? 4096U : 64U};
    passing_ = {suite_ == Suite::scalar ? 512U : 96U};
    name_ = check;
    tally_.emplace(CheckKey{suite_, check}, policy_, &target_, results_);
    failures_left_ = kMostFailures;
  }

  void run(const Scenario& scenario) override { judge_scenario(scenario); }
  void run_setting(const Scenario& scenario) override { tally_->mark(judge_scenario(scenario)); }

  // Several scenarios may come to one setting, which then has the worst of their marks.
  void run_arithmetic(const Scenario& scenario, std::size_t setting) override {
    Mark mark = judge_scenario(scenario);
    if (mark == Mark::refused) mark = Mark::passed;  // only a write to CTRL was refused
    auto& by_product = results_.checks[{suite_, name_}].product_settings;
    std::string& marks = by_product[std::string(name(scenario.setup.product))];
    marks.resize(kSettingCount, '.');
    const Mark earlier{marks[setting]};
    if (earlier != Mark::failed && (earlier != Mark::not_checked || mark == Mark::failed))
      marks[setting] = static_cast<char>(mark);
  }

  Results take_results() {
    end_check();
    return std::move(results_);
  }

 private:
  // Where a bit has only one value, an inverted bit cannot be told from an ignored one. On some
  // products only another start changes it.
  void try_under_every_setting() {
    std::vector<Scenario> others;
    for (std::size_t setting = 0; setting < kSettingCount; ++setting) {
      std::vector<Step>& steps = others.emplace_back(witness_.scenario).steps;
      const std::vector<Step> writes = setting_steps(setting, steps.back().core);
      steps.insert(steps.end() - 1, writes.begin(), writes.end());
    }
    for (const Start start : kStarts) {
      if (start != witness_.scenario.setup.start)
        others.emplace_back(witness_.scenario).setup.start = start;
    }
    for (Scenario& scenario : others) {
      const Playback playback =
          play(target_, witness_.variant, policy_, scenario, reference_outcomes(scenario));
      if (playback.fault && !has_answer(*playback.fault)) return;
      if (playback.fault) scenario.steps.resize(playback.step + 1);
      if (playback.supported)
        (playback.fault ? failing_ : passing_)
            .offer(scenario, witness_.variant, 0, playback.difference);
    }
  }

  void end_check() {
    if (tally_) results_.seconds[name_] += watch_.seconds();
    if (failing_.kept.empty()) return;
    const CheckResult& check = results_.checks.at({suite_, name_});
    if (suite_ == Suite::device && check.settings.empty() && check.product_settings.empty())
      try_under_every_setting();
    // A cause must fit the witness that it is shown with.
    Finding& finding = results_.findings.at({.suite = suite_, .check = name_});
    failing_.kept.front() = {witness_, failing_.kept.front().wrong, finding.witness.detail};
    diagnose_check(target_, {suite_, name_}, failing_.kept, passing_.kept, finding);
  }

  Mark judge_scenario(const Scenario& scenario) {
    const ExpectedOutcome reference = reference_outcomes(scenario);
    bool has_refusal = false;
    const ExpectedOutcome expected = [&](std::size_t step, bool was_refused) -> const Outcome& {
      const Outcome& outcome = reference(step, was_refused);
      has_refusal = has_refusal || outcome.refusal;
      return outcome;
    };
    Playback playback{{}, failures_left_ > 0};
    for (std::size_t variant = 0; playback.supported && variant < variants_.size(); ++variant) {
      playback = play(target_, variant, policy_, scenario, expected);
      if (!playback.fault) continue;
      if (!has_answer(*playback.fault))
        failures_left_ -= playback.fault == Fault::hang ? kMostFailures : 1;
      TriedScenario failed{scenario, variant};
      failed.scenario.steps.resize(playback.step + 1);
      const bool is_new =
          tally_->add(playback, failed, [&] { return shrunk_witness(failed, playback); });
      if (is_new && has_answer(*playback.fault))
        failing_.offer(failed.scenario, variant, playback.counts.mismatched, playback.difference);
      return Mark::failed;
    }
    if (!playback.supported || playback.counts.total() == 0) {
      tally_->unanswered();
      return Mark::not_checked;
    }
    tally_->add(playback);
    passing_.offer(scenario, 0);
    return has_refusal ? Mark::refused : Mark::passed;
  }

  Witness shrunk_witness(TriedScenario failed, Playback playback) {
    const Fault fault = *playback.fault;
    const std::size_t variant = failed.variant;
    if (has_answer(fault)) {
      failed.scenario = shrink(std::move(failed.scenario), [&](const Scenario& smaller) {
        Playback again = play(target_, variant, policy_, smaller, reference_outcomes(smaller));
        if (again.fault != fault || again.step + 1 != smaller.steps.size()) return false;
        if (!tally_->covering(fault, {smaller, variant}).empty()) return false;
        playback = std::move(again);
        return true;
      });
      witness_ = failed;
    }
    return {.variant = variants_[variant],
            .detail = playback.difference,
            .script = write_script(failed.scenario)};
  }

  Target& target_;
  const Policy& policy_;
  Suite suite_;
  std::vector<std::string> variants_;
  Results results_;
  std::string name_;
  Stopwatch watch_;  // of that check
  std::optional<CheckTally> tally_;
  Reservoir failing_{};
  Reservoir passing_{};
  TriedScenario witness_;  // the first that failed, shrunk
  int failures_left_ = 0;
};

}  // namespace

Results check_scenarios(Target& target, const Policy& policy, Suite suite,
                        const std::function<void(ScenarioSink&)>& scenarios) {
  Checker checker(target, policy, suite);
  scenarios(checker);
  return checker.take_results();
}

}  // namespace castcheck
