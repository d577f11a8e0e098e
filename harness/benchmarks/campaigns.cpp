// Whole campaigns, by the wall clock: against the first release, and on two cores against one.
#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

#include "harness/benchmarks/suite.h"
#include "harness/os/clock.h"
#include "harness/os/tool.h"

namespace castcheck {
namespace {

using Command = std::vector<std::string>;

double seconds_of(const Command& command) {
  const Stopwatch watch;
  const ToolRun run = run_tool("castcheck", command);
  if (!run.succeeded()) throw std::runtime_error(command.front() + " failed:\n" + run.output);
  return watch.seconds();
}

// The time of the first over that of the second. A shared host's speed drifts, so the two run in
// turns, and the median of the pairs counts.
void add_ratio(const std::string& workload, const Command& first, const Command& second,
               int pairs) {
  const auto run = [=](benchmark::State& state) {
    std::vector<double> ratios;
    while (state.KeepRunning()) {
      const double earlier = seconds_of(first);
      ratios.push_back(earlier / seconds_of(second));
    }
    std::sort(ratios.begin(), ratios.end());
    state.counters[kRatioCounter] = ratios[ratios.size() / 2];
  };
  add_workload(workload, best_instruction_set(), run)->Iterations(pairs);
}

Goal on_two_cores() {
  const auto sweep_with = [](const char* jobs) -> Command {
    return {CASTCHECK_PROGRAM, "run",     "--level", "exhaustive", "--from", "f32",       "--to",
            "e4m3fn",          "--round", "rint",    "--sat",      "off",    "--profile", "ieee",
            "--jobs",          jobs};
  };
  add_ratio("campaign/jobs=2", sweep_with("1"), sweep_with("2"), 7);
  return {"a whole sweep with two workers", "one worker", 1.8, false, {{"campaign/jobs=2"}}};
}

Goal against_the_first_release(const std::string& level, int pairs) {
  const auto campaign_by = [&](const char* program) -> Command {
    return {program, "run", "--suite", "conversion", "--level", level};
  };
  const char* const first_release = std::getenv("CASTCHECK_FIRST_RELEASE");
  if (first_release != nullptr && *first_release != '\0')
    add_ratio("campaign/" + level, campaign_by(CASTCHECK_PROGRAM), campaign_by(first_release),
              pairs);
  return {fmt::format("time of the standard cells at `{}`", level),
          "the first release",
          0.5,
          true,
          {{"campaign/" + level}}};
}

}  // namespace

std::vector<Goal> add_campaign_workloads() {
  return {on_two_cores(), against_the_first_release("standard", 1),
          against_the_first_release("quick", 3)};
}

}  // namespace castcheck
