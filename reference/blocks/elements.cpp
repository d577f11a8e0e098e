// From an input to its element under a scale, and back.
#include "reference/blocks/rules.h"
#include "reference/decode.h"
#include "reference/encode.h"
#include "reference/placement.h"

namespace castcheck::reference {
namespace {

constexpr int kMxint8Shift = 6;

Value rounded_to(Format format, const Value& value, bool saturate) {
  return decode(format, round_into(format, value, Round::rint, saturate));
}

}  // namespace

Value scale_value(const BlockFormat& format, std::uint32_t scale, std::size_t lane) {
  if (format.family != BlockFamily::hif4) return decode(scale_format(format), scale);
  if ((scale & 0xFF) == nan_scale(format)) return {Value::Kind::quiet_nan};
  return finite(false, hif4_scale(scale) * Exact{1, hif4_shift(scale, lane)});
}

Value scaled_input(const BlockFormat& format, std::uint32_t scale, std::size_t lane,
                   const Value& input) {
  const Value s = scale_value(format, scale, lane);
  if (!s.is_finite() || s.is_zero())
    return finite(input.negative && format.family == BlockFamily::nvfp4, {0});
  if (!input.is_finite()) return input;
  const Exact& x = input.magnitude;
  if (format.family == BlockFamily::hif4) {
    return finite(input.negative,
                  hif4_ratio(format, scale, x) * Exact{1, -hif4_shift(scale, lane)});
  }
  if (format.family == BlockFamily::mx) {
    const int shift = (is_mxint8(format) ? kMxint8Shift : 0) - binade(s.magnitude);
    return finite(input.negative, {x.significand, x.exponent + shift});
  }
  const Ratio t = tensor_scale(format);
  return finite(input.negative != s.negative,
                quotient(x * t.under, s.magnitude * t.over, kQuotientBits));
}

Round element_round(const BlockFormat& format) {
  const bool ties_away =
      format.family == BlockFamily::hif4 && format.recipe == Hif4Recipe::reference;
  return ties_away ? Round::round : format.round;
}

std::uint8_t convert_element(const BlockFormat& format, const Value& scaled) {
  Value value = scaled;
  if (format.zero_point != 0 && value.is_finite()) {
    // Far outside any element's range, i32 may clamp first.
    if (!format.zero_first) value = rounded_to(Format::i32, value, true);
    value = plus(value, format.zero_point);
  }
  const auto code =
      static_cast<std::uint8_t>(round_into(format.element, value, element_round(format), true));
  return is_mxint8(format) && code == 0x80 ? 0x81 : code;
}

std::uint8_t element_for(const BlockFormat& format, std::uint32_t scale, std::size_t lane,
                         const Value& input) {
  const Value s = scale_value(format, scale, lane);
  const bool scaled = format.family == BlockFamily::scaled;
  if (s.is_nan() || (scaled && s.is_zero())) return 0;
  const Value divided = scaled_input(format, scale, lane, input);
  return convert_element(format, scaled ? rounded_to(Format::f32, divided, false) : divided);
}

Value dequantized(const BlockFormat& format, std::uint32_t scale, std::size_t lane,
                  const Value& element) {
  const Ratio t = tensor_scale(format);
  const Value unit = finite(false, t.over * Exact{1, is_mxint8(format) ? -kMxint8Shift : 0});
  const Value value =
      product(product(plus(element, -format.zero_point), scale_value(format, scale, lane)), unit);
  return format.source == ScaleSource::inverse ? ratio(value, finite(false, t.under)) : value;
}

Value dequantized(const BlockFormat& format, std::uint32_t scale, std::size_t lane,
                  std::uint8_t element) {
  return dequantized(format, scale, lane, decode(format.element, element));
}

}  // namespace castcheck::reference
