// One thing that a target does with a block format, and the codes that go in and out.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/blocks.h"

namespace castcheck {

// Fake quantization returns only the dequantized values.
enum class BlockOperation : std::uint8_t { quantize, dequantize, fake_quantize };

struct BlockCell {
  BlockOperation operation = BlockOperation::quantize;
  BlockFormat format;
  Format from = Format::f32;  // of the inputs; stays f32 where there are none
  Format to = Format::f32;    // of the values; likewise
  // These two only say how it is called.
  Packing packing = Packing::bytes;
  bool whole_blocks = false;  // it takes no short block

  bool has_inputs() const { return operation != BlockOperation::dequantize; }
  bool has_values() const { return operation != BlockOperation::quantize; }
  bool does_the_same_as(const BlockCell& other) const {
    return operation == other.operation && format == other.format && from == other.from &&
           to == other.to;
  }
  friend bool operator==(const BlockCell&, const BlockCell&) = default;
};

// Throws std::invalid_argument with the cause.
void require_exists(const BlockCell& cell);

// "quantize", "dequantize" or "fake-quantize"
std::string_view name(BlockOperation operation);
BlockOperation parse_block_operation(std::string_view text);

// That of its check: "quantize f32 -> mx:e2m1 (packed, whole blocks)", "dequantize nvfp4 -> f32" or
// "fake-quantize bf16 -> nvfp4 -> bf16".
std::string name(const BlockCell& cell);
// Reads that back. Throws std::invalid_argument unless the cell exists.
BlockCell parse_block_cell(std::string_view text);

// "--from f32 --block mx:e2m1"
std::string command_line_flags(const BlockCell& cell);

// An empty list allows anything. Formats to come from leave out dequantizers, unless there are also
// formats to go to; and the other way round.
struct BlockFilter {
  std::vector<BlockFormat> formats;
  std::vector<Format> from;
  std::vector<Format> to;

  bool admits(const BlockCell& cell) const;
};

// A tensor's codes, never packed. What a cell neither takes nor gives stays empty.
struct BlockCodes {
  TensorShape shape;
  std::vector<std::uint32_t> inputs;
  std::vector<std::uint32_t> scales;
  std::vector<std::uint8_t> elements;
  std::vector<std::uint32_t> values;
  std::optional<std::uint32_t> tensor_scale;  // the f32 t that a quantizer says it derived

  friend bool operator==(const BlockCodes&, const BlockCodes&) = default;
};

// Between one element to a byte and their packing. `bytes` has element_bytes(count, packing).
void pack_elements(const std::uint8_t* elements, std::size_t count, Packing packing,
                   std::uint8_t* bytes);
void unpack_elements(const std::uint8_t* bytes, std::size_t count, Packing packing,
                     std::uint8_t* elements);

}  // namespace castcheck
