// Workloads, each of which yields a figure, and the targets that compare those figures.
#pragma once

#include <benchmark/benchmark.h>

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "castcheck/convert.h"

namespace castcheck {

// The names of two workloads. The ratio is the subject's figure over the baseline's, if it has one.
struct Comparison {
  std::string subject;
  std::string baseline;
};

// A row of the table. It shows the worst of its comparisons.
struct Goal {
  std::string what;
  std::string against;
  double ratio = 1;
  bool at_most = false;
  std::vector<Comparison> comparisons;
  std::optional<double> ratio_on_avx2;  // if that is another
};

// The counters for a workload whose figure is a size, or a ratio. Any other's is its items a
// second.
inline constexpr const char* kBytesCounter = "bytes";
inline constexpr const char* kRatioCounter = "ratio";

// Registers "NAME/SET" with Google Benchmark. While it runs, the sweep's loops keep to that set.
// Arguments divide a workload into parts, which must be equal in size.
benchmark::internal::Benchmark* add_workload(const std::string& name, InstructionSet set,
                                             const std::function<void(benchmark::State&)>& run);

// "f32>f16", followed by whatever is not the default: "f32>i8,floor,sat".
std::string short_name(const Conversion& cell);

// Registers its workloads. The goals are the same for every set.
std::vector<Goal> add_sweep_workloads(InstructionSet set);
// These run the program itself, so they count for the machine's best set.
std::vector<Goal> add_campaign_workloads();

}  // namespace castcheck
