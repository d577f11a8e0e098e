// The kernels with an integer or bool target.
#if defined(CASTCHECK_IMPL_TO_INTEGER_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef CASTCHECK_IMPL_TO_INTEGER_INL_H
#undef CASTCHECK_IMPL_TO_INTEGER_INL_H
#else
#define CASTCHECK_IMPL_TO_INTEGER_INL_H
#endif

#include "impl/rounding-inl.h"

HWY_BEFORE_NAMESPACE();
namespace castcheck::impl::HWY_NAMESPACE {

template <class V>
HWY_INLINE V encode_integer(const IntegerTarget& target, V magnitude, Mask<V> negative) {
  return hn::And(hn::IfThenElse(negative, hn::Sub(splat<V>(0), magnitude), magnitude),
                 splat<V>(target.code_mask));
}

template <class V>
struct Scaled {
  Split<V> parts;
  V left;  // how far the rounded bits lie above the units
};

template <class V>
HWY_INLINE Scaled<V> split_at_one(const Source& source, V magnitude) {
  const V exponent = binade(source, magnitude);
  const V fraction_bits = hn::Sub(splat<V>(source.bias + source.mantissa_bits), exponent);
  const V right = greatest(fraction_bits, splat<V>(0));
  return {
      split_or_keep(rebase(source, magnitude, exponent), least(right, splat<V>(kLaneBits<V> - 1))),
      hn::Sub(right, fraction_bits)};
}

struct FloatToInteger {
  template <class V>
  static HWY_INLINE Converted<V> convert(const Step& step, V code) {
    const Source& source = step.source;
    const IntegerTarget& target = step.to_integer;
    const Input<V> input = read_float(source, code);
    const V top = splat<V>(kLaneBits<V> - 1);
    const auto [parts, left] = split_at_one(source, input.magnitude);
    const V rounded = round_off(step.rounding, parts, input.negative);
    const V low_bits = hn::IfThenZeroElse(less(top, left), hn::Shl(rounded, hn::And(left, top)));

    // From 2^(lane width) up, and for infinity and NaN, the low bits do not tell the range.
    const std::uint64_t past_lane = static_cast<std::uint64_t>(source.bias + kLaneBits<V>)
                                    << source.mantissa_bits;
    const auto huge = less(splat<V>(HWY_MIN(past_lane, source.infinity) - 1), input.magnitude);
    const V limit = by_sign<V>(input.negative, target.limit);
    const auto invalid = hn::Or(huge, hn::Gt(low_bits, limit));
    const auto clamped = target.saturate ? invalid : is_infinity(source, input);
    const V magnitude =
        hn::IfThenZeroElse(is_nan(source, input), hn::IfThenElse(clamped, limit, low_bits));
    return {encode_integer(target, magnitude, input.negative),
            hn::IfThenElse(invalid, splat<V>(kInvalid), inexact_flag(parts))};
  }
};

struct IntegerToInteger {
  template <class V>
  static HWY_INLINE Converted<V> convert(const Step& step, V code) {
    const IntegerTarget& target = step.to_integer;
    const Input<V> input = read_integer(step.source, code);
    const V limit = by_sign<V>(input.negative, target.limit);
    const V magnitude = target.saturate ? hn::Min(input.magnitude, limit) : input.magnitude;
    return {encode_integer(target, magnitude, input.negative),
            hn::IfThenElseZero(hn::Gt(input.magnitude, limit), splat<V>(kInvalid))};
  }
};

struct ToBool {
  template <class V>
  static HWY_INLINE Converted<V> convert(const Step& step, V code) {
    const auto zero = is_zero(hn::And(code, splat<V>(step.source.value_mask)));
    return {hn::IfThenElse(zero, splat<V>(step.always_true), splat<V>(1)), splat<V>(0)};
  }
};

}  // namespace castcheck::impl::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
