// The three steps of quantizing a run: its largest magnitudes, its scales, and its elements.
#pragma once

#include <optional>

#include "impl/blocks/constants.h"
#include "impl/blocks/lazy_cast.h"
#include "impl/blocks/runs.h"

namespace castcheck::impl {

class Quantizer {
 public:
  // The format's tensor scale must be given. `total_count` is the tensor's.
  Quantizer(const BlockFormat& format, InstructionSet set, std::size_t total_count);

  // These set the scales of the groups that follow, and return their codes. The first takes each
  // group for a block, and the second gives all groups the scale for one largest magnitude.
  const std::uint8_t* choose_scales(const Groups& groups);
  const std::uint8_t* share_scale(std::uint32_t largest, std::size_t groups);

  // Writes a byte for every element of every group. `next` is where to prefetch as many inputs.
  void write_elements(const Groups& groups, const std::uint8_t* next, std::uint8_t* codes);

 private:
  void scale_largest(std::size_t count);
  void round_quotients(std::size_t count, double factor, double divisor, double least);
  void choose_hif4_scales(const Groups& groups);

  bool write_fused(const Groups& groups, const std::uint8_t* next, std::uint8_t* codes) const;
  void divide_by_mx_scales(const Groups& groups);
  void divide_by_nvfp4_scales(const Groups& groups);
  void divide_by_f32_scales(const Groups& groups);
  void multiply_by_hif4_factors(const Groups& groups);
  bool has_no_elements(std::size_t group) const;

  const BlockFormat format_;
  const BlockKernels& kernels_;
  const double largest_element_;
  const TensorScale tensor_scale_;
  MxScaleRule mx_rule_{};
  std::optional<MxElement> mx_element_;
  const Nvfp4Thresholds* nvfp4_thresholds_ = nullptr;
  bool mx_is_plain_ = false;

  LazyCast to_scale_;
  LazyCast from_scale_;
  LazyCast to_bf16_;
  LazyCast to_element_;

  Scratch<std::uint32_t, kMostGroups> largest_;
  Scratch<std::uint32_t, kMostGroups> scales_;  // as they are stored, so maybe in bytes
  Scratch<std::uint32_t, kMostGroups> mx_origins_;
  Scratch<float, kMostGroups> f32_factors_;
  Scratch<double, kMostGroups> f64_factors_;
  Scratch<double, kLongestRun> scaled_;  // the values that `to_element_` takes
};

}  // namespace castcheck::impl
