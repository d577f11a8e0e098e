// Taking an input apart, and rounding it: the steps that float and integer targets share.
#if defined(CASTCHECK_IMPL_ROUNDING_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef CASTCHECK_IMPL_ROUNDING_INL_H
#undef CASTCHECK_IMPL_ROUNDING_INL_H
#else
#define CASTCHECK_IMPL_ROUNDING_INL_H
#endif

#include "impl/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace castcheck::impl::HWY_NAMESPACE {

template <class V>
struct Input {
  V magnitude;
  Mask<V> negative;
};

template <class V>
HWY_INLINE Input<V> read_float(const Source& source, V code) {
  return {hn::And(code, splat<V>(source.value_mask)), hn::TestBit(code, splat<V>(source.sign_bit))};
}

template <class V>
HWY_INLINE Input<V> read_integer(const Source& source, V code) {
  const auto positive = is_zero(hn::And(code, splat<V>(source.sign_bit)));
  const V magnitude = hn::IfThenElse(positive, code, hn::Sub(splat<V>(0), code));
  return {hn::And(magnitude, splat<V>(source.value_mask)), hn::Not(positive)};
}

template <class V>
HWY_INLINE Mask<V> is_infinity(const Source& source, const Input<V>& input) {
  return hn::Eq(input.magnitude, splat<V>(source.infinity));
}

// For IEEE sources.
template <class V>
HWY_INLINE Mask<V> is_nan(const Source& source, const Input<V>& input) {
  return less(splat<V>(source.infinity), input.magnitude);
}

// The exponent field, with subnormals counted in the least normal binade, whose spacing they have.
template <class V>
HWY_INLINE V binade(const Source& source, V magnitude) {
  return greatest(shift_right(magnitude, source.mantissa_bits), splat<V>(1));
}

// Renumbers the exponent field so that binade `first` becomes 1. For a magnitude's own binade, that
// leaves its significand, hidden bit included.
template <class V>
HWY_INLINE V rebase(const Source& source, V magnitude, V first) {
  const V unit = splat<V>(std::uint64_t{1} << source.mantissa_bits);
  return hn::Sub(hn::Add(magnitude, unit), shift_left(first, source.mantissa_bits));
}

template <class V>
struct Split {
  V kept;
  V discarded;  // at the top of the lane, so that the top bit is one half
};

// Counts run from 1 to one less than the lane width. Callers clamp larger ones: their significands
// are short enough to stay below one half.
template <class V>
HWY_INLINE Split<V> split(V bits, V count) {
  return {hn::Shr(bits, count), hn::Shl(bits, hn::Sub(splat<V>(kLaneBits<V>), count))};
}

// The same, for counts that may be 0.
template <class V>
HWY_INLINE Split<V> split_or_keep(V bits, V count) {
  return {hn::Shr(bits, count),
          hn::Shl(hn::Add(bits, bits), hn::Sub(splat<V>(kLaneBits<V> - 1), count))};
}

#if HWY_TARGET != HWY_SCALAR
// Two vectors of 32-bit elements, split in the middle. On AVX2 they come in the order that its
// packs leave, which `in_order` mends.
HWY_INLINE Split<hn::Vec<Halves>> load_halves(const std::uint8_t* input) {
  const Halves d;
  const auto first = load_bytes(d, input);
  const auto second = load_bytes(d, input + sizeof first);
#if HWY_TARGET == HWY_AVX2
  const __m256i by_half = _mm256_setr_epi64x(0x0D0C090805040100, 0x0F0E0B0A07060302,
                                             0x0D0C090805040100, 0x0F0E0B0A07060302);
  const __m256i a = _mm256_shuffle_epi8(first.raw, by_half);
  const __m256i b = _mm256_shuffle_epi8(second.raw, by_half);
  return {{_mm256_unpackhi_epi64(a, b)}, {_mm256_unpacklo_epi64(a, b)}};
#else
  return {hn::ConcatOdd(d, second, first), hn::ConcatEven(d, second, first)};
#endif
}

HWY_INLINE hn::Vec<Halves> in_order(hn::Vec<Halves> halves) {
#if HWY_TARGET == HWY_AVX2
  return {_mm256_permute4x64_epi64(halves.raw, 0xD8)};
#else
  return halves;
#endif
}

// The halves of an f32 as a bf16, rounded to odd. That keeps a NaN apart from infinity.
template <class V>
HWY_INLINE Input<V> fold(const Split<V>& halves) {
  return {hn::OrAnd(hn::Min(halves.discarded, splat<V>(1)), halves.kept, splat<V>(0x7FFF)),
          less(halves.kept, splat<V>(0))};
}
#endif

// For lanes that have `bits` fewer than the step's own.
HWY_INLINE Rounding for_narrower_lanes(Rounding rounding, int bits) {
  rounding.threshold = {rounding.threshold.positive >> bits, rounding.threshold.negative >> bits};
  return rounding;
}

template <class V>
HWY_INLINE Mask<V> rounds_up(const Rounding& rounding, const Split<V>& parts, Mask<V> negative) {
  const V parity = hn::And(parts.kept, splat<V>(rounding.parity_mask));
  return hn::Gt(parts.discarded, hn::Sub(by_sign<V>(negative, rounding.threshold), parity));
}

template <class V>
HWY_INLINE V increment_if(Mask<V> condition, V v) {
#if HWY_TARGET == HWY_AVX3
  return hn::IfThenElse(condition, hn::Add(v, splat<V>(1)), v);  // one masked instruction
#else
  return hn::Sub(v, hn::VecFromMask(hn::DFromV<V>(), condition));
#endif
}

template <class V>
HWY_INLINE V round_off(const Rounding& rounding, const Split<V>& parts, Mask<V> negative) {
  return increment_if(rounds_up(rounding, parts, negative), parts.kept);
}

template <class V>
HWY_INLINE V inexact_flag(const Split<V>& parts) {
  return hn::IfThenZeroElse(is_zero(parts.discarded), splat<V>(kInexact));
}

}  // namespace castcheck::impl::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
