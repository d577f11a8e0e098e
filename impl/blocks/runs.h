// Divides a tensor into runs that are short enough for scratch buffers in the first-level cache.
#pragma once

#include <algorithm>

#include "impl/blocks/kernels.h"
#include "model/blocks.h"

namespace castcheck::impl {

inline constexpr std::size_t kLongestRun = 4096;
inline constexpr std::size_t kMostGroups = 256;  // in a run
inline constexpr std::size_t kPieceWidth = 32;

// A scratch buffer for a run's values or groups, with room for the last vector.
template <class Element, std::size_t kCount>
struct alignas(64) Scratch {
  Element at[kCount + 2 * kGroupGranule];

  std::uint8_t* bytes() { return reinterpret_cast<std::uint8_t*>(at); }
};

constexpr std::size_t round_up(std::size_t count, std::size_t unit) {
  return (count + unit - 1) / unit * unit;
}

// Consecutive elements in groups that have one scale each. The last group may be short.
struct Run {
  std::size_t first;
  std::size_t count;
  std::size_t width;
  std::size_t groups;

  // Whether a kernel can work on it in place, with no vector past its end.
  bool is_whole() const { return width % kGroupGranule == 0 && count == groups * width; }
};

// A row that is shorter than a block is a block. Only hif4 needs to see its padding.
inline std::size_t block_width(const BlockFormat& format, TensorShape shape) {
  if (format.family == BlockFamily::hif4) return format.columns;
  return format.columns == 0 ? shape.columns : std::min<std::size_t>(format.columns, shape.columns);
}

// Whether a run holds several whole blocks. If not, blocks are taken one by one, in pieces.
inline bool has_short_blocks(const BlockFormat& format, TensorShape shape) {
  return format.rows == 1 && block_width(format, shape) * kGroupsAtOnce <= kLongestRun;
}

// Calls visit(run, first_block), where a run's groups are blocks.
template <class Visit>
void for_each_run(const BlockFormat& format, TensorShape shape, const Visit& visit) {
  const std::size_t width = block_width(format, shape);
  const std::size_t length = shape.columns % width == 0 ? shape.count() : shape.columns;
  // hif4 has a scale for every four elements.
  const std::size_t most =
      format.family == BlockFamily::hif4 ? 4 * kMostGroups / width : kMostGroups;
  const std::size_t groups = std::min(kLongestRun / width, most) / kGroupsAtOnce * kGroupsAtOnce;
  std::size_t block = 0;
  for (std::size_t row = 0; row < shape.count(); row += length) {
    for (std::size_t done = 0; done < length; done += groups * width) {
      Run run{row + done, groups * width, width, groups};
      if (length - done < run.count) {
        run.count = length - done;
        run.groups = (run.count + width - 1) / width;
      }
      visit(run, block);
      block += run.groups;
    }
  }
}

// Calls visit(run) for the pieces of one block. The first is the longest.
template <class Visit>
void for_each_piece(const BlockSpan& span, const Visit& visit) {
  for (std::size_t row = 0; row < span.rows; ++row) {
    for (std::size_t done = 0; done < span.columns; done += kLongestRun) {
      const std::size_t count = std::min(kLongestRun, span.columns - done);
      visit(Run{span.first + row * span.stride + done, count, kPieceWidth,
                (count + kPieceWidth - 1) / kPieceWidth});
    }
  }
}

// The most groups that a piece of this block has, in whole fours.
inline std::size_t groups_in_a_piece(const BlockSpan& span) {
  return round_up(std::min(kLongestRun, span.columns), kGroupsAtOnce * kPieceWidth) / kPieceWidth;
}

}  // namespace castcheck::impl
