// The block cells of the built-in implementation.
#include "harness/cases/blocks/calls.h"

namespace castcheck {
namespace {

constexpr auto kQuickBlockCells = std::to_array<std::string_view>({
    "quantize f32 -> mx:e2m1 (packed)",
    "quantize f16 -> mx:e4m3fn",
    "quantize f32 -> nvfp4 (packed)",
    "quantize f16 -> scaled:e4m3fn:size=row",
    "quantize bf16 -> hif4",
    "dequantize mx:e2m1 -> f32 (packed)",
    "dequantize nvfp4 -> bf16",
});

// Every element, rule and option, and each source and result with each family.
constexpr auto kFurtherBlockCells = std::to_array<std::string_view>({
    "quantize f32 -> mx:e4m3fn",
    "quantize bf16 -> mx:e4m3fn",
    "quantize f32 -> mx:e4m3fn:rule=rceil",
    "quantize bf16 -> mx:e2m1:rule=even",
    "quantize f16 -> mx:e2m1:rule=rceil:round=round:least=2^-9:limit=7",
    "quantize bf16 -> mx:e5m2:rule=rceil",
    "quantize f16 -> mx:e3m2:rule=ceil:size=16:round=trunc",
    "quantize f16 -> mx:e2m3:rule=even:round=ceil",
    "quantize f16 -> mx:e1m2:size=64:round=floor (packed)",
    "quantize bf16 -> mx:mxint8",
    "quantize f16 -> mx:mxint8:rule=rceil:round=odd",
    "quantize f32 -> nvfp4:t=0.003:least=2^-6",
    "quantize bf16 -> nvfp4:t=amax:least=2^-9 (packed)",
    "quantize f16 -> nvfp4:g=1000",
    "quantize f32 -> scaled:e4m3fn",
    "quantize bf16 -> scaled:e4m3fn:size=128x128:least=1e-04",
    "quantize f16 -> scaled:e5m2:size=128",
    "quantize f16 -> scaled:i4:size=32 (packed)",
    "quantize f16 -> scaled:hif8:size=row",
    "quantize f32 -> scaled:u8:size=row:scale=0.1:zero=127",
    "quantize bf16 -> scaled:i8:size=row:scale=0.25:zero=-3:zero-first=yes",
    "quantize bf16 -> hif4:recipe=ascend (packed)",
    "dequantize mx:e4m3fn -> f32",
    "dequantize mx:e5m2 -> bf16",
    "dequantize mx:e3m2 -> f16",
    "dequantize mx:e2m3 -> f32",
    "dequantize mx:e1m2 -> bf16",
    "dequantize mx:mxint8 -> f32",
    "dequantize nvfp4:t=0.003 -> f32 (packed)",
    "dequantize nvfp4:g=1000 -> f16",
    "dequantize scaled:e4m3fn:size=128x128 -> bf16",
    "dequantize scaled:u4:size=32:zero=8 -> f16 (packed)",
    "dequantize scaled:i8 -> f32",
    "dequantize hif4 -> bf16",
    "dequantize hif4 -> f32 (packed)",
});

}  // namespace

std::vector<BlockCell> standard_block_cells(Level level) {
  std::vector<BlockCell> cells;
  for (const std::string_view text : kQuickBlockCells) cells.push_back(parse_block_cell(text));
  if (level == Level::quick) return cells;
  for (const std::string_view text : kFurtherBlockCells) cells.push_back(parse_block_cell(text));
  return cells;
}

std::vector<BlockCell> builtin_block_cells(const BlockFilter& filter, Level level) {
  std::vector<BlockCell> cells;
  if (filter.formats.empty()) cells = standard_block_cells(level);
  std::erase_if(cells, [&](const BlockCell& cell) { return !filter.admits(cell); });
  const auto add = [&](BlockCell cell) {
    for (const Packing packing : {Packing::bytes, Packing::nibbles}) {
      cell.packing = packing;
      const bool exists = packing == Packing::bytes || info(cell.format.element).bits == 4;
      if (exists && filter.admits(cell) && std::count(cells.begin(), cells.end(), cell) == 0)
        cells.push_back(cell);
    }
  };
  for (const BlockFormat& format : filter.formats) {
    for (const Format wide : {Format::f32, Format::f16, Format::bf16}) {
      if (can_quantize(wide, format)) add({.format = format, .from = wide});
      if (!derives_tensor_scale(format))
        add({.operation = BlockOperation::dequantize, .format = format, .to = wide});
    }
  }
  return cells;
}

}  // namespace castcheck
