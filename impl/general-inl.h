// The kernels for any format, profile and mode. They take every input to one form, an exponent and
// a significand, and round from there. Their branches go the same way for every vector.
#if defined(CASTCHECK_IMPL_GENERAL_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef CASTCHECK_IMPL_GENERAL_INL_H
#undef CASTCHECK_IMPL_GENERAL_INL_H
#else
#define CASTCHECK_IMPL_GENERAL_INL_H
#endif

#include "impl/to_hif8-inl.h"
#include "impl/to_integer-inl.h"

HWY_BEFORE_NAMESPACE();
namespace castcheck::impl::HWY_NAMESPACE {

// Never default-constructed: g++ would compile that constructor without NEON's target options.
template <class V>
struct Number {
  V code;  // without padding
  Input<V> input;
  V exponent;     // signed
  V significand;  // its leading 1 is at the top of the lane; 0 for a zero
  Mask<V> zero;
  Mask<V> infinite;
  Mask<V> nan;
};

template <class V>
HWY_INLINE Number<V> unpack(const Step& step, V padded) {
  const Source& source = step.source;
  const Unpacking& unpacking = step.unpacking;
  const Widening& nans = step.widening;
  const V code = shift_right(padded, unpacking.padding_bits);
  Input<V> input = read_integer(source, code);
  if (!unpacking.is_integer) input.magnitude = hn::And(code, splat<V>(source.value_mask));
  const Mask<V> zero = hn::Lt(input.magnitude, splat<V>(unpacking.zero_below));
  input.magnitude = hn::IfThenZeroElse(zero, input.magnitude);
  const Mask<V> nan =
      hn::Gt(hn::Xor(hn::And(code, splat<V>(nans.nan_mask)), splat<V>(nans.nan_flip)),
             splat<V>(nans.nan_above));
  Mask<V> infinite = hn::FirstN(hn::DFromV<V>(), 0);

  V integer = input.magnitude;
  V scale = splat<V>(0);
  if (!unpacking.is_integer) {
    infinite = is_infinity(source, input);
    const V field =
        greatest(shift_right(integer, source.mantissa_bits), splat<V>(unpacking.least_binade));
    integer = hn::IfThenZeroElse(zero, rebase(source, integer, field));
    scale = hn::Sub(field, splat<V>(source.bias + source.mantissa_bits));
  }
  const V top = IntegerToFloat::highest_bit(integer);
  const V exponent = hn::IfThenZeroElse(zero, hn::Add(top, scale));
  const V significand = hn::Shl(integer, hn::Sub(splat<V>(kLaneBits<V> - 1), top));
  return {code, input, exponent, significand, zero, infinite, nan};
}

// Splits for any count from 0 up. The last discarded bit stands for all that do not fit.
template <class V>
HWY_INLINE Split<V> split_sticky(V bits, V count) {
  const V top = splat<V>(kLaneBits<V> - 1);
  const Split<V> near = split_or_keep(bits, least(count, top));
  const V excess = hn::Sub(count, splat<V>(kLaneBits<V>));
  const Split<V> far = split_or_keep(bits, least(greatest(excess, splat<V>(0)), top));
  const auto is_near = less(excess, splat<V>(0));
  const V sticky = hn::IfThenZeroElse(is_zero(far.discarded), splat<V>(1));
  return {hn::IfThenElseZero(is_near, near.kept),
          hn::IfThenElse(is_near, near.discarded, hn::Or(far.kept, sticky))};
}

template <class V>
HWY_INLINE V round_by_mode(const Step& step, const Split<V>& parts, Mask<V> negative, V random) {
  const Chance& chance = step.chance;
  if (chance.bits == 0) return round_off(step.rounding, parts, negative);
  const Split<V> scaled = split(parts.discarded, splat<V>(kLaneBits<V> - chance.bits));
  const V addend = hn::And(random, splat<V>((std::uint64_t{1} << chance.bits) - 1));
  const V sum = hn::Add(round_off(chance.fraction_rounding, scaled, negative), addend);
  return hn::Add(parts.kept, shift_right(sum, chance.bits));
}

struct GeneralToFloat {
  // The significand over that of rank 1, with `bits` bits and a sticky one. Its units are at the
  // top of the lane.
  template <class V>
  static HWY_INLINE V divide_by_least(V significand, int mantissa_bits, int bits) {
    constexpr std::uint64_t kOne = std::uint64_t{1} << (kLaneBits<V> - 1);
    const V divisor = splat<V>(kOne + (kOne >> mantissa_bits));
    V rest = significand;
    V quotient = splat<V>(0);
    auto carry = hn::FirstN(hn::DFromV<V>(), 0);
    for (int i = 0; i < bits; ++i) {
      const auto short_of = hn::AndNot(carry, hn::Lt(rest, divisor));
      quotient = hn::Or(quotient, hn::IfThenZeroElse(short_of, splat<V>(kOne >> i)));
      rest = hn::Sub(rest, hn::IfThenZeroElse(short_of, divisor));
      carry = less(rest, splat<V>(0));
      rest = hn::Add(rest, rest);
    }
    return hn::Or(quotient, hn::IfThenZeroElse(hn::AndNot(carry, is_zero(rest)), splat<V>(1)));
  }

