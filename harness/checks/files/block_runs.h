// Cuts a tensor of any size into runs of adjacent elements that are small enough to hold.
#pragma once

#include <cstdio>
#include <functional>
#include <memory>

#include "harness/vectors/code_file.h"
#include "model/blocks.h"

namespace castcheck {

// A tensor of its own, under BlockRuns::format().
struct BlockRun {
  TensorShape shape;
  std::uint64_t first_scale = 0;  // its scales are adjacent too
  // Where it begins within its blocks, if those are split.
  std::uint64_t row = 0;
  std::uint64_t column = 0;
};

class BlockRuns {
 public:
  // In elements. A run is longer than `usual` only to keep blocks whole.
  struct Lengths {
    std::size_t usual = std::size_t{1} << 16;
    std::size_t most = std::size_t{1} << 22;
  };

  BlockRuns(const BlockFormat& format, TensorShape shape) : BlockRuns(format, shape, Lengths()) {}
  BlockRuns(const BlockFormat& format, TensorShape shape, Lengths lengths);

  // Whether a run is a part of one row, with only a part of each of its blocks. That happens only
  // to tiles, rows and whole tensors.
  bool splits_blocks() const { return splits_blocks_; }
  const BlockFormat& format() const { return run_format_; }
  std::size_t scale_count(const BlockRun& run) const {
    return scale_shape(run_format_, run.shape).count();
  }

  // In the order of their elements.
  void for_each(const std::function<void(const BlockRun&)>& visit) const;

 private:
  void for_each_in_row(std::uint64_t first_scale, std::uint64_t row,
                       const std::function<void(const BlockRun&)>& visit) const;

  BlockFormat run_format_;
  TensorShape shape_;
  Lengths lengths_;
  std::size_t height_ = 1;  // of a whole block
  std::size_t width_ = 1;
  bool splits_blocks_ = false;
};

// A code for each block. They are in a temporary file, since small tiles have too many to hold.
class BlockTable {
 public:
  explicit BlockTable(std::size_t code_size);

  // What was never written is 0.
  void read(std::uint64_t first, std::size_t count, Bytes& codes);
  void write(std::uint64_t first, const Bytes& codes);

 private:
  void seek(std::uint64_t index);

  std::size_t code_size_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
};

// The code of the largest magnitude among `count` inputs that is below `bound`. A NaN counts as
// larger than infinity.
std::uint32_t largest_among(Format from, const std::uint8_t* inputs, std::size_t count,
                            std::uint32_t bound = ~std::uint32_t{0});

// Each of these takes a pass over the inputs, and rewinds them.

// That of each block, for runs that split them. A given scale needs none, and gets zeros.
BlockTable largest_of_blocks(const BlockRuns& runs, CodeFile& inputs);

// A few inputs that have the same `t=amax` as all of them, and are as open.
std::vector<std::uint32_t> extremes_of_tensor(CodeFile& inputs);

// Throws unless a scale of this file is the one that the format gives.
void require_given_scale(const CodeFile& file, const BlockFormat& format, std::uint32_t scale);

// Gives each run its scales.
class RunScales {
 public:
  // Without a file, every scale is the one that the format gives. Scales that are to be
  // dequantized must not contradict that one.
  RunScales(const BlockRuns& runs, CodeFile* file, bool are_dequantized);

  const Bytes& of(const BlockRun& run);

 private:
  const BlockRuns& runs_;
  CodeFile* file_;
  bool must_be_given_;
  std::optional<BlockTable> table_;  // of split blocks, each row of which needs them again
  Bytes scales_;
};

}  // namespace castcheck
