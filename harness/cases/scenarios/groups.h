// The device and scalar suites, in groups of checks that each make one work unit.
#pragma once

#include <functional>
#include <set>

#include "harness/cases/inputs.h"
#include "model/device.h"
#include "reports/results.h"

namespace castcheck {

// Takes the scenarios of a suite: to judge a target by them, or to write them out.
class ScenarioSink {
 public:
  virtual ~ScenarioSink() = default;

  // What follows belongs to the check of this name.
  virtual void begin(const std::string& check) = 0;
  virtual void run(const Scenario& scenario) = 0;
  // As `run`, for the next place of the check's row in the device matrix.
  virtual void run_setting(const Scenario& scenario) { run(scenario); }
  // As `run`, for arithmetic under this setting of the scenario's product.
  virtual void run_arithmetic(const Scenario& scenario, std::size_t /*setting*/) { run(scenario); }
  virtual void run_scalar(const Operation& operation) { run({{}, {{operation}}}); }
};

struct SuiteOptions {
  Level level = Level::standard;
  std::uint64_t seed = 0;
};

struct CheckGroup {
  Suite suite;
  std::function<void(ScenarioSink&, const SuiteOptions&)> run;
};

const std::vector<CheckGroup>& check_groups();

// The name of the suites' check that is closest to this step.
std::string check_name(const DeviceSetup& setup, const Step& step);

// The cells that the device's casts compute: every path and mode of astype and vcast, under every
// CTRL setting, argument and unsigned reading.
std::set<Conversion> device_cells();

// The writes that give a core this setting of kSettingBits.
std::vector<Step> setting_steps(std::size_t setting, std::uint32_t core);

void add_matrix_groups(std::vector<CheckGroup>& groups);
void add_product_groups(std::vector<CheckGroup>& groups);
void add_kernel_groups(std::vector<CheckGroup>& groups);
void add_scalar_groups(std::vector<CheckGroup>& groups);

}  // namespace castcheck
