// The shapes in which blocks are put to a target.
#pragma once

#include "harness/cases/blocks/calls.h"

namespace castcheck {

// The elements that a level spends on a cell's boundaries.
std::size_t element_budget(Level level);

// That of a full block. A row or a tensor may have any, so this is a choice.
TensorShape usual_block(const BlockFormat& format);

// One that holds up to `blocks` full blocks, and at least one. The shapes differ by turn.
TensorShape shape_of_turn(const BlockCell& cell, std::size_t blocks, std::uint64_t turn);

// Short last blocks of every length, or rows and tensors of other lengths.
std::vector<TensorShape> uneven_shapes(const BlockCell& cell, Level level);

// Whether each block's answer follows from a few inputs, so that a long call can repeat a period.
inline bool has_periodic_calls(const BlockFormat& format) {
  return format.columns != 0 && !spans_rows(format);
}

// Past the counts at which kernels change their loops, or an index of 16 bits wraps.
std::vector<TensorShape> long_shapes(const BlockCell& cell, Level level);

// Gives each call in turn another offset or edge.
BlockSink with_placements(BlockSink sink);

// dequantizer_calls.cpp
void dequantizer_calls(const BlockCell& cell, Level level, std::uint64_t seed,
                       const BlockSink& sink);

}  // namespace castcheck
