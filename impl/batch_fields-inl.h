// A batch of f32 inputs taken apart into bytes, and the flags that follow from those.
#if defined(CASTCHECK_IMPL_BATCH_FIELDS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef CASTCHECK_IMPL_BATCH_FIELDS_INL_H
#undef CASTCHECK_IMPL_BATCH_FIELDS_INL_H
#else
#define CASTCHECK_IMPL_BATCH_FIELDS_INL_H
#endif

#include "impl/batch-inl.h"

HWY_BEFORE_NAMESPACE();
namespace castcheck::impl::HWY_NAMESPACE {

#if CASTCHECK_HAS_BATCHES

struct Fields {
  using V = ByteVector;

  HWY_INLINE V by_sign(BySign values) const {
    return hn::IfThenElse(negative, splat<V>(values.negative), splat<V>(values.positive));
  }

  HWY_INLINE Mask<V> is_special() const { return hn::Eq(exponent, splat<V>(0xFF)); }
  HWY_INLINE Mask<V> is_nan() const {
    return hn::AndNot(hn::Eq(significand, splat<V>(0x80)), is_special());
  }

  V byte0, byte1, byte2;  // as the input has them
  Mask<V> negative;
  V exponent;
  V significand;  // its top 8 bits, rounded to odd; the hidden bit is set even in a subnormal
  V nonzero;      // 0 only for a zero
};

HWY_INLINE Fields read_fields(const Batch& batch) {
  using V = ByteVector;
  const auto [byte0, byte1, byte2, byte3] = to_planes(batch);
  const V folded = hn::Or(byte2, any_bit(hn::Or(byte1, byte0)));
  const V exponent = increment_if(less(byte2, splat<V>(0)), hn::Add(byte3, byte3));
  return {.byte0 = byte0,
          .byte1 = byte1,
          .byte2 = byte2,
          .negative = less(byte3, splat<V>(0)),
          .exponent = exponent,
          .significand = hn::Or(folded, splat<V>(0x80)),
          .nonzero = hn::Or(exponent, folded)};
}

// Each argument is 0 where it does not hold.
HWY_INLINE ByteVector finite_flags(ByteVector inexact, ByteVector tiny, ByteVector overflows) {
  static_assert(kInexact == 1 && kUnderflow == 2);
  const ByteVector lost = any_bit(inexact);
  const ByteVector underflow = hn::Min(lost, tiny);
  return hn::IfThenElse(is_zero(overflows), hn::Add(lost, hn::Add(underflow, underflow)),
                        splat<ByteVector>(kOverflow | kInexact));
}

HWY_INLINE ByteVector with_special_flags(const FloatTarget& target, const Fields& x,
                                         ByteVector finite) {
  using V = ByteVector;
  // Infinity, signalling NaNs and quiet NaNs follow each other, so those that raise invalid are one
  // range. The difference moves its start to the least signed byte.
  const int first = target.infinity_flags == 0 ? 1 : 0;
  const int end = target.quiet_mask == 0 ? 0x80 : 0x40;
  const auto invalid = less(hn::Sub(x.significand, splat<V>(first)), splat<V>(0x80 + end - first));
  return hn::IfThenElse(x.is_special(), hn::IfThenElseZero(invalid, splat<V>(kInvalid)), finite);
}

// The byte of a threshold that starts at bit `low`, rounded to odd as the input's is.
inline std::uint64_t folded_byte(std::uint64_t magnitude, int low) {
  return (magnitude >> low & 0xFF) | (magnitude >> low << low != magnitude ? 1 : 0);
}

// The exponent field, raised by 1 where `bits` exceed the threshold.
HWY_INLINE ByteVector exponent_after_carry(const Fields& x, ByteVector bits, BySign threshold) {
  return hn::SaturatedAdd(x.exponent, any_bit(hn::SaturatedSub(bits, x.by_sign(threshold))));
}

// Not 0 where the input is tiny. `bits` must tell that within the binade below the least normal,
// and start at bit `low` of the input.
HWY_INLINE ByteVector tininess(const FloatTarget& target, const Fields& x, ByteVector bits, int low,
                               std::uint64_t always_set = 0) {
  const BySign last{target.tiny_below.positive - 1, target.tiny_below.negative - 1};
  const BySign threshold{folded_byte(last.positive, low) | always_set,
                         folded_byte(last.negative, low) | always_set};
  return hn::SaturatedSub(splat<ByteVector>((last.positive >> 23) + 1),
                          exponent_after_carry(x, bits, threshold));
}

// The next two only give flags, for results that the hardware or 16-bit lanes make.
struct FlagsOfWidening {
  HWY_INLINE ByteVector convert(const Batch& batch, std::uint8_t* /*output*/,
                                bool /*with_flags*/) const {
    return with_special_flags(step.to_float, read_fields(batch), splat<ByteVector>(0));
  }

  const Step& step;
};

// For the fields of f16 or bf16.
struct FlagsOf16Bits {
  using V = ByteVector;

  HWY_INLINE V inexactness(const Fields& x) const {
    // Both are at one more than the mantissa bits that are kept. At 0, the hidden bit is lost too.
    HWY_ALIGN static constexpr std::uint8_t kLostOfByte2[16] = {0, 127, 63, 31, 15, 7, 3, 1};
    HWY_ALIGN static constexpr std::uint8_t kLostOfByte1[16] = {0,   255, 255, 255, 255, 255,
                                                                255, 255, 255, 127, 63,  31};
    const int precision = step.to_float.mantissa_bits + 1;
    const int least_normal = 128 - step.to_float.bias;
    if (least_normal == 1) return hn::Or(x.byte1, x.byte0);
    const V kept = hn::Min(hn::SaturatedSub(x.exponent, splat<V>(least_normal - precision)),
                           splat<V>(precision));
    const V lost = hn::OrAnd(x.byte0, x.byte1, look_up_bytes(kLostOfByte1, kept));
    return hn::Or(hn::OrAnd(lost, x.byte2, look_up_bytes(kLostOfByte2, kept)),
                  hn::IfThenElseZero(is_zero(kept), x.nonzero));
  }

  HWY_INLINE V convert(const Batch& batch, std::uint8_t* /*output*/, bool /*with_flags*/) const {
    const Fields x = read_fields(batch);
    const FloatTarget& target = step.to_float;
    // Rounding reaches the next binade only if the first 7 bits of the mantissa are set.
    const V next_bits = hn::IfThenElseZero(hn::Eq(hn::Or(x.byte2, splat<V>(0x80)), splat<V>(0xFF)),
                                           hn::Or(x.byte1, any_bit(x.byte0)));
    const auto last_finite = [&](std::uint64_t threshold) -> std::uint64_t {
      const auto discarded = static_cast<std::uint32_t>(threshold - step.rounding.parity_mask);
      const int kept = target.mantissa_bits - 7;
      return ~(0xFFU >> kept) | discarded >> (24 + kept);
    };
    const BySign& threshold = step.rounding.threshold;
    const V rounded_exponent = exponent_after_carry(
        x, next_bits, {last_finite(threshold.positive), last_finite(threshold.negative)});
    return with_special_flags(
        target, x,
        finite_flags(inexactness(x), tininess(target, x, next_bits, 8),
                     hn::SaturatedSub(rounded_exponent, splat<V>(127 + target.bias))));
  }

  const Step& step;
};

#endif  // CASTCHECK_HAS_BATCHES

}  // namespace castcheck::impl::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
