// Between a tensor's codes and its blocks.
#pragma once

#include "harness/cases/blocks/block_case.h"
#include "harness/judge/blocks/scales.h"

namespace castcheck {

class TensorBlocks {
 public:
  // The codes are a question with its answers, and must outlive this.
  TensorBlocks(const BlockCell& cell, const BlockCodes& codes);

  std::size_t size() const { return scale_shape(format_, codes_.shape).count(); }
  // Reuses the block's memory.
  void read(std::size_t index, Block& block) const;

  // Under `t=amax`: the f32 that it should be, and whether the target has said that it is another.
  std::uint32_t expected_tensor_scale() const { return expected_tensor_scale_; }
  bool is_open() const { return is_open_ || has_open_tensor_scale(format_); }
  bool has_wrong_tensor_scale() const { return has_wrong_tensor_scale_; }

 private:
  const BlockCodes& codes_;
  BlockFormat format_;
  bool is_open_ = false;
  std::uint32_t largest_ = 0;
  std::uint32_t expected_tensor_scale_ = 0;
  bool has_wrong_tensor_scale_ = false;
};

// A call of this block alone, or with as little else as keeps its scale. It comes first.
BlockCase lone_case(const BlockCell& cell, const Block& block);

}  // namespace castcheck
