// The table of block kernels. Highway compiles this file once for each instruction set.
#include "impl/highway_targets.h"

#include <bit>
#include <limits>

#include "impl/blocks/kernels.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "impl/blocks/kernels.cpp"
#include <hwy/foreach_target.h>

#include "impl/blocks/dequantizing-inl.h"
#include "impl/blocks/nibbles-inl.h"
#include "impl/blocks/quantizing-inl.h"
#include "impl/blocks/scales-inl.h"
#include "impl/blocks/scaling-inl.h"

HWY_BEFORE_NAMESPACE();
namespace castcheck::impl::HWY_NAMESPACE {

const BlockKernels& block_kernels() {
  static constexpr BlockKernels kKernels = {
    .find_largest = find_largest,
    .choose_mx_scales = choose_mx_scales,
    .divide_f32 = divide<float>,
    .divide_f64 = divide<double>,
    .add_zero_point = add_zero_point,
    .multiply_f32 = multiply<float>,
    .multiply_f64 = multiply<double>,
    .pack_nibbles = pack_nibbles,
    .unpack_nibbles = unpack_nibbles,
#if CASTCHECK_HAS_VECTORS
    .quantize_mx = quantize_mx,
    .quantize_nvfp4 = quantize_nvfp4,
#endif
    .dequantize_integers = dequantize_integers,
#if CASTCHECK_HAS_F16
    .dequantize_floats = dequantize_floats,
#endif
  };
  return kKernels;
}

}  // namespace castcheck::impl::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
