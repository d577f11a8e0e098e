// The calls that the block suite makes of a cell.
#pragma once

#include <functional>

#include "harness/cases/blocks/block_case.h"
#include "reports/report.h"

namespace castcheck {

using BlockSink = std::function<void(BlockCase)>;

// Ordinary calls come first, so that a target that cannot take the others has answered most.
void level_calls(const BlockCell& cell, Level level, std::uint64_t seed, const BlockSink& sink);

// Whether those give a dequantizer every pair of a scale and an element.
bool gets_every_code(const BlockCell& cell);

// Whether `exhaustive` tries every pair of a largest magnitude and an input.
bool can_be_swept(const BlockCell& cell);
inline constexpr std::uint32_t kBlockSweepSlices = 32;
void sweep_calls(const BlockCell& cell, std::uint32_t slice, const BlockSink& sink);

// The level's inputs as one tensor of whole blocks, each a row or a tile of its own.
BlockCodes inputs_for_a_file(const BlockCell& cell, Level level, std::uint64_t seed);

// What a campaign checks of the built-in implementation, unless it is told of others. `quick`
// takes a few.
std::vector<BlockCell> standard_block_cells(Level level);
// All that the filter's formats have, or if it names none, the standard ones that it admits.
std::vector<BlockCell> builtin_block_cells(const BlockFilter& filter, Level level);

}  // namespace castcheck
