// Scaled and block formats, which turn a run of inputs into one scale and as many elements.
// docs/block-formats.md has their rules. Enumerators keep their numbers in every release, and new
// members are added at the end.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "castcheck/types.h"

namespace castcheck {

enum class BlockFamily : std::uint8_t { mx, nvfp4, scaled, hif4 };
enum class ScaleRule : std::uint8_t { floor, even, rceil, ceil };
enum class Hif4Recipe : std::uint8_t { reference, ascend };

// Where the f32 scale of `scaled`, or the tensor scale of `nvfp4`, comes from.
enum class ScaleSource : std::uint8_t {
  derived,  // from the largest magnitude
  given,    // `scale` is it
  inverse,  // `scale` is its reciprocal; only for nvfp4
};

// Best made by parse_block_format. A member that its family does not use keeps its value here.
struct BlockFormat {
  BlockFamily family = BlockFamily::mx;
  Format element = Format::e4m3fn;  // under mx, `i8` stands for mxint8
  std::uint32_t columns = 32;       // of a block; 0 is a whole row
  std::uint32_t rows = 1;           // of a block; 0, with no columns, is the whole tensor
  Round round = Round::rint;        // of mx's elements
  ScaleRule rule = ScaleRule::floor;
  float least = 0;
  float limit = 0;  // 0 is the element format's largest value
  ScaleSource source = ScaleSource::derived;
  float scale = 0;
  std::int32_t zero_point = 0;
  bool zero_first = false;
  Hif4Recipe recipe = Hif4Recipe::reference;

  friend bool operator==(const BlockFormat&, const BlockFormat&) = default;
};

// Takes every documented spelling, and throws std::invalid_argument with the cause.
BlockFormat parse_block_format(std::string_view text);
// Its one spelling, with defaults left out: "mx:e2m1:rule=rceil".
std::string name(const BlockFormat& format);

// Of an array in row-major order. Blocks run along a row, and tiles never join two matrices.
struct TensorShape {
  std::size_t columns = 0;   // the last axis
  std::size_t rows = 1;      // the one before it
  std::size_t matrices = 1;  // the product of all others

  constexpr std::size_t count() const { return matrices * rows * columns; }
  friend bool operator==(const TensorShape&, const TensorShape&) = default;
};

// A tensor's scales are in row-major order too, one for each block. An empty tensor has none.
TensorShape scale_shape(const BlockFormat& format, TensorShape shape);
// Bytes per scale: 1 or 4.
std::size_t scale_size(const BlockFormat& format);

// `nibbles` is for elements of four bits: two to a byte, the first in the low half, with no gap
// between rows. The half that is left over after an odd count is written as zero.
enum class Packing : std::uint8_t { bytes, nibbles };

}  // namespace castcheck
