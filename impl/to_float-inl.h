// The kernels with a float target. Each converts one vector, with no branch on its values.
#if defined(CASTCHECK_IMPL_TO_FLOAT_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef CASTCHECK_IMPL_TO_FLOAT_INL_H
#undef CASTCHECK_IMPL_TO_FLOAT_INL_H
#else
#define CASTCHECK_IMPL_TO_FLOAT_INL_H
#endif

#include "impl/rounding-inl.h"

HWY_BEFORE_NAMESPACE();
namespace castcheck::impl::HWY_NAMESPACE {

// The rank of a rounded magnitude, and the flags, once overflow is dealt with.
template <class V>
HWY_INLINE Converted<V> limit_range(const FloatTarget& target, V rank, V flags, Mask<V> negative) {
  const auto overflows = less(splat<V>(target.largest), rank);
  return {least(rank, by_sign<V>(negative, target.overflow)),
          hn::IfThenElse(overflows, splat<V>(kOverflow | kInexact), flags)};
}

template <class V>
HWY_INLINE V add_underflow(const FloatTarget& target, const Input<V>& input, V inexact) {
  static_assert(kUnderflow == 2 * kInexact);
  const auto tiny = less(input.magnitude, by_sign<V>(input.negative, target.tiny_below));
  return hn::IfThenElse(tiny, hn::Or(inexact, hn::Add(inexact, inexact)), inexact);
}

template <class V>
HWY_INLINE Converted<V> replace_infinity(const Step& step, const Input<V>& input,
                                         const Converted<V>& finite) {
  const auto infinite = is_infinity(step.source, input);
  return {hn::IfThenElse(infinite, splat<V>(step.to_float.infinity), finite.code),
          hn::IfThenElse(infinite, splat<V>(step.to_float.infinity_flags), finite.flags)};
}

template <class V>
HWY_INLINE V add_sign(const FloatTarget& target, V magnitude, Mask<V> negative) {
  const auto is_signed = hn::And(negative, less(splat<V>(target.unsigned_below - 1), magnitude));
  return hn::IfThenElse(is_signed, hn::Or(magnitude, splat<V>(target.sign_bit)), magnitude);
}

template <class V>
HWY_INLINE V nan_flags(const FloatTarget& target, V code) {
  return hn::IfThenElseZero(is_zero(hn::And(code, splat<V>(target.quiet_mask))),
                            splat<V>(kInvalid));
}

template <class V>
HWY_INLINE Converted<V> add_sign_and_nan(const Step& step, const Input<V>& input,
                                         const Converted<V>& number) {
  const FloatTarget& target = step.to_float;
  const auto nan = is_nan(step.source, input);
  return {hn::IfThenElse(nan, by_sign<V>(input.negative, target.nan),
                         add_sign(target, number.code, input.negative)),
          hn::IfThenElse(nan, nan_flags(target, input.magnitude), number.flags)};
}

// Splits a magnitude at the last place of a target whose exponent field is 1 at source binade
// `least_normal`. The kept part is the target's exponent and mantissa, so a carry needs no care.
template <class V>
HWY_INLINE Split<V> split_for_target(const Source& source, V magnitude, int least_normal,
                                     V dropped_bits) {
  const V first = least(binade(source, magnitude), splat<V>(least_normal));
  const V count = hn::Sub(hn::Add(dropped_bits, splat<V>(least_normal)), first);
  return split(rebase(source, magnitude, first), least(count, splat<V>(kLaneBits<V> - 1)));
}

template <class V>
HWY_INLINE Mask<V> widens_to_nan(const Widening& widening, V code) {
  const V key = hn::Xor(hn::And(code, splat<V>(widening.nan_mask)), splat<V>(widening.nan_flip));
  return less(splat<V>(widening.nan_above), key);
}

struct Widen {
  template <class V>
  static HWY_INLINE Converted<V> convert(const Step& step, V code) {
    constexpr int kMantissaBits = kLaneMantissaBits<V>;
    constexpr std::uint64_t kUnit = kLaneUnit<V>;
    const Source& source = step.source;
    const Widening& widening = step.widening;
    const Input<V> input = read_float(source, code);
    const V fields = shift_left(input.magnitude, kMantissaBits - source.mantissa_bits);

    // With equal biases, subnormals stay subnormal. The unused subtraction is then made on 1.m.
    const int rebias = kLaneBias<V> - source.bias;
    const auto becomes_normal = less(fields, splat<V>(rebias == 0 ? 0 : kUnit));
    const V normalized = normalize(hn::And(fields, splat<V>(kUnit - 1)),
                                   splat<V>((rebias == 0 ? kLaneBias<V> : rebias + 1) * kUnit));
    const V finite =
        hn::IfThenElse(becomes_normal, normalized, hn::Add(fields, splat<V>(rebias * kUnit)));
    const Converted<V> number = replace_infinity(step, input, {finite, splat<V>(0)});

    const hn::DFromV<V> d;
    const hn::RebindToFloat<decltype(d)> floats;
    const V sign = shift_left(code, kLaneBits<V> - source.bits);
    const V with_sign =
        hn::BitCast(d, hn::CopySign(hn::BitCast(floats, number.code), hn::BitCast(floats, sign)));

    const auto nan = widens_to_nan(widening, code);
    const V nan_code = hn::OrAnd(by_sign<V>(input.negative, step.to_float.nan), fields,
                                 splat<V>(widening.payload_mask));
    return {hn::IfThenElse(nan, nan_code, with_sign),
            hn::IfThenElse(nan, nan_flags(step.to_float, code), number.flags)};
  }
};

struct FromE8m0 {
  template <class V>
  static HWY_INLINE Converted<V> convert(const Step& step, V code) {
    const auto nan = hn::Eq(code, splat<V>(0xFF));
    // The least value, 2^-127, is subnormal in f32.
    const V number =
        greatest(hn::ShiftLeft<kLaneMantissaBits<V>>(code), splat<V>(kLaneUnit<V> / 2));
    return {hn::IfThenElse(nan, splat<V>(step.to_float.nan.positive), number),
            hn::IfThenElseZero(nan, nan_flags(step.to_float, code))};
  }
};

struct Narrow {
  template <class V>
  static HWY_INLINE Converted<V> convert(const Step& step, V code) {
    const Source& source = step.source;
    const FloatTarget& target = step.to_float;
    const Input<V> input = read_float(source, code);
    const Split<V> parts = split_for_target(source, input.magnitude, source.bias - target.bias + 1,
                                            splat<V>(source.mantissa_bits - target.mantissa_bits));
    const Converted<V> finite =
        limit_range(target, round_off(step.rounding, parts, input.negative),
                    add_underflow(target, input, inexact_flag(parts)), input.negative);
    return add_sign_and_nan(step, input, replace_infinity(step, input, finite));
  }
};

// For a rule that knows nothing of padding.
template <class Rule>
struct Padded {
  template <class V>
  static HWY_INLINE Converted<V> convert(const Step& step, V code) {
    return {shift_left(Rule::convert(step, code).code, step.to_float.padding_bits), splat<V>(0)};
  }
};

struct ToIntegral {
  template <class V>
  static HWY_INLINE Converted<V> round(const Step& step, const Input<V>& input) {
    const Source& source = step.source;
    const V exponent = binade(source, input.magnitude);
    const V significand = rebase(source, input.magnitude, exponent);
    const V fraction_bits = hn::Sub(splat<V>(source.bias + source.mantissa_bits), exponent);
    const V count = least(greatest(fraction_bits, splat<V>(0)), splat<V>(kLaneBits<V> - 1));
    const Split<V> parts = split_or_keep(significand, count);
    const V integer = round_off(step.rounding, parts, input.negative);

    const V one = splat<V>(static_cast<std::uint64_t>(source.bias) << source.mantissa_bits);
    const V from_one_up = hn::Add(hn::Sub(input.magnitude, significand), hn::Shl(integer, count));
    const V finite = hn::IfThenElse(less(input.magnitude, one),
                                    hn::IfThenZeroElse(is_zero(integer), one), from_one_up);
    return {finite, inexact_flag(parts)};
  }

