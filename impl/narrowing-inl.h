// Cheaper code for narrowing f32 or f64 to a float of any size, where no flags are wanted. Each
// rule gives the rank of a number, overflow and infinity included.
#if defined(CASTCHECK_IMPL_NARROWING_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef CASTCHECK_IMPL_NARROWING_INL_H
#undef CASTCHECK_IMPL_NARROWING_INL_H
#else
#define CASTCHECK_IMPL_NARROWING_INL_H
#endif

#include "impl/shortcuts-inl.h"

HWY_BEFORE_NAMESPACE();
namespace castcheck::impl::HWY_NAMESPACE {

#if CASTCHECK_HAS_SHORTCUTS

// Adding a power of two whose last place is the target's rounds to nearest even, subnormals too.
struct ByAddition {
  template <class V>
  static HWY_INLINE V rank(const Step& step, const Input<V>& input) {
    const hn::DFromV<V> d;
    const hn::RebindToFloat<decltype(d)> floats;
    const FloatTarget& target = step.to_float;
    const int dropped_bits = kLaneMantissaBits<V> - target.mantissa_bits;
    const std::uint64_t rebias = (kLaneBias<V> - target.bias) * kLaneUnit<V>;
    const V least_normal = splat<V>(rebias + kLaneUnit<V>);

    // Under `rint`, overflow and infinity give the same rank. Clamp to that rank's value.
    const V clamped = least(input.magnitude, splat<V>(rebias + (target.infinity << dropped_bits)));
    const V power = greatest(hn::And(clamped, splat<V>(step.source.infinity)), least_normal);
    const V addend = hn::Add(power, splat<V>(dropped_bits * kLaneUnit<V>));
    const V sum =
        hn::BitCast(d, hn::Add(hn::BitCast(floats, clamped), hn::BitCast(floats, addend)));
    return hn::Add(hn::Sub(sum, addend), shift_right(hn::Sub(power, least_normal), dropped_bits));
  }
};

// What to add to f32 fields so that the carry out of the dropped bits rounds them. To the nearest,
// the sign decides nothing.
template <bool kNearest, class V>
HWY_INLINE V add_rounding(const Rounding& rounding, V fields, int dropped_bits, Mask<V> negative) {
  const auto addend = [&](std::uint64_t threshold) -> std::uint64_t {
    return ~static_cast<std::uint32_t>(threshold) >> (32 - dropped_bits);
  };
  const BySign addends{addend(rounding.threshold.positive), addend(rounding.threshold.negative)};
  const V odd = hn::And(shift_right(fields, dropped_bits), splat<V>(rounding.parity_mask));
  if constexpr (kNearest) return hn::Add(hn::Add(fields, odd), splat<V>(addends.positive));
  // Under `odd`, an odd rank takes the whole addend back.
  return hn::Add(hn::Add(fields, hn::Sub(odd, shift_left(odd, dropped_bits))),
                 by_sign<V>(negative, addends));
}

template <bool kNearest, bool kHasGap>
struct ByCarry {
  template <class V>
  static HWY_INLINE V rank(const Step& step, const Input<V>& input) {
    const FloatTarget& target = step.to_float;
    const Carrying& carrying = step.carrying;
    const int dropped_bits = kLaneMantissaBits<V> - target.mantissa_bits;
    const auto choose = [&](BySign values) HWY_ATTR {
      return kNearest ? splat<V>(values.positive) : by_sign<V>(input.negative, values);
    };
    const auto value = [&](std::uint64_t of) { return carrying.rank_zero + (of << dropped_bits); };
    V fields = least(input.magnitude,
                     choose({value(target.overflow.positive), value(target.overflow.negative)}));
    if constexpr (!kNearest) {
      fields =
          hn::IfThenElse(is_infinity(step.source, input), splat<V>(value(target.infinity)), fields);
    }
    if constexpr (kHasGap) {
      fields = hn::IfThenZeroElse(
          less(input.magnitude, choose(carrying.zero_below)),
          hn::Sub(greatest(fields, splat<V>(carrying.least)), splat<V>(carrying.rank_zero)));
    }
    return shift_right(add_rounding<kNearest>(step.rounding, fields, dropped_bits, input.negative),
                       dropped_bits);
  }
};

// A subnormal is normalized to an exponent field below zero, and then rounded like the rest.
template <bool kNearest>
struct ByNormalizing {
  template <class V>
  static HWY_INLINE V rank(const Step& step, const Input<V>& input) {
    const hn::DFromV<V> d;
    const FloatTarget& target = step.to_float;
    const int dropped_bits = kLaneMantissaBits<V> - target.mantissa_bits;
    const V as_float =
        hn::BitCast(d, hn::ConvertTo(hn::RebindToFloat<decltype(d)>(), as_signed(input.magnitude)));
    // Every field is raised by 32, which keeps it above zero and within the lane.
    const V fields = hn::IfThenElse(less(input.magnitude, splat<V>(kLaneUnit<V>)),
                                    hn::Sub(as_float, splat<V>((149 - 32) * kLaneUnit<V>)),
                                    hn::Add(input.magnitude, splat<V>(32 * kLaneUnit<V>)));
    const V rebiased = hn::Add(
        shift_right(add_rounding<kNearest>(step.rounding, fields, dropped_bits, input.negative),
                    dropped_bits),
        splat<V>(static_cast<std::uint64_t>(target.bias - 127 - 32) << target.mantissa_bits));
    return hn::IfThenElse(is_infinity(step.source, input), splat<V>(target.infinity),
                          hn::IfThenZeroElse(is_zero(input.magnitude), rebiased));
  }
};

template <class Ranks>
struct Narrowed {
  template <class V>
  static HWY_INLINE Converted<V> convert(const Step& step, V code) {
    const Input<V> input = read_float(step.source, code);
    const V rank = Ranks::rank(step, input);
    return {add_sign_and_nan(step, input, {rank, rank}).code, splat<V>(0)};
  }
};

// Whether the result fills its element, and has the input's sign at the top whatever the input.
inline bool copies_sign(const Step& step) {
  const FloatTarget& target = step.to_float;
  return !step.wide && target.unsigned_below == 0 &&
         target.nan.negative == (target.nan.positive | target.sign_bit) &&
         target.sign_bit << target.padding_bits == std::uint64_t{1} << (8 * step.target_size - 1);
}

template <class Ranks, class V>
HWY_INLINE V rank_or_nan(const Step& step, V code) {
  const Input<V> input{hn::And(code, splat<V>(0x7FFFFFFF)), less(code, splat<V>(0))};
  return hn::IfThenElse(is_nan(step.source, input), splat<V>(step.to_float.nan.positive),
                        Ranks::rank(step, input));
}

// For a step that copies the sign, into 16 bits without padding.
template <class Ranks>
struct NarrowedTo16Bits {
  using V = hn::Vec<Halves>;

