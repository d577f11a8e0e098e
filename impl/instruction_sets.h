// The one table of instruction sets.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "impl/step.h"

namespace castcheck::impl {

struct BlockKernels;

struct InstructionSetInfo {
  InstructionSet set;
  std::string_view name;
  std::int64_t highway_target;  // 0 for the one that runs anywhere
  // Kernels take a whole number of granules, so that none of them has a loop tail. A power of two,
  // and at least the elements that any of the set's loops takes at a time.
  std::size_t granule;
  KernelFunction (*select_kernel)(const Step& step, bool with_flags);  // null if not compiled
  const BlockKernels& (*block_kernels)();
};

inline constexpr std::size_t kLargestGranule = 32;

// The best first. It is defined beside the kernels.
std::span<const InstructionSetInfo> instruction_sets();

// Null for a number that names none.
const InstructionSetInfo* find_instruction_set(InstructionSet set);

// Throws std::invalid_argument unless this machine runs it.
void require_supported(InstructionSet set);

}  // namespace castcheck::impl
