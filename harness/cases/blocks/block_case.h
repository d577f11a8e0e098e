// One call of the block suite, as it is made, saved and replayed.
#pragma once

#include "model/block_cells.h"
#include "reports/calls.h"

namespace castcheck {

struct BlockCase {
  BlockCell cell;
  // What the cell takes. A list that is shorter than the shape needs is repeated.
  BlockCodes period;
  std::size_t offset = 0;  // of each buffer, in elements; unused at an edge
  Edge edge = Edge::none;
  bool clears_outputs = false;  // never saved: it only tells whether they are written
  std::string variant;          // the instruction set on which it showed, if any

  BlockCodes question() const;
};

// Whether the cell may be called with this shape. Packed rows begin on a byte.
bool takes_shape(const BlockCell& cell, TensorShape shape);

// TOML. The second throws with the line and the cause.
std::string block_case_text(const BlockCase& saved);
BlockCase parse_block_case(std::string_view text);

}  // namespace castcheck
