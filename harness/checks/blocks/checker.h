// Puts a cell's blocks to a target, on each of its instruction sets.
#pragma once

#include "harness/cases/blocks/calls.h"
#include "harness/targets/target.h"

namespace castcheck {

// These take a cell as the target serves it.
Results check_blocks(Target& target, const Policy& policy, const BlockCell& cell, Level level,
                     std::uint64_t seed);
Results sweep_blocks(Target& target, const Policy& policy, const BlockCell& cell,
                     std::uint32_t slice);

// With the causes of what it finds, or just to see whether it finds anything. A case that the
// target cannot take counts as unchecked.
enum class Causes : std::uint8_t { sought, unwanted };
Results check_block_case(Target& target, const Policy& policy, BlockCase saved, Causes causes);

}  // namespace castcheck
