// From a block's largest magnitude to its scale.
#include <algorithm>
#include <bit>

#include "reference/blocks/rules.h"
#include "reference/decode.h"
#include "reference/encode.h"
#include "reference/placement.h"

namespace castcheck::reference {
namespace {

constexpr int kMxBias = 127;
constexpr int kMxint8FractionBits = 6;

Exact larger(const Exact& a, const Exact& b) { return a < b ? b : a; }

// The least e with x <= limit·2^e.
int doublings_to_reach(const Exact& x, const Exact& limit) {
  const int e = binade(x) - binade(limit);
  return limit * Exact{1, e} < x ? e + 1 : e;
}

std::uint32_t nearest_code(Format to, const Exact& magnitude) {
  return static_cast<std::uint32_t>(round_into(to, finite(false, magnitude), Round::rint, true));
}

}  // namespace

Exact option_value(float option) {
  return decode(Format::f32, std::bit_cast<std::uint32_t>(option)).magnitude;
}

std::uint32_t largest_magnitude(Format from, std::span<const std::uint32_t> inputs) {
  const auto without_sign = static_cast<std::uint32_t>(code_mask(from) >> 1);
  std::uint32_t largest = 0;
  for (const std::uint32_t input : inputs) largest = std::max(largest, input & without_sign);
  return largest;
}

Exact largest_element(const BlockFormat& format) {
  const Exact largest = decode(format.element, largest_code(format.element, false)).magnitude;
  return is_mxint8(format) ? largest * Exact{1, -kMxint8FractionBits} : largest;
}

int mx_exponent(const BlockFormat& format, const Exact& magnitude) {
  const int k = binade(magnitude);
  switch (format.rule) {
    case ScaleRule::floor: break;
    case ScaleRule::even: {
      const int m = is_mxint8(format) ? kMxint8FractionBits : info(format.element).mantissa_bits;
      const Exact threshold = Exact{2, k} - Exact{1, k - m - 1};
      return k - top_binade(format) + (magnitude < threshold ? 0 : 1);
    }
    case ScaleRule::rceil: {
      const Exact limit = option_value(format.limit);
      return doublings_to_reach(magnitude,
                                limit.significand.is_zero() ? largest_element(format) : limit);
    }
    case ScaleRule::ceil: return doublings_to_reach(magnitude, {1}) - top_binade(format);
  }
  return k - top_binade(format);
}

Ratio tensor_scale(const BlockFormat& format) {
  if (format.family != BlockFamily::nvfp4) return {};
  if (format.source == ScaleSource::inverse) return {.under = option_value(format.scale)};
  return {.over = option_value(format.scale)};
}

Exact unrounded_scale(const BlockFormat& format, const Exact& largest) {
  const Exact least = option_value(format.least);
  if (format.family == BlockFamily::scaled)
    return quotient(larger(largest, least), largest_element(format), kQuotientBits);
  const Ratio t = tensor_scale(format);
  return larger(quotient(largest * t.under, largest_element(format) * t.over, kQuotientBits),
                least);
}

std::uint32_t scale_for(const BlockFormat& format, const Exact& largest) {
  if (format.family == BlockFamily::hif4) return hif4_first_step(largest).code;
  if (has_given_scale(format)) return std::bit_cast<std::uint32_t>(format.scale);
  if (format.family != BlockFamily::mx)
    return nearest_code(scale_format(format), unrounded_scale(format, largest));
  const Exact raised = larger(largest, option_value(format.least));
  if (raised.significand.is_zero()) return 0;
  return std::clamp(mx_exponent(format, raised), -kMxBias, kMxBias) + kMxBias;
}

std::uint32_t nan_scale(const BlockFormat& format) {
  if (format.family == BlockFamily::hif4) return 0xFF;
  return static_cast<std::uint32_t>(nan_code(scale_format(format), false));
}

std::uint32_t block_scale(Format from, const BlockFormat& format,
                          std::span<const std::uint32_t> inputs) {
  if (has_given_scale(format)) return scale_for(format, {0});
  const Value largest = decode(from, largest_magnitude(from, inputs));
  if (!largest.is_finite()) return nan_scale(format);
  const std::uint32_t scale = scale_for(format, largest.magnitude);
  if (format.family != BlockFamily::hif4) return scale;
  return with_hif4_bits(
      scale, inputs, [&](std::uint32_t magnitude) { return hif4_level(format, scale, magnitude); });
}

BlockFormat with_tensor_scale(const BlockFormat& format, const Exact& largest) {
  if (!derives_tensor_scale(format)) return format;
  constexpr int kLargestProduct = 6 * 448;
  constexpr std::uint32_t kOne = 0x3F800000;
  const std::uint32_t t =
      nearest_code(Format::f32, quotient(largest, {kLargestProduct}, kQuotientBits));
  BlockFormat given = format;
  given.source = ScaleSource::given;
  given.scale = std::bit_cast<float>(t == 0 ? kOne : t);
  return given;
}

}  // namespace castcheck::reference
