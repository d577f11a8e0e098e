// What else is known of a block format without any arithmetic.
#pragma once

#include <algorithm>
#include <vector>

#include "castcheck/block_format.h"
#include "model/format.h"

namespace castcheck {

inline constexpr std::uint32_t kLongestBlockSide = 1U << 20;

// These throw std::invalid_argument with the cause.
void require_valid(const BlockFormat& format);
void require_quantizes(Format from, const BlockFormat& format, Packing packing = Packing::bytes);
// A tensor scale that is still to be derived cannot be undone.
void require_dequantizes(Format to, const BlockFormat& format, Packing packing = Packing::bytes);

bool can_quantize(Format from, const BlockFormat& format);

std::string_view name(ScaleRule rule);
std::string_view name(Hif4Recipe recipe);
// The same as the format's, but for mxint8.
std::string_view element_name(const BlockFormat& format);

// The shortest text that parse_block_format reads back as this value.
std::string option_text(float value);

// How a scale is stored. That of hif4 is a `u32` of three fields.
constexpr Format scale_format(const BlockFormat& format) {
  switch (format.family) {
    case BlockFamily::mx: return Format::e8m0;
    case BlockFamily::nvfp4: return Format::e4m3fn;
    case BlockFamily::scaled: return Format::f32;
    default: return Format::u32;
  }
}

constexpr bool is_mxint8(const BlockFormat& format) {
  return format.family == BlockFamily::mx && format.element == Format::i8;
}

// nvfp4:t=amax
constexpr bool derives_tensor_scale(const BlockFormat& format) {
  return format.family == BlockFamily::nvfp4 && format.source == ScaleSource::derived;
}

// Every block has the one scale that the format names.
constexpr bool has_given_scale(const BlockFormat& format) {
  return format.family == BlockFamily::scaled && format.source == ScaleSource::given;
}

// Whether a result depends on inputs outside its own row.
constexpr bool spans_rows(const BlockFormat& format) {
  return format.rows != 1 || derives_tensor_scale(format);
}

// One block's place in its tensor: `rows` runs of `columns` elements, `stride` apart.
struct BlockSpan {
  std::size_t first = 0;
  std::size_t columns = 0;
  std::size_t rows = 1;
  std::size_t stride = 0;

  constexpr std::size_t count() const { return rows * columns; }
  // In the tensor, of the block's element `lane`.
  constexpr std::size_t index(std::size_t lane) const {
    return rows == 1 ? first + lane : first + lane / columns * stride + lane % columns;
  }
};

// Of the block with this index among the scales. A short block ends with its row or matrix.
BlockSpan block_span(const BlockFormat& format, TensorShape shape, std::size_t block);

constexpr std::size_t element_bytes(std::size_t count, Packing packing) {
  return packing == Packing::nibbles ? count / 2 + count % 2 : count;
}

}  // namespace castcheck
