#include "harness/judge/blocks/scales.h"

#include <bit>

#include "reference/blocks/rules.h"
#include "reference/decode.h"
#include "reference/placement.h"

namespace castcheck {
namespace {

using reference::Exact;
using reference::Value;

constexpr int kBandBits = 20;
constexpr std::uint32_t kLeastNormalF32 = 0x00800000;
constexpr std::uint32_t kLargestE4m3fn = 0x7E;

void widen_mx(const BlockFormat& format, const Exact& largest, ScaleRange& range) {
  const Exact raised = std::max(largest, reference::option_value(format.least));
  if (raised.significand.is_zero()) range.beyond = ScaleRange::Beyond::open_unless_nan;
  if (format.rule != ScaleRule::rceil) return;
  BlockFormat raised_already = format;
  raised_already.least = 0;
  const std::array<Value, 2> band = band_around(reference::finite(false, raised));
  const std::uint32_t least = reference::scale_for(raised_already, band[0].magnitude);
  const std::uint32_t most = reference::scale_for(raised_already, band[1].magnitude);
  if (most > 1 && !is_mxint8(format) && format.limit == 0) return;
  range.least = least;
  range.most = most;
}

void widen_nvfp4(const BlockFormat& format, const Exact& largest, ScaleRange& range) {
  const std::array<Value, 2> band =
      band_around(reference::finite(false, reference::unrounded_scale(format, largest)));
  range.least = reference::round_into(Format::e4m3fn, band[0], Round::rint, true);
  range.most = reference::round_into(Format::e4m3fn, band[1], Round::rint, true);
  if (range.least == 0 || largest.significand.is_zero())
    range = {range.expected, 0, kLargestE4m3fn};
}

void widen_f32_scale(const BlockFormat& format, ScaleRange& range) {
  if (range.expected < kLeastNormalF32) {
    range.beyond =
        range.expected == 0 ? ScaleRange::Beyond::any_finite : ScaleRange::Beyond::open_block;
  } else if (!has_given_scale(format)) {
    const std::array<Value, 2> band = band_around(reference::decode(Format::f32, range.expected));
    range.least = reference::round_into(Format::f32, band[0], Round::ceil, true);
    range.most = reference::round_into(Format::f32, band[1], Round::floor, true);
  }
}

bool is_power_of_two(const Exact& x) {
  return !x.significand.is_zero() && lsb(x.significand) == msb(x.significand);
}

}  // namespace

std::array<Value, 2> band_around(const Value& q) {
  std::array<Value, 2> ends = {q, q};
  ends[0].magnitude = q.magnitude * Exact{(1 << kBandBits) - 1, -kBandBits};
  ends[1].magnitude = q.magnitude * Exact{(1 << kBandBits) + 1, -kBandBits};
  return ends;
}

ScaleRange scale_range(Format from, const BlockFormat& format, std::uint32_t largest) {
  const Value a = reference::decode(from, has_given_scale(format) ? 0 : largest);
  const std::uint32_t expected =
      a.is_finite() ? reference::scale_for(format, a.magnitude) : reference::nan_scale(format);
  ScaleRange range{expected, expected, expected};
  if (!a.is_finite() || has_open_tensor_scale(format)) {
    range.beyond = ScaleRange::Beyond::open_block;
    return range;
  }
  switch (format.family) {
    case BlockFamily::mx: widen_mx(format, a.magnitude, range); break;
    case BlockFamily::nvfp4: widen_nvfp4(format, a.magnitude, range); break;
    case BlockFamily::scaled: widen_f32_scale(format, range); break;
    case BlockFamily::hif4:
      if (format.recipe == Hif4Recipe::ascend && reference::hif4_first_step(a.magnitude).clamped)
        range.beyond = ScaleRange::Beyond::open_block;
  }
  return range;
}

std::uint32_t largest_of(Format from, const Block& block) {
  return block.largest ? *block.largest : reference::largest_magnitude(from, block.inputs);
}

bool is_near_f32(std::uint32_t expected, std::uint32_t got) {
  ScaleRange range{expected, expected, expected};
  widen_f32_scale({}, range);
  return range.least <= got && got <= range.most;
}

bool has_open_tensor_scale(const BlockFormat& format) {
  return format.family == BlockFamily::nvfp4 &&
         (format.scale < 0x1p-100F || format.scale > 0x1p100F);
}

bool divides_exactly(const BlockFormat& format, std::uint32_t scale) {
  if (format.family == BlockFamily::mx || format.family == BlockFamily::hif4) return true;
  return is_power_of_two(reference::scale_value(format, scale, 0).magnitude) &&
         (format.family != BlockFamily::nvfp4 ||
          is_power_of_two(reference::option_value(format.scale)));
}

}  // namespace castcheck
