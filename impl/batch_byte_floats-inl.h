// f32 to a float of up to 8 bits, in byte lanes. Rounding the input to odd at 16 bits changes no
// such result or flag, `hybrid` aside.
#if defined(CASTCHECK_IMPL_BATCH_BYTE_FLOATS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef CASTCHECK_IMPL_BATCH_BYTE_FLOATS_INL_H
#undef CASTCHECK_IMPL_BATCH_BYTE_FLOATS_INL_H
#else
#define CASTCHECK_IMPL_BATCH_BYTE_FLOATS_INL_H
#endif

#include "impl/batch_fields-inl.h"
#include "impl/value_tables.h"

HWY_BEFORE_NAMESPACE();
namespace castcheck::impl::HWY_NAMESPACE {

#if CASTCHECK_HAS_BATCHES

// The two bytes of each product, for factors below 128. x86 cannot shift bytes by lane, so this
// stands in for `split`.
HWY_INLINE Split<ByteVector> multiply(ByteVector bits, ByteVector factor) {
  const auto bytes = [](HalfVector halves) HWY_ATTR { return hn::BitCast(Octets(), halves); };
  const ByteVector low = bytes(splat<HalfVector>(0xFF));
#if HWY_TARGET == HWY_AVX2
  const HalfVector even{_mm256_maddubs_epi16(bits.raw, hn::And(low, factor).raw)};
  const HalfVector odd{_mm256_maddubs_epi16(bits.raw, hn::AndNot(low, factor).raw)};
#else
  const HalfVector even = hn::Mul(hn::BitCast(Halves(), hn::And(low, bits)),
                                  hn::BitCast(Halves(), hn::And(low, factor)));
  const HalfVector odd = hn::Mul(hn::ShiftRight<8>(hn::BitCast(Halves(), bits)),
                                 hn::ShiftRight<8>(hn::BitCast(Halves(), factor)));
#endif
  const auto is_even = hn::MaskFromVec(low);
  return {hn::IfThenElse(is_even, bytes(hn::ShiftRight<8>(even)), bytes(odd)),
          hn::IfThenElse(is_even, bytes(even), bytes(hn::ShiftLeft<8>(odd)))};
}

// Splits the significand at a target's last place, given 2 to the power of the bits that it keeps.
// That factor is 0 for what lies below half the least value.
HWY_INLINE Split<ByteVector> split_significand(const Fields& x, ByteVector factor) {
  const Split<ByteVector> parts = multiply(x.significand, factor);
  const ByteVector vanishes = hn::SaturatedSub(splat<ByteVector>(1), factor);
  return {parts.kept, hn::Or(parts.discarded, hn::Min(x.nonzero, vanishes))};
}

// 1 where the rank rounds up.
HWY_INLINE ByteVector carry_of(const Step& step, const Fields& x, const Split<ByteVector>& parts) {
  const Rounding rounding = for_narrower_lanes(step.rounding, 24);
  const ByteVector parity = hn::And(parts.kept, splat<ByteVector>(rounding.parity_mask));
  return any_bit(hn::SaturatedSub(parts.discarded, hn::Sub(x.by_sign(rounding.threshold), parity)));
}

// The rank once overflow and infinity are dealt with.
HWY_INLINE ByteVector limit_rank(const Fields& x, ByteVector rank, BySign overflow,
                                 std::uint64_t infinity) {
  return hn::IfThenElse(x.is_special(), splat<ByteVector>(infinity),
                        hn::Min(rank, x.by_sign(overflow)));
}

HWY_INLINE void store_with_sign_and_nan(const FloatTarget& target, const Fields& x, ByteVector code,
                                        ByteVector nan_code, std::uint8_t* output) {
  using V = ByteVector;
  // The sum reaches the sign bit unless the code is a zero that has no sign.
  const V number = hn::OrAnd(code, hn::Add(code, splat<V>(target.sign_bit - target.unsigned_below)),
                             hn::IfThenElseZero(x.negative, splat<V>(target.sign_bit)));
  store_bytes(in_order(hn::IfThenElse(x.is_nan(), nan_code, number)), output);
}

HWY_INLINE ByteVector flags_of_rank(const FloatTarget& target, const Fields& x, ByteVector inexact,
                                    ByteVector rank, std::uint64_t largest) {
  return with_special_flags(target, x,
                            finite_flags(inexact, tininess(target, x, x.significand, 16, 0x80),
                                         hn::SaturatedSub(rank, splat<ByteVector>(largest))));
}

struct BatchToFixedFields {
  using V = ByteVector;

  HWY_INLINE ByteVector convert(const Batch& batch, std::uint8_t* output, bool with_flags) const {
    HWY_ALIGN static constexpr std::uint8_t kFactors[16] = {0, 1, 2, 4, 8, 16, 32, 64};
    const FloatTarget& target = step.to_float;
    const Fields x = read_fields(batch);
    const int least_normal = 128 - target.bias;
    const int normal_index = target.mantissa_bits + 2;
    const V index = hn::Min(hn::SaturatedSub(x.exponent, splat<V>(least_normal - normal_index)),
                            splat<V>(normal_index));
    Split<V> parts = split_significand(x, look_up_bytes(kFactors, index));

    // The limit still overflows, and keeps each product within its byte.
    const V binades = hn::Min(hn::SaturatedSub(x.exponent, splat<V>(least_normal)),
                              splat<V>(target.largest >> target.mantissa_bits));
    const HalfVector first_rank =
        hn::Mul(hn::BitCast(Halves(), binades), splat<HalfVector>(1 << target.mantissa_bits));
    parts.kept = hn::SaturatedAdd(parts.kept, hn::BitCast(Octets(), first_rank));
    const V rank = hn::SaturatedAdd(parts.kept, carry_of(step, x, parts));
    store_with_sign_and_nan(target, x, limit_rank(x, rank, target.overflow, target.infinity),
                            x.by_sign(target.nan), output);
    if (!with_flags) return no_flags();
    return flags_of_rank(target, x, parts.discarded, rank, target.largest);
  }