  // With low=zero, the step from zero to rank 1 is no power of two.
  template <class V>
  static HWY_INLINE Split<V> split_in_gap(const Step& step, const Number<V>& x) {
    const V quotient =
        divide_by_least(x.significand, step.to_float.mantissa_bits, step.chance.bits + 2);
    const V count = hn::Sub(splat<V>(kLaneBits<V> - 1 + step.packing.least_exponent), x.exponent);
    return {splat<V>(0), split_sticky(quotient, greatest(count, splat<V>(0))).discarded};
  }

  // The rank, however far beyond the largest, and the inexact flag.
  template <class V>
  static HWY_INLINE Converted<V> round(const Step& step, const Number<V>& x, V random) {
    const Packing& packing = step.packing;
    if (packing.integral) return ToIntegral::round(step, x.input);
    const int mantissa_bits = packing.tapered ? kHif8RankBits : step.to_float.mantissa_bits;
    const V lost = packing.tapered ? ToHif8::taper(ToHif8::distance(x.exponent, 0)) : splat<V>(0);
    const V above = hn::Sub(least(x.exponent, splat<V>(packing.overflowing_exponent)),
                            splat<V>(packing.least_exponent));
    const V binades = greatest(above, splat<V>(0));
    const V count =
        hn::Add(hn::Sub(binades, above), hn::Add(lost, splat<V>(kLaneBits<V> - 1 - mantissa_bits)));
    Split<V> parts = split_sticky(x.significand, count);
    // Less the hidden bit, which the kept part has.
    const V first_rank =
        hn::Add(shift_left(binades, mantissa_bits),
                splat<V>(packing.rank_of_least_binade - (std::uint64_t{1} << mantissa_bits)));
    parts.kept = hn::Add(parts.kept, hn::Shr(first_rank, lost));
    if (packing.gap_above_zero) {
      const auto in_gap = hn::Or(less(above, splat<V>(0)), is_zero(parts.kept));
      parts = {hn::IfThenZeroElse(in_gap, parts.kept),
               hn::IfThenElse(in_gap, split_in_gap(step, x).discarded, parts.discarded)};
    }
    return {hn::Shl(round_by_mode(step, parts, x.input.negative, random), lost),
            inexact_flag(parts)};
  }

  template <class V>
  static HWY_INLINE Mask<V> is_tiny(const Packing& packing, const Number<V>& x) {
    const auto past_last =
        hn::Gt(x.significand, by_sign<V>(x.input.negative, packing.last_tiny_significand));
    return less(increment_if(past_last, x.exponent), splat<V>(packing.last_tiny_exponent + 1));
  }

  template <class V>
  static HWY_INLINE void replace(Converted<V>& result, Mask<V> where, V code, V flags) {
    result = {hn::IfThenElse(where, code, result.code), hn::IfThenElse(where, flags, result.flags)};
  }

  template <class V>
  static HWY_INLINE V nan_code(const Step& step, const Number<V>& x) {
    const V canonical = by_sign<V>(x.input.negative, step.to_float.nan);
    if (!step.packing.keeps_payload) return canonical;
    const V payload = shift_left(x.code, kLaneBits<V> - step.source.mantissa_bits);
    return hn::Or(canonical, shift_right(payload, kLaneBits<V> - step.to_float.mantissa_bits));
  }

