// The three levels of a HiFloat4 scale. A block is sixteen fours, which each have one factor.
#pragma once

#include <cstddef>
#include <cstdint>

#include "castcheck/block_format.h"

namespace castcheck::impl {

inline constexpr std::size_t kHif4Width = 64;
inline constexpr std::size_t kHif4Fours = 16;
inline constexpr std::uint32_t kHif4Nan = 0xFF;

// Takes the bits of each four's largest magnitude, and writes what to multiply its inputs by.
std::uint32_t choose_hif4_scale(Hif4Recipe recipe, const std::uint32_t* largest, float* factors);

// What to multiply each four's elements by.
void read_hif4_scale(std::uint32_t scale, float* factors);

}  // namespace castcheck::impl