  const Step& step;
};

struct BatchToE8m0 {
  using V = ByteVector;

  HWY_INLINE ByteVector convert(const Batch& batch, std::uint8_t* output, bool with_flags) const {
    const FloatTarget& target = step.to_float;
    const Fields x = read_fields(batch);
    Fields magnitude = x;  // a constant sign lets the compiler drop the choices by sign
    magnitude.negative = hn::MaskFromVec(splat<V>(0));
    // The least value, 2^-127, is subnormal in f32. Doubling normalizes that binade.
    const V fraction = hn::Add(x.significand, x.significand);
    const V normalized = hn::SaturatedSub(fraction, splat<V>(0x80));
    const auto subnormal = is_zero(x.exponent);
    const Split<V> parts{x.exponent,
                         hn::IfThenElse(subnormal, hn::Add(normalized, normalized), fraction)};
    const V rank = hn::Add(parts.kept, carry_of(step, magnitude, parts));
    const V number = limit_rank(magnitude, rank, target.overflow, target.infinity);
    store_bytes(in_order(hn::IfThenElse(x.is_nan(), splat<V>(target.nan.positive), number)),
                output);
    if (!with_flags) return no_flags();
    const V tiny = hn::VecFromMask(Octets(), hn::AndNot(less(fraction, splat<V>(0)), subnormal));
    const V overflows = hn::SaturatedSub(rank, splat<V>(target.largest));
    const V flags =
        with_special_flags(target, x, finite_flags(hn::Or(parts.discarded, tiny), tiny, overflows));
    const auto not_positive = is_zero(hn::IfThenZeroElse(x.negative, x.nonzero));
    return hn::IfThenElse(hn::AndNot(x.is_nan(), not_positive), splat<V>(kInvalid), flags);
  }

  const Step& step;
};

// This counts hif8's 128 magnitudes without gaps, so that a rank fits in a byte.
template <bool kHybrid>
struct BatchToHif8 {
  using V = ByteVector;
  static constexpr std::uint64_t kLargest = 126;

  static HWY_INLINE V at_binade(const Hif8Bytes::ByBinade& table, V binade) {
    const V index = hn::And(binade, splat<V>(15));
    return hn::IfThenElse(less(splat<V>(15), binade), look_up_bytes(&table[16], index),
                          look_up_bytes(table.data(), index));
  }

  static HWY_INLINE V binades_from(int exponent, const Fields& x) {
    return hn::SaturatedSub(x.exponent, splat<V>(127 + exponent));
  }

  // The input's lower half gives the threshold, and the rest of the fraction that meets it.
  HWY_INLINE V hybrid_carry(const Fields& x, V factor) const {
    const Split<V> middle = multiply(x.byte1, factor);
    const V high = hn::Or(multiply(hn::Or(x.byte2, splat<V>(0x80)), factor).discarded, middle.kept);
    const V low = hn::Or(middle.discarded, multiply(x.byte0, factor).kept);
    const V high_threshold = hn::Or(hn::Or(hn::ShiftLeft<2>(x.byte1), hn::ShiftRight<6>(x.byte0)),
                                    splat<V>(step.rounding.hybrid_offset >> 24));
    const auto at_least = [](V a, V b) HWY_ATTR { return hn::Eq(hn::Max(a, b), a); };
    const auto reaches = hn::AndNot(
        hn::AndNot(at_least(low, hn::ShiftLeft<2>(x.byte0)), hn::Eq(high, high_threshold)),
        at_least(high, high_threshold));
    // Where the mantissa is widest, it is `round`.
    return hn::IfThenElse(hn::Eq(factor, splat<V>(2 << kHif8RankBits)), hn::ShiftRight<7>(high),
                          hn::IfThenElseZero(reaches, any_bit(factor)));
  }

  HWY_INLINE ByteVector convert(const Batch& batch, std::uint8_t* output, bool with_flags) const {
    const FloatTarget& target = step.to_float;
    const Fields x = read_fields(batch);
    const V binade = hn::Min(binades_from(Hif8Bytes::kFirstExponent, x), splat<V>(31));
    // The two binades below the least value get the factors 1 and 0. The limit binds nowhere else.
    const V factor = hn::Min(at_binade(kHif8Bytes.factor, binade), binades_from(-24, x));
    Split<V> parts = split_significand(x, factor);
    parts.kept = hn::Add(parts.kept,
                         hn::Add(at_binade(kHif8Bytes.rank_offset, binade), binades_from(-22, x)));
    const V carry = kHybrid ? hybrid_carry(x, factor) : carry_of(step, x, parts);
    const V rank = hn::Add(parts.kept, carry);

    const auto gapless = [&](std::uint64_t of) { return kLargest + (of > target.largest ? 1 : 0); };
    const V limited =
        limit_rank(x, rank, {gapless(target.overflow.positive), gapless(target.overflow.negative)},
                   gapless(target.infinity));
    const V code = hn::Xor(look_up_bytes(kHif8Bytes.code.data(), hn::ShiftRight<3>(limited)),
                           hn::And(limited, splat<V>(7)));
    store_with_sign_and_nan(target, x, code, splat<V>(target.nan.positive), output);
    if (!with_flags) return no_flags();
    // `hybrid` can move a value that was exact.
    return flags_of_rank(target, x, hn::Or(parts.discarded, carry), rank, kLargest);
  }

  const Step& step;
};

#endif  // CASTCHECK_HAS_BATCHES

}  // namespace castcheck::impl::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