  static HWY_INLINE V convert(const Step& step, const std::uint8_t* input) {
    const auto first = load_bytes(Words(), input);
    const auto second = load_bytes(Words(), input + sizeof(V));
    const auto first_ranks = rank_or_nan<Ranks>(step, first);
    const auto second_ranks = rank_or_nan<Ranks>(step, second);
#if HWY_TARGET == HWY_AVX2
    // Saturating packs keep the signs, and share the permute that puts them in order.
    const V packed = hn::OrAnd(V{_mm256_packs_epi32(first_ranks.raw, second_ranks.raw)},
                               V{_mm256_packs_epi32(first.raw, second.raw)}, splat<V>(0x8000));
    return in_order(packed);
#else
    const Halves d;
    return hn::OrAnd(hn::ConcatEven(d, hn::BitCast(d, second_ranks), hn::BitCast(d, first_ranks)),
                     load_halves(input).kept, splat<V>(0x8000));
#endif
  }
};

// The same into 32 bits, with any padding.
template <class Ranks>
HWY_FLATTEN void run_narrowed_to_32_bits(const Step& shared_step, const std::uint8_t* input,
                                         std::uint8_t* output, Flags* /*flags*/,
                                         std::size_t count) {
  using V = hn::Vec<Words>;
  const Step step = shared_step;
  for (std::size_t i = 0; i < count; i += hn::Lanes(Words())) {
    const V code = load_bytes(Words(), input + 4 * i);
    const V magnitude = shift_left(rank_or_nan<Ranks>(step, code), step.to_float.padding_bits);
    store_bytes(hn::OrAnd(magnitude, code, splat<V>(0x80000000)), output + 4 * i);
  }
}

#endif  // CASTCHECK_HAS_SHORTCUTS

}  // namespace castcheck::impl::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
