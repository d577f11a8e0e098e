// Which scales a block may have. A format's tensor scale must be given.
#pragma once

#include "harness/judge/blocks/block.h"
#include "reference/exact.h"

namespace castcheck {

// The ends of the band: q(1 - 2^-20) and q(1 + 2^-20).
std::array<reference::Value, 2> band_around(const reference::Value& q);

struct ScaleRange {
  enum class Beyond : std::uint8_t {
    wrong,
    open_unless_nan,  // an mx block of zeros
    any_finite,       // an f32 scale of zero
    open_block,       // nothing binds the elements either
  };

  std::uint32_t expected = 0;  // of hif4, c alone
  std::uint32_t least = 0;     // these two and all codes between them are accepted
  std::uint32_t most = 0;
  Beyond beyond = Beyond::wrong;
};

// `largest` is the code of the block's largest magnitude.
ScaleRange scale_range(Format from, const BlockFormat& format, std::uint32_t largest);

std::uint32_t largest_of(Format from, const Block& block);

// Whether an f32 code is within the band of a positive one.
bool is_near_f32(std::uint32_t expected, std::uint32_t got);

// Whether nvfp4's t is outside 2^-100..2^100.
bool has_open_tensor_scale(const BlockFormat& format);

// Whether dividing by the scale is exact, so that the band does not apply.
bool divides_exactly(const BlockFormat& format, std::uint32_t scale);

}  // namespace castcheck
