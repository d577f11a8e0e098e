// Scaled and block formats on SIMD.
//
// As in convert.h, buffers are little-endian, at any alignment, and must not overlap, and the
// functions are thread-safe and ignore the host's floating-point settings. `scales` holds
// scale_shape(format, shape).count() scales of scale_size(format) bytes. Element bits above the
// format's width are ignored. The functions throw std::invalid_argument for a format, packing or
// instruction set that cannot be had.
#pragma once

#include "castcheck/block_format.h"
#include "castcheck/convert.h"

namespace castcheck {

// `from` is f32, f16 or bf16. Returns the format that dequantizes the result: the same one, but
// with the tensor scale that `t=amax` found.
BlockFormat quantize(Format from, const BlockFormat& format, TensorShape shape, const void* input,
                     void* scales, void* elements, Packing packing = Packing::bytes,
                     InstructionSet set = best_instruction_set());

// `to` is f32, f16 or bf16. Every NaN that it writes is the positive canonical one.
void dequantize(Format to, const BlockFormat& format, TensorShape shape, const void* scales,
                const void* elements, void* output, Packing packing = Packing::bytes,
                InstructionSet set = best_instruction_set());

}  // namespace castcheck
