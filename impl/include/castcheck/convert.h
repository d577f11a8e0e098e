// Bulk conversion on SIMD, for every cell.
//
// Buffers hold little-endian elements of element_size() bytes, at any alignment, and must not
// overlap. Input bits above a format's width are ignored; output bits above it are zero.
// The functions are thread-safe, and their results do not depend on the host's rounding mode or
// flush-to-zero setting. They throw std::invalid_argument for a cell that does not exist or an
// instruction set that this machine lacks.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "castcheck/types.h"

namespace castcheck {

enum class InstructionSet : std::uint8_t { portable, sse4, avx2, avx512, neon };

std::string_view name(InstructionSet set);

// What this machine runs, the best first. `portable` is always there.
std::span<const InstructionSet> supported_instruction_sets();
InstructionSet best_instruction_set();

void convert(const Conversion& conversion, const void* input, void* output, std::size_t count,
             InstructionSet set = best_instruction_set());

// Also writes one byte of flags for each element.
void convert_with_flags(const Conversion& conversion, const void* input, void* output, Flags* flags,
                        std::size_t count, InstructionSet set = best_instruction_set());

// Also returns the union of the elements' flags.
Flags convert_accumulating_flags(const Conversion& conversion, const void* input, void* output,
                                 std::size_t count, InstructionSet set = best_instruction_set());

// For sr-a:N, sr-b:N and sr-c:N, which the three above refuse. Each input takes the lowest N bits
// of its element of `random`. `flags` gets one byte for each element, and may be null.
void convert_stochastic(const Conversion& conversion, const void* input,
                        const std::uint32_t* random, void* output, Flags* flags, std::size_t count,
                        InstructionSet set = best_instruction_set());

}  // namespace castcheck
