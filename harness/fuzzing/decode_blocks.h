// How the block fuzzer's bytes become a call. Corpora hold them, so their meaning never changes.
#pragma once

#include "harness/cases/blocks/block_case.h"
#include "harness/fuzzing/block_cells.h"
#include "harness/fuzzing/byte_choices.h"

namespace castcheck {

// The cell has a byte each for family, operation, wide formats, element, rule with mode, options,
// zero point, and a block's columns and rows; then `least`, `limit` and the scale as f32s. Each
// field keeps its place where a family has no use for it. A cell that they cannot spell has a mark
// and its fuzz_key instead.
inline constexpr std::size_t kSpelledBlockCellBytes = 21;

// After the cell come a byte each for width, height and placement; and then the inputs,
// little-endian, so that libFuzzer's traced comparisons can find and replace them. A dequantizer
// has a byte for the number of scales, the scales, and the elements.
struct FuzzedBlocks {
  BlockCell cell;
  std::uint8_t width = 0;   // 0 is that of one block
  std::uint8_t height = 0;  // the lower half are one row
  std::uint8_t placement = 0;
  // What the cell takes is never empty, and is repeated or cut to fit the shape.
  std::vector<std::uint32_t> inputs;
  std::vector<std::uint32_t> scales;
  std::vector<std::uint8_t> elements;
};

inline constexpr std::size_t kMostFuzzedScales = 16;

// Any bytes spell a cell that exists. The second gives nothing for one that they cannot spell.
BlockCell choose_block_cell(ByteChoices& choose);
std::optional<Bytes> spelling_of(const BlockCell& cell);

// `cells` is not empty. A cell outside it stands for one inside.
FuzzedBlocks decode_blocks(FuzzBytes bytes, const FuzzedBlockCells& cells);
Bytes encode_blocks(const FuzzedBlocks& call);
// Whether the bytes name a cell by a key that none of these has.
bool names_another_cell(FuzzBytes bytes, const FuzzedBlockCells& cells);

// In a shape that the cell takes.
BlockCase case_of(const FuzzedBlocks& call);

// One block of ones, on which nothing should go wrong.
FuzzedBlocks harmless_blocks(const BlockCell& cell);

}  // namespace castcheck
