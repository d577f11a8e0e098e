// The numbers that the kernels take in place of a block format.
#pragma once

#include <optional>

#include "castcheck/block_format.h"
#include "impl/blocks/kernels.h"

namespace castcheck::impl {

// The integer k of mxint8 stands for k/64.
inline constexpr int kMxint8FractionBits = 6;

inline constexpr std::uint8_t kMxNan = 0xFF;
inline constexpr std::uint8_t kNvfp4Nan = 0x7F;

// L
double largest_element(const BlockFormat& format);

MxScaleRule describe_mx_rule(const BlockFormat& format);

// Nothing if the fused kernel cannot give this format's elements.
std::optional<MxElement> describe_mx_element(const BlockFormat& format);

// Nothing unless the fused kernel of that kind can read this element.
std::optional<IntegerElement> describe_integer_element(Format element);
std::optional<FloatElement> describe_float_element(Format element);

// nvfp4's t is `over`/`under`, and one of them is 1. Both are 1 in any other family.
struct TensorScale {
  double over = 1;
  double under = 1;

  friend bool operator==(const TensorScale&, const TensorScale&) = default;
};
TensorScale tensor_scale(const BlockFormat& format);

// At each scale code below the NaN, until this thread asks again. Null if t is so extreme that
// they are not all normal numbers.
const Nvfp4Thresholds* nvfp4_thresholds(TensorScale t);

}  // namespace castcheck::impl
