// The kernels for hif8, whose precision depends on the exponent.
#if defined(CASTCHECK_IMPL_TO_HIF8_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef CASTCHECK_IMPL_TO_HIF8_INL_H
#undef CASTCHECK_IMPL_TO_HIF8_INL_H
#else
#define CASTCHECK_IMPL_TO_HIF8_INL_H
#endif

#include "impl/look_up-inl.h"
#include "impl/to_float-inl.h"
#include "impl/value_tables.h"

HWY_BEFORE_NAMESPACE();
namespace castcheck::impl::HWY_NAMESPACE {

struct ToHif8 {
  template <class V>
  static HWY_INLINE V distance(V a, int b) {
    return hn::BitCast(hn::DFromV<V>(), hn::Abs(as_signed(hn::Sub(a, splat<V>(b)))));
  }

  // Mantissa bits given up to the exponent: a hex digit for each four magnitudes of the exponent.
  template <class V>
  static HWY_INLINE V taper(V exponent_magnitude) {
    const V digit = hn::And(least(exponent_magnitude, splat<V>(16)), splat<V>(~3));
    return hn::And(hn::Shr(splat<V>(0x32210), digit), splat<V>(3));
  }

  template <class V>
  static HWY_INLINE V encode_normal(V rank, V exponent) {
#if HWY_TARGET == HWY_AVX3
    if constexpr (kLaneBits<V> == 32) {
      const V mantissa = hn::Shr(hn::And(rank, splat<V>(7)),
                                 permute_table<32>(kHif8Binades.lost_bits.data(), exponent));
      return hn::Add(permute_table<32>(kHif8Binades.first_code.data(), exponent), mantissa);
    }
#endif
    const V magnitude = distance(exponent, kHif8Bias);
    const V lost = taper(magnitude);
    const V eighths = hn::ShiftLeft<kHif8RankBits>(magnitude);
    const V fields = hn::Shr(hn::OrAnd(eighths, rank, splat<V>(7)), lost);
    // The prefix, less the hidden 1 of the exponent that `fields` still has.
    const V prefix = hn::IfThenElse(less(magnitude, splat<V>(2)), splat<V>(0x08),
                                    hn::Add(hn::ShiftLeft<5>(lost), splat<V>(0x10)));
    const V exponent_sign =
        hn::IfThenElseZero(less(exponent, splat<V>(kHif8Bias)), least(eighths, splat<V>(0x10)));
    return hn::Add(hn::Add(fields, prefix), exponent_sign);
  }

  template <class V>
  static HWY_INLINE V encode(V rank) {
    const V exponent = hn::ShiftRight<kHif8RankBits>(rank);
    return hn::IfThenElse(less(exponent, splat<V>(8)), exponent, encode_normal(rank, exponent));
  }

  // The low 14 bits of an f32 significand are the threshold. Of those, an f16 has only the first.
  template <class V>
  static HWY_INLINE Mask<V> hybrid_rounds_up(const Step& step, V exponent, V magnitude,
                                             V discarded) {
    const int bias = step.source.bias;
    const V threshold =
        hn::IfThenElse(less(distance(exponent, bias), splat<V>(4)), splat<V>(0x80000000),
                       hn::Or(hn::ShiftLeft<18>(magnitude), splat<V>(step.rounding.hybrid_offset)));
    return hn::AndNot(hn::Lt(discarded, threshold), less(splat<V>(bias - 24), exponent));
  }

  template <class V>
  static HWY_INLINE Converted<V> convert(const Step& step, V code) {
    const Source& source = step.source;
    const Input<V> input = read_float(source, code);
    const V exponent = shift_right(input.magnitude, source.mantissa_bits);
    const V lost = taper(distance(exponent, source.bias));
    const Split<V> parts =
        split_for_target(source, input.magnitude, source.bias - kHif8Bias + 1,
                         hn::Add(lost, splat<V>(source.mantissa_bits - kHif8RankBits)));
    const auto up = step.rounding.mode == Round::hybrid
                        ? hybrid_rounds_up(step, exponent, input.magnitude, parts.discarded)
                        : rounds_up(step.rounding, parts, input.negative);
    // `hybrid` can move a value that was exact.
    const V inexact = hn::IfThenElse(up, splat<V>(kInexact), inexact_flag(parts));
    Converted<V> number =
        replace_infinity(step, input,
                         limit_range(step.to_float, hn::Shl(increment_if(up, parts.kept), lost),
                                     add_underflow(step.to_float, input, inexact), input.negative));
    number.code = encode(number.code);
    return add_sign_and_nan(step, input, number);
  }
};

// The f32 magnitude for the upper word of an f64's, which must be zero or normal in f32.
template <class V>
HWY_INLINE V upper_word_to_f32(V magnitude) {
  const V rebias = splat<V>((1023 - 127) << 20);
  return hn::ShiftLeft<3>(hn::Sub(greatest(magnitude, rebias), rebias));
}

// Rounding to odd at 20 bits is plenty for hif8, and all that lies far out of its range ends alike.
struct FoldF64 {
  template <class V>
  static HWY_INLINE Converted<V> convert(const Step& /*step*/, V code) {
    const V upper = hn::ShiftRight<32>(code);
    const V sticky = hn::IfThenZeroElse(is_zero(hn::ShiftLeft<32>(code)), splat<V>(1));
    const V magnitude = hn::OrAnd(sticky, upper, splat<V>(0x7FFFFFFF));
    const V clamped =
        least(greatest(magnitude, splat<V>((1023 - 64) << 20)), splat<V>((1023 + 64) << 20));
    const V result =
        hn::IfThenElse(less(magnitude, splat<V>(0x7FF00000)),
                       hn::IfThenZeroElse(is_zero(magnitude), upper_word_to_f32(clamped)),
                       hn::And(hn::ShiftLeft<3>(magnitude), splat<V>(0x7FFFFFFF)));
    return {hn::OrAnd(result, upper, splat<V>(0x80000000)), splat<V>(0)};
  }
};

// Everything from 2^16 up overflows hif8 in the same way, so no integer needs rounding here.
struct ClampInteger {
  template <class V>
  static HWY_INLINE Converted<V> convert(const Step& step, V code) {
    constexpr std::uint64_t kScale = (kLaneBias<V> + kLaneMantissaBits<V>)*kLaneUnit<V>;
    const Input<V> input = read_integer(step.source, code);
    const V value = normalize(hn::Min(input.magnitude, splat<V>(1 << 16)), splat<V>(kScale));
    V magnitude = hn::And(hn::ShiftRight<kLaneBits<V> - 32>(value), splat<V>(0x7FFFFFFF));
    if constexpr (kLaneBits<V> == 64) magnitude = upper_word_to_f32(magnitude);
    return {hn::IfThenElse(input.negative, hn::Or(magnitude, splat<V>(0x80000000)), magnitude),
            splat<V>(0)};
  }
};

}  // namespace castcheck::impl::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
