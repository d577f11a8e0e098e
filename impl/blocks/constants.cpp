#include "impl/blocks/constants.h"

#include <bit>
#include <cmath>

#include "impl/target_codes.h"
#include "model/blocks.h"

namespace castcheck::impl {
namespace {

// Of a float with fixed fields.
double value_of_rank(Format format, std::uint64_t rank) {
  const FormatInfo& row = info(format);
  const int field = static_cast<int>(rank >> row.mantissa_bits);
  const bool subnormal = field == 0 && row.low == Low::subnormal;
  const std::uint64_t mantissa = rank & (bit(row.mantissa_bits) - 1);
  return std::ldexp(mantissa + (subnormal ? 0 : bit(row.mantissa_bits)),
                    (subnormal ? 1 : field) - row.bias - row.mantissa_bits);
}

Nvfp4Thresholds thresholds_under(double scale, TensorScale t) {
  constexpr double kMidpoints[] = {0.25, 0.75, 1.25, 1.75, 2.5, 3.5, 5};
  constexpr std::uint64_t kRebias = std::uint64_t{1023 - 127} << 23;
  // The greatest f32 up to a value, or below it. A quotient is never near enough to one to err.
  const auto f32_bits = [&](double multiple, bool below) {
    const auto bits = std::bit_cast<std::uint64_t>(multiple * scale * t.over / t.under);
    return static_cast<std::uint32_t>(((bits - (below ? 1 : 0)) >> 29) - kRebias);
  };
  Nvfp4Thresholds thresholds{};
  for (std::size_t rank = 0; rank < std::size(kMidpoints); ++rank) {
    const std::uint32_t bits = f32_bits(kMidpoints[rank], rank % 2 == 1);
    thresholds.upper[rank] = bits >> 16;
    thresholds.lower[rank] = bits & 0xFFFF;
  }
  // Upper halves count 128 to a binade. Whatever the scale's mantissa, a midpoint is 0 to 52 past
  // a multiple of 64 from it, so half binades that start 6 earlier keep each to itself.
  thresholds.origin = ((f32_bits(0.5, false) >> 16) - 6) * 0x10001;
  return thresholds;
}

}  // namespace

double largest_element(const BlockFormat& format) {
  const Format element = format.element;
  if (element == Format::hif8) return 32768;
  if (is_float(element)) return value_of_rank(element, largest_rank(element));
  const int bits = info(element).bits - (is_signed_integer(element) ? 1 : 0);
  return std::ldexp(bit(bits) - 1, is_mxint8(format) ? -kMxint8FractionBits : 0);
}

MxScaleRule describe_mx_rule(const BlockFormat& format) {
  constexpr std::uint32_t kWholeMantissa = (1 << 23) - 1;
  const FormatInfo& element = info(format.element);
  const int mantissa_bits = is_mxint8(format) ? kMxint8FractionBits : element.mantissa_bits;
  const double limit = format.limit != 0 ? format.limit : largest_element(format);
  MxScaleRule rule{
      .least = std::bit_cast<std::uint32_t>(format.least),
      .exponent_of_one = std::ilogb(limit),
      .first_plain_code = static_cast<std::uint32_t>(element.bias + mantissa_bits + 1)};
  switch (format.rule) {
    case ScaleRule::floor: break;
    case ScaleRule::even: rule.carry = 1 << (22 - mantissa_bits); break;
    case ScaleRule::ceil: rule.carry = kWholeMantissa; break;
    case ScaleRule::rceil:
      rule.carry = ~(std::bit_cast<std::uint64_t>(limit) >> 29) & kWholeMantissa;
      break;
  }
  return rule;
}

std::optional<MxElement> describe_mx_element(const BlockFormat& format) {
  if (is_mxint8(format) || format.round > Round::round) return std::nullopt;
  return MxElement{.mantissa_bits = info(format.element).mantissa_bits,
                   .largest_rank = static_cast<std::uint16_t>(largest_rank(format.element)),
                   .sign_bit = static_cast<std::uint8_t>(sign_bit(format.element)),
                   .ties_to_even = format.round == Round::rint};
}

std::optional<IntegerElement> describe_integer_element(Format element) {
  if (!is_integer(element)) return std::nullopt;
  return IntegerElement{static_cast<std::uint8_t>(code_mask(element)),
                        static_cast<std::uint8_t>(sign_bit(element))};
}

std::optional<FloatElement> describe_float_element(Format element) {
  constexpr std::uint16_t kNoMagnitude = 0xFFFF;
  const FormatInfo& row = info(element);
  const bool specials_fit = row.exponent_bits == 5 ? row.nan == NanKind::ieee
                                                   : row.exponent_bits < 5 && !row.infinity &&
                                                         row.nan != NanKind::negzero;
  if (!is_plain_float(element) || !specials_fit || std::abs(row.bias) > 100) return std::nullopt;
  const auto highest =
      static_cast<std::uint16_t>(magnitude_mask(element) << (10 - row.mantissa_bits));
  return FloatElement{.bits = row.bits,
                      .exponent_bits = row.exponent_bits,
                      .nan = row.nan == NanKind::ones ? highest : kNoMagnitude,
                      .factor = std::ldexp(1.0F, 15 - row.bias)};
}

TensorScale tensor_scale(const BlockFormat& format) {
  if (format.family != BlockFamily::nvfp4) return {};
  if (format.source == ScaleSource::inverse) return {.under = format.scale};
  return {.over = format.scale};
}

// Making them takes as long as quantizing thousands of elements, and callers tend to keep one t.
const Nvfp4Thresholds* nvfp4_thresholds(TensorScale t) {
  if (std::abs(std::ilogb(t.over * t.under)) > 110) return nullptr;
  thread_local TensorScale made_for{0, 0};
  thread_local std::array<Nvfp4Thresholds, kNvfp4Nan> by_scale;
  if (made_for != t) {
    // No input reaches these, so a zero scale gives zeros.
    by_scale[0] = {.upper = {0x7FFF}, .origin = 0x7FFF7FFF};
    for (std::size_t code = 1; code < by_scale.size(); ++code)
      by_scale[code] = thresholds_under(value_of_rank(Format::e4m3fn, code), t);
    made_for = t;
  }
  return by_scale.data();
}

}  // namespace castcheck::impl