  template <class V>
  static HWY_INLINE Converted<V> convert(const Step& step, V code) {
    const Input<V> input = read_float(step.source, code);
    return add_sign_and_nan(step, input, replace_infinity(step, input, round(step, input)));
  }
};

struct ToE8m0 {
  template <class V>
  static HWY_INLINE Converted<V> convert(const Step& step, V code) {
    constexpr int kMantissaBits = kLaneMantissaBits<V>;
    constexpr std::uint64_t kUnit = kLaneUnit<V>;
    const Input<V> input = read_float(step.source, code);
    // The least value, 2^-127, is subnormal in f32. Doubling normalizes that binade.
    const V doubled = hn::Sub(hn::Add(input.magnitude, input.magnitude), splat<V>(kUnit));
    const V normalized =
        hn::IfThenElse(less(input.magnitude, splat<V>(kUnit)), doubled, input.magnitude);
    const V fields = hn::Sub(normalized, splat<V>((kLaneBias<V> - step.to_float.bias) * kUnit));
    const auto tiny = less(fields, splat<V>(0));

    const Split<V> parts{hn::ShiftRight<kMantissaBits>(fields),
                         hn::ShiftLeft<kLaneBits<V> - kMantissaBits>(fields)};
    const V rank = hn::IfThenZeroElse(tiny, round_off(step.rounding, parts, input.negative));
    const V flags = hn::IfThenElse(tiny, splat<V>(kUnderflow | kInexact), inexact_flag(parts));
    Converted<V> number =
        replace_infinity(step, input, limit_range(step.to_float, rank, flags, input.negative));
    number.flags = hn::IfThenElse(less(splat<V>(0), code), number.flags, splat<V>(kInvalid));
    return add_sign_and_nan(step, input, number);
  }
};

// No standard format has a least normal above 1, so an integer is never subnormal.
struct IntegerToFloat {
  // The index of the highest set bit, from the exponent of a float. 0 for 0.
  template <class V>
  static HWY_INLINE V highest_bit(V magnitude) {
    constexpr int kMantissaBits = kLaneMantissaBits<V>;
    constexpr int kExcess = kLaneBits<V> - kMantissaBits;
    constexpr std::uint64_t kUnit = kLaneUnit<V>;
    const auto fits = is_zero(hn::ShiftRight<kMantissaBits>(magnitude));
    const V top = hn::IfThenElse(fits, magnitude, hn::ShiftRight<kExcess>(magnitude));
    const V scale = hn::IfThenElse(fits, splat<V>((kLaneBias<V> + kMantissaBits) * kUnit),
                                   splat<V>((kLaneBias<V> + kLaneBits<V>)*kUnit));
    const V as_float = normalize(hn::Or(top, splat<V>(1)), scale);
    return hn::Sub(hn::ShiftRight<kMantissaBits>(as_float), splat<V>(kLaneBias<V>));
  }

