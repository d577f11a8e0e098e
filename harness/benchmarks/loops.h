// Times loops over buffers, in cache or from memory.
#pragma once

#include <set>

#include "harness/benchmarks/suite.h"
#include "model/elements.h"

namespace castcheck {

inline constexpr std::size_t kInCache = 1 << 16;
inline constexpr std::size_t kInMemory = 1 << 26;

using Loop = std::function<void(const void* input, void* output, std::size_t count)>;

// Makes the input for kInCache elements, which is repeated for more.
using Input = std::function<Bytes()>;

// Magnitudes from 1 to 6, which are normal and in range in every named cell.
Input normal_values(const Conversion& cell);

// A function of a shared library, which is loaded for good.
void* function_in(const std::string& library, const std::string& function);

// These register a workload, unless another goal has, and return its name.
class Loops {
 public:
  explicit Loops(InstructionSet set) : set_(set) {}

  InstructionSet set() const { return set_; }

  std::string add(const std::string& workload, const Loop& loop, const Input& input,
                  std::size_t count = kInCache);
  std::string cast(const Conversion& cell, std::size_t count = kInCache);
  std::string cast_of_random_bits(const Conversion& cell);
  // With the cell's sizes, from memory.
  std::string copy(const Conversion& cell);
  // A loop of baselines.cpp, in cache.
  std::string peer(const std::string& function, const Conversion& cell);

 private:
  Loop kernel(const Conversion& cell) const;
  Loop baseline(const std::string& function) const;

  InstructionSet set_;
  std::set<std::string> added_;
};

// These register their workloads. The goals are the same for every set.
std::vector<Goal> add_kernel_workloads(Loops& loops);
std::vector<Goal> add_block_workloads(Loops& loops);

}  // namespace castcheck
