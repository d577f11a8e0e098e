// The three levels of a HiFloat4 scale.
#include <algorithm>

#include "reference/blocks/rules.h"
#include "reference/decode.h"
#include "reference/placement.h"
#include "reference/ranks.h"

namespace castcheck::reference {
namespace {

constexpr int kHif4Bias = 48;

Exact to_bf16(const Exact& x) {
  return decode(Format::bf16, round_into(Format::bf16, finite(false, x), Round::rint, true))
      .magnitude;
}

}  // namespace

Hif4Step hif4_first_step(const Exact& largest) {
  const Exact least{1, -kHif4Bias};
  const Exact most{49152};
  const Exact seventh = to_bf16(largest * Exact{73, -9});
  const Exact& x = std::clamp(seventh, least, most);

  const int step = binade(x) - 2;
  const auto quarters = static_cast<int>(whole_steps(x, step));
  const bool up = takes_upper(Round::rint, position_in_step(x, step), false, quarters % 2 == 1);
  return {static_cast<std::uint32_t>(4 * (binade(x) + kHif4Bias) + quarters - 4 + (up ? 1 : 0)),
          seventh < least || most < seventh};
}

Exact hif4_scale(std::uint32_t scale) {
  const int c = static_cast<int>(scale & 0xFF);
  return {4 + c % 4, c / 4 - kHif4Bias - 2};
}

Exact hif4_ratio(const BlockFormat& format, std::uint32_t scale, const Exact& magnitude) {
  const Exact y = magnitude * to_bf16(quotient({1}, hif4_scale(scale), kQuotientBits));
  return format.recipe == Hif4Recipe::ascend ? to_bf16(y) : y;
}

std::uint32_t with_hif4_bits(const BlockFormat& format, std::uint32_t c,
                             std::span<const std::uint32_t> inputs) {
  const auto any_reaches = [&](std::size_t first, std::size_t count, std::uint32_t exponent) {
    const std::uint32_t largest = largest_magnitude(
        Format::bf16, inputs.subspan(first, std::min(count, inputs.size() - first)));
    const Exact y = hif4_ratio(format, c, decode(Format::bf16, largest).magnitude);
    return y < Exact{1, static_cast<int>(exponent)} ? 0U : 1U;
  };
  std::uint32_t scale = c;
  std::uint32_t u = 0;
  for (std::size_t lane = 0; lane < inputs.size(); lane += 4) {
    if (lane % 8 == 0) u = any_reaches(lane, 8, 2);
    scale |= u << (8 + lane / 8) | any_reaches(lane, 4, 1 + u) << (16 + lane / 4);
  }
  return scale;
}

}  // namespace castcheck::reference