  template <class V>
  static HWY_INLINE Converted<V> convert(const Step& step, V code, V random) {
    const FloatTarget& target = step.to_float;
    const Packing& packing = step.packing;
    const Number<V> x = unpack(step, code);
    const auto negative = x.input.negative;
    Converted<V> result = round(step, x, random);
    replace(result, hn::Gt(result.code, splat<V>(target.largest)),
            by_sign<V>(negative, target.overflow), splat<V>(kOverflow | kInexact));
    if (!packing.integral) {
      const auto tiny = is_tiny(packing, x);
      if (packing.replaced_flags == 0) {
        replace(result, tiny, result.code,
                hn::Or(result.flags, hn::Add(result.flags, result.flags)));
      } else {
        replace(result, tiny, splat<V>(packing.replaced_rank), splat<V>(packing.replaced_flags));
      }
    }
    replace(result, x.infinite, splat<V>(target.infinity), splat<V>(target.infinity_flags));
    if (target.sign_bit == 0) replace(result, negative, result.code, splat<V>(kInvalid));
    replace(result, x.zero, splat<V>(packing.replaced_rank), splat<V>(packing.zero_flags));

    if (packing.tapered) result.code = ToHif8::encode(result.code);
    const auto unsigned_zero = hn::Lt(result.code, splat<V>(target.unsigned_below));
    result.code = hn::Or(result.code, hn::IfThenElseZero(hn::AndNot(unsigned_zero, negative),
                                                         splat<V>(target.sign_bit)));
    replace(result, x.nan, nan_code(step, x), nan_flags(target, x.code));
    return {shift_left(result.code, target.padding_bits), result.flags};
  }
};

struct GeneralToInteger {
  template <class V>
  static HWY_INLINE Converted<V> convert(const Step& step, V code, V random) {
    const IntegerTarget& target = step.to_integer;
    const OutOfRange& out = step.out_of_range;
    const Number<V> x = unpack(step, code);
    const auto negative = x.input.negative;
    const V top = splat<V>(kLaneBits<V> - 1);
    const V right = greatest(hn::Sub(top, x.exponent), splat<V>(0));
    const V left = greatest(hn::Sub(x.exponent, top), splat<V>(0));
    const Split<V> parts = split_sticky(x.significand, right);
    const V rounded = round_by_mode(step, parts, negative, random);
    const V low_bits = hn::IfThenZeroElse(less(top, left), hn::Shl(rounded, hn::And(left, top)));

    const auto huge = hn::Or(x.infinite, less(top, x.exponent));
    const auto exceeds = [&](BySign limit) HWY_ATTR {
      return hn::Or(huge, hn::Gt(low_bits, by_sign<V>(negative, limit)));
    };
    const V number =
        hn::IfThenElse(out.wraps ? x.infinite : exceeds(out.kept_up_to),
                       hn::And(by_sign<V>(negative, out.code), splat<V>(target.code_mask)),
                       encode_integer(target, low_bits, negative));
    return {hn::IfThenElse(x.nan, splat<V>(out.nan), number),
            hn::IfThenElse(hn::Or(x.nan, exceeds(target.limit)), splat<V>(kInvalid),
                           inexact_flag(parts))};
  }
};

struct GeneralToBool {
  template <class V>
  static HWY_INLINE Converted<V> convert(const Step& step, V code, V /*random*/) {
    const Number<V> x = unpack(step, code);
    return {hn::IfThenZeroElse(hn::AndNot(x.nan, x.zero), splat<V>(1)), splat<V>(0)};
  }
};

template <class Rule, class Lane>
HWY_FLATTEN void run_general(const Step& shared_step, const std::uint8_t* input,
                             std::uint8_t* output, Flags* flags, std::size_t count) {
  const Step step = shared_step;
  const hn::ScalableTag<Lane> d;
  const auto* words = reinterpret_cast<const std::uint8_t*>(step.chance.random);
  for (std::size_t i = 0; i < count; i += hn::Lanes(d)) {
    const auto random = step.chance.bits == 0 ? hn::Zero(d) : load_elements(d, words + 4 * i, 4);
    const auto result = Rule::convert(
        step, load_elements(d, input + i * step.source.size, step.source.size), random);
    store_elements(result.code, output + i * step.target_size, step.target_size);
    if (flags != nullptr) store_as<Flags>(result.flags, flags + i);
  }
}

}  // namespace castcheck::impl::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
