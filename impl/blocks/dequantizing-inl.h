// From elements straight to their values in f32.
#if defined(CASTCHECK_IMPL_BLOCKS_DEQUANTIZING_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef CASTCHECK_IMPL_BLOCKS_DEQUANTIZING_INL_H
#undef CASTCHECK_IMPL_BLOCKS_DEQUANTIZING_INL_H
#else
#define CASTCHECK_IMPL_BLOCKS_DEQUANTIZING_INL_H
#endif

#include "impl/blocks/scaling-inl.h"

HWY_BEFORE_NAMESPACE();
namespace castcheck::impl::HWY_NAMESPACE {

HWY_FLATTEN inline void dequantize_integers(const Groups& shared_groups,
                                            const IntegerElement& element,
                                            const Multiplication<float>& shared_by,
                                            std::uint8_t* output) {
  const hn::ScalableTag<float> d;
  const hn::RebindToUnsigned<decltype(d)> words;
  const Groups groups = shared_groups;
  const Multiplication<float> by = shared_by;
  const auto mask = hn::Set(words, element.mask);
  // Flipping the sign bit adds its value to the integer.
  const auto sign_bit = hn::Set(words, element.sign_bit);
  const auto zero = hn::Set(d, by.zero_point + static_cast<float>(element.sign_bit));
  for (std::size_t group = 0; group < groups.count; ++group) {
    const auto factor = hn::Set(d, by.factors[group]);
    const std::size_t first = group * groups.width;
    for (std::size_t i = first; i < first + groups.width; i += hn::Lanes(d)) {
      const auto code = hn::And(load_elements(words, groups.values + i, 1), mask);
      const auto x = hn::Sub(hn::ConvertTo(d, as_signed(hn::Xor(code, sign_bit))), zero);
      store_bytes(multiplied(x, factor, by), output + 4 * i);
    }
  }
}

#define CASTCHECK_HAS_F16 (HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_AVX3)
#if CASTCHECK_HAS_F16
// The processor normalizes an f16 subnormal at no cost, which it may not do for an f32 one.
HWY_FLATTEN inline void dequantize_floats(const Groups& shared_groups, const FloatElement& element,
                                          const Multiplication<float>& shared_by,
                                          std::uint8_t* output) {
  const hn::CappedTag<std::uint16_t, kGroupGranule> d;
  const hn::ScalableTag<float> floats;
  using V = hn::Vec<decltype(d)>;
  const Groups groups = shared_groups;
  const Multiplication<float> by = shared_by;
  const V to_top = splat<V>(1 << (16 - element.bits));
  const int unused_bits = 5 - element.exponent_bits;
  const V magnitude_mask = splat<V>(0x7FFF >> unused_bits);
  const V nan = splat<V>(element.nan);
  const auto rebias = hn::Set(floats, element.factor);
  for (std::size_t group = 0; group < groups.count; ++group) {
    const auto factor = hn::Set(floats, by.factors[group]);
    const auto store = [&](auto halves, std::size_t i) HWY_ATTR {
      const auto x = hn::PromoteTo(
          floats, hn::BitCast(hn::Rebind<hwy::float16_t, decltype(floats)>(), halves));
      store_bytes(multiplied(hn::Mul(x, rebias), factor, by), output + 4 * i);
    };
    const std::size_t first = group * groups.width;
    for (std::size_t i = first; i < first + groups.width; i += kGroupGranule) {
      const V code = hn::Mul(
          hn::PromoteTo(d, load_bytes(hn::Rebind<std::uint8_t, decltype(d)>(), groups.values + i)),
          to_top);
      const V magnitude = hn::And(hn::ShiftRightSame(code, unused_bits), magnitude_mask);
      const V halves = hn::Or(hn::OrAnd(magnitude, code, splat<V>(0x8000)),
                              hn::VecFromMask(d, hn::Eq(magnitude, nan)));
#if HWY_TARGET == HWY_AVX3
      store(halves, i);
#else
      const hn::Half<decltype(d)> half;
      store(hn::LowerHalf(half, halves), i);
      store(hn::UpperHalf(half, halves), i + kGroupGranule / 2);
#endif
    }
  }
}
#endif

}  // namespace castcheck::impl::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
