// Workloads, each of which yields a figure, and the targets that compare those figures.
#pragma once

#include <benchmark/benchmark.h>

#include <functional>
#include <string>
#include <vector>

#include "castcheck/convert.h"

namespace castcheck {

// The names of two workloads. The ratio is the subject's figure over the baseline's.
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
};

// The counter for a workload whose figure is a size. Any other's is its items a second.
inline constexpr const char* kBytesCounter = "bytes";

// Registers "NAME/SET" with Google Benchmark. While it runs, the sweep's loops keep to that set.
// Arguments divide a workload into parts, which must be equal in size.
benchmark::internal::Benchmark* add_workload(const std::string& name, InstructionSet set,
                                             const std::function<void(benchmark::State&)>& run);

// "f32>f16", followed by whatever is not the default: "f32>i8,floor,sat".
std::string short_name(const Conversion& cell);

// Registers its workloads. The goals are the same for every set.
std::vector<Goal> add_sweep_workloads(InstructionSet set);

}  // namespace castcheck
