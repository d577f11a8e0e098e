// Judges a target by the scenarios of the device and scalar suites.
#pragma once

#include "harness/cases/scenarios/groups.h"
#include "harness/judge/device_explanations.h"
#include "harness/judge/play.h"

namespace castcheck {

class Checker : public ScenarioSink {
 public:
  Checker(Target& target, const Policy& policy, Suite suite);

  void begin(const std::string& check) override;
  void run(const Scenario& scenario) override { judge_scenario(scenario); }
  void run_setting(const Scenario& scenario) override;

  Results take_results();

 private:
  // A bounded, even sample of a check's scenarios, as evidence for diagnosis.
  struct Reservoir {
    std::size_t capacity;
    std::uint64_t offered = 0;
    std::vector<TriedScenario> kept;

    void offer(const Scenario& scenario, std::size_t variant);
  };

  Mark judge_scenario(const Scenario& scenario);
  std::vector<std::size_t> known_for(const TriedScenario& failed, Fault fault);
  void record(TriedScenario failed, Playback playback);
  void try_under_every_setting();
  void end_check();

  Target& target_;
  const Policy& policy_;
  Suite suite_;
  std::vector<std::string> variants_;
  Results results_;
  std::string name_;
  CheckResult* check_ = nullptr;
  Reservoir failing_{};
  Reservoir passing_{};
  TriedScenario witness_;   // the first that failed, shrunk
  bool abandoned_ = false;  // each further crash or hang would cost a restart, and tell no more
};

}  // namespace castcheck
