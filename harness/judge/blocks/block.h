// One block with a target's answers, as the judge takes it.
#pragma once

#include "model/block_cells.h"

namespace castcheck {

struct Block {
  BlockFormat format;  // the cell's, but with the tensor scale that `t=amax` came to
  std::vector<std::uint32_t> inputs;
  std::uint32_t scale = 0;  // fake quantization gives neither this nor the elements
  std::vector<std::uint8_t> elements;
  std::vector<std::uint32_t> values;
  std::uint64_t index = 0;  // among the tensor's scales
  std::size_t columns = 0;  // of a tile; 0 stands for all lanes in one row

  // Under `t=amax`: the code of the tensor's largest finite magnitude, and whether it has an input
  // that is not finite, so that nothing binds.
  std::uint32_t tensor_largest = 0;
  bool tensor_is_open = false;

  // A block that is too long to hold comes in pieces, each with the code of the whole block's
  // largest magnitude. The piece from lane 0 answers for the scale.
  std::optional<std::uint32_t> largest;
  std::uint64_t first_lane = 0;

  std::size_t size() const { return std::max(inputs.size(), elements.size()); }
};

}  // namespace castcheck