  template <class V>
  static HWY_INLINE Converted<V> convert(const Step& step, V code) {
    constexpr int kTop = kLaneBits<V> - 1;
    const FloatTarget& target = step.to_float;
    const Input<V> input = read_integer(step.source, code);
    const V exponent = highest_bit(input.magnitude);
    const V significand = hn::Shl(input.magnitude, hn::Sub(splat<V>(kTop), exponent));
    // The hidden bit adds the last 1 to the exponent field.
    const V field = shift_left(hn::Add(exponent, splat<V>(target.bias - 1)), target.mantissa_bits);
    const Split<V> parts{hn::Add(field, shift_right(significand, kTop - target.mantissa_bits)),
                         shift_left(significand, target.mantissa_bits + 1)};
    const auto zero = is_zero(input.magnitude);
    const V rank = hn::IfThenZeroElse(zero, round_off(step.rounding, parts, input.negative));
    const Converted<V> number = limit_range(target, rank, inexact_flag(parts), input.negative);
    // e8m0 has neither a sign nor a zero.
    const V invalid = hn::IfThenElseZero(hn::Or(zero, input.negative),
                                         splat<V>(target.sign_bit == 0 ? kInvalid : 0));
    return {
        hn::IfThenElse(input.negative, hn::Or(number.code, splat<V>(target.sign_bit)), number.code),
        hn::IfThenElse(is_zero(invalid), number.flags, invalid)};
  }
};

// For a target that overflows below 2^24, it does not matter how greater integers round.
struct ClampWord {
  template <class V>
  static HWY_INLINE Converted<V> convert(const Step& step, V code) {
    const V clamped = hn::Min(code, splat<V>(step.source.sign_bit == 0 ? 1 << 24 : -1));
    return {hn::BitCast(Words(), hn::ConvertTo(Floats(), as_signed(clamped))), splat<V>(0)};
  }
};

// From 2^23 or 2^24 up, this rounds to odd at bit 8. That leaves over two bits below the last place
// of any float of up to 16 bits, and makes the conversion exact.
struct FoldWord {
  template <class V>
  static HWY_INLINE Converted<V> convert(const Step& step, V code) {
    const std::uint64_t sign_bit = step.source.sign_bit;
    const auto small = is_zero(hn::ShiftRight<24>(hn::Add(code, splat<V>(sign_bit >> 8))));
    const V dropped = hn::IfThenZeroElse(small, splat<V>(0xFF));
    const V folded = hn::AndNot(dropped, hn::Or(code, hn::Add(hn::And(code, dropped), dropped)));
    // An unsigned integer that is read as negative lacks 2^32.
    const V lacking =
        hn::IfThenElseZero(less(code, splat<V>(0)), splat<V>(sign_bit == 0 ? 0x4F800000 : 0));
    const auto value =
        hn::Add(hn::ConvertTo(Floats(), as_signed(folded)), hn::BitCast(Floats(), lacking));
    return {hn::BitCast(Words(), value), splat<V>(0)};
  }
};

}  // namespace castcheck::impl::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
