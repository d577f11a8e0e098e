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

int hif4_level(const BlockFormat& format, std::uint32_t c, std::uint32_t magnitude) {
  const Exact y = hif4_ratio(format, c, decode(Format::bf16, magnitude).magnitude);
  return y.significand.is_zero() ? 0 : std::clamp(binade(y), 0, 2);
}

}  // namespace castcheck::reference
