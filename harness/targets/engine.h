// Converts a buffer by either of our two models.
#pragma once

#include "castcheck/block_format.h"
#include "castcheck/types.h"

namespace castcheck {

enum class Engine : std::uint8_t { impl, reference };

Engine parse_engine(std::string_view text);

// `random` is for a mode with given bits, and null in any other. `flags` may be null.
void convert_by(Engine engine, const Conversion& cell, const void* input,
                const std::uint32_t* random, void* output, Flags* flags, std::size_t count);

// As their namesakes in castcheck/quantize.h.
BlockFormat quantize_by(Engine engine, Format from, const BlockFormat& format, TensorShape shape,
                        const void* input, void* scales, void* elements,
                        Packing packing = Packing::bytes);
void dequantize_by(Engine engine, Format to, const BlockFormat& format, TensorShape shape,
                   const void* scales, const void* elements, void* output,
                   Packing packing = Packing::bytes);

// The index of the first element that is no code of the format, or else `count`. A narrow signed
// integer may be sign-extended.
std::size_t find_stray_bits(Format format, const void* elements, std::size_t count);

}  // namespace castcheck
