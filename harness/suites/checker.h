// Judges a target by the scenarios of the device and scalar suites.
#pragma once

#include "harness/device/play.h"
#include "harness/suites/groups.h"

namespace castcheck {

class Checker : public ScenarioSink {
 public:
  Checker(Target& target, const Policy& policy, Suite suite);

  void begin(const std::string& check) override;
  void run(const Scenario& scenario) override { judge_scenario(scenario); }
  void run_setting(const Scenario& scenario) override;

  Results take_results() { return std::move(results_); }

 private:
  Mark judge_scenario(const Scenario& scenario);
  void record(Scenario scenario, std::size_t variant, Playback playback);

  Target& target_;
  Policy policy_;
  Suite suite_;
  std::vector<std::string> variants_;
  Results results_;
  std::string name_;
  CheckResult* check_ = nullptr;
  bool abandoned_ = false;  // each further crash or hang would cost a restart, and tell no more
};

}  // namespace castcheck
