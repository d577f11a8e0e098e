// f32 to a float of up to 8 bits in 16-bit lanes, where no flags are wanted. Rounding the input to
// odd at 16 bits changes no such result, `hybrid` aside. Only AVX-512 shifts these lanes cheaply.
#if defined(CASTCHECK_IMPL_FOLDED_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef CASTCHECK_IMPL_FOLDED_INL_H
#undef CASTCHECK_IMPL_FOLDED_INL_H
#else
#define CASTCHECK_IMPL_FOLDED_INL_H
#endif

#include "impl/look_up-inl.h"
#include "impl/rounding-inl.h"
#include "impl/value_tables.h"

HWY_BEFORE_NAMESPACE();
namespace castcheck::impl::HWY_NAMESPACE {

#if HWY_TARGET == HWY_AVX3

// Replaces infinity, and whatever overflows, by the value that it is to become. Rounding leaves
// that as it is. `value_of` gives the bf16 code at a rank of the target.
template <class V, class Function>
HWY_INLINE V clamp_magnitude(const Step& step, const Input<V>& input, Function value_of) {
  const FloatTarget& target = step.to_float;
  const BySign overflow{value_of(target.overflow.positive), value_of(target.overflow.negative)};
  return hn::IfThenElse(less(input.magnitude, splat<V>(step.source.infinity)),
                        least(input.magnitude, by_sign<V>(input.negative, overflow)),
                        splat<V>(value_of(target.infinity)));
}

// Rounds a rank in the upper byte by the carry out of the discarded bits in the lower one.
template <class V>
HWY_INLINE V round_upper_byte(const Rounding& rounding, V bytes, Mask<V> negative) {
  const auto addend = [](std::uint64_t threshold) { return ~threshold & 0xFF; };
  const BySign threshold = for_narrower_lanes(rounding, 8).threshold;
  const std::uint64_t more_if_odd =
      addend(threshold.positive - rounding.parity_mask) - addend(threshold.positive);
  const V sum = hn::Add(
      bytes, by_sign<V>(negative, {addend(threshold.positive), addend(threshold.negative)}));
  return hn::ShiftRight<8>(hn::IfThenElse(hn::TestBit(bytes, splat<V>(0x100)),
                                          hn::Add(sum, splat<V>(more_if_odd)), sum));
}

struct FoldedToFixedFields {
  template <class V>
  static HWY_INLINE V convert(const Step& step, const Split<V>& halves) {
    const Input<V> input = fold(halves);
    const FloatTarget& target = step.to_float;
    const std::uint64_t rebias = (kLaneBias<V> - target.bias) * kLaneUnit<V>;
    const V clamped = clamp_magnitude(step, input, [&](std::uint64_t rank) {
      return rebias + (rank << (kLaneMantissaBits<V> - target.mantissa_bits));
    });

    // A subnormal result is made in the least normal binade, and then shifted down.
    const V raised =
        greatest(clamped, hn::OrAnd(splat<V>(rebias + kLaneUnit<V>), clamped, splat<V>(0x7F)));
    const V bytes =
        hn::Shr(hn::Mul(hn::Sub(raised, splat<V>(rebias)), splat<V>(2 << target.mantissa_bits)),
                hn::ShiftRight<7>(hn::Sub(raised, clamped)));
    // Only what lies below half the least value loses bits in that shift.
    const V sticky = hn::Max(bytes, hn::Min(input.magnitude, splat<V>(1)));
    const V rank = round_upper_byte(step.rounding, sticky, input.negative);

    // The sum reaches the sign bit unless the rank is a zero that has no sign.
    const V with_sign =
        hn::OrAnd(rank, hn::Add(rank, splat<V>(target.sign_bit - target.unsigned_below)),
                  hn::IfThenElseZero(input.negative, splat<V>(target.sign_bit)));
    return hn::IfThenElse(is_nan(step.source, input), by_sign<V>(input.negative, target.nan),
                          with_sign);
  }
};

struct FoldedToE8m0 {
  template <class V>
  static HWY_INLINE V convert(const Step& step, const Split<V>& halves) {
    // The sign decides nothing here. A constant one lets the compiler drop the choices by sign.
    const Input<V> input{fold(halves).magnitude, hn::FirstN(Halves(), 0)};
    const V clamped =
        clamp_magnitude(step, input, [](std::uint64_t rank) { return rank * kLaneUnit<V>; });
    // Normalizes the binade of 2^-127, and takes everything below it to zero.
    const V fields = hn::SaturatedSub(clamped, hn::SaturatedSub(splat<V>(kLaneUnit<V>), clamped));
    return hn::IfThenElse(is_nan(step.source, input), splat<V>(step.to_float.nan.positive),
                          round_upper_byte(step.rounding, hn::Add(fields, fields), input.negative));
  }
};

// One permute holds every binade, so this counts hif8's 128 magnitudes without gaps.
struct FoldedToHif8 {
  static constexpr std::uint64_t kLargest = 0x4700;  // 32768, as bf16
  static constexpr std::uint64_t kBeyond = 0x4740;

  template <class V>
  struct Place {
    V rank;  // of the value at or below
    V dropped_bits;
  };

  template <class V>
  static HWY_INLINE Place<V> place(V magnitude) {
    const V exponent = greatest(hn::ShiftRight<7>(magnitude), splat<V>(Hif8Order::kLowest));
    const V dropped_bits = permute_table<64>(kHif8Order.dropped_bits.data(), exponent);
    return {hn::Add(hn::Shr(magnitude, dropped_bits),
                    permute_table<64>(kHif8Order.rank_offset.data(), exponent)),
            dropped_bits};
  }

  template <class V>
  static HWY_INLINE V encode(const Step& step, const Input<V>& input, V rank) {
    const V offset = permute_table<64>(kHif8Order.code_offset.data(), hn::ShiftRight<1>(rank));
    const V with_sign = hn::IfThenElse(hn::And(less(splat<V>(0), rank), input.negative),
                                       hn::Add(rank, splat<V>(0x80)), rank);
    return hn::IfThenElse(less(input.magnitude, splat<V>(step.source.infinity + 1)),
                          hn::Add(with_sign, offset), splat<V>(step.to_float.nan.positive));
  }

  template <class V>
  static HWY_INLINE V convert(const Step& step, const Split<V>& halves) {
    const Input<V> input = fold(halves);
    const V clamped = clamp_magnitude(step, input, [&](std::uint64_t rank) {
      return rank > step.to_float.largest ? kBeyond : kLargest;
    });
    const auto [rank, dropped_bits] = place(clamped);
    const Split<V> parts{rank, split(clamped, dropped_bits).discarded};
    return encode(step, input, round_off(step.rounding, parts, input.negative));
  }
};

// The lower half gives the threshold, and the rest of the fraction that is compared with it.
struct HalvesToHif8ByHybrid : FoldedToHif8 {
  template <class V>
  static HWY_INLINE V convert(const Step& step, const Split<V>& halves) {
    const V lower = halves.discarded;
    const V clamped = least(hn::And(halves.kept, splat<V>(0x7FFF)), splat<V>(kBeyond));
    const auto [rank, dropped_bits] = place(clamped);

    // In the binade below the least value, the hidden bit is part of the fraction.
    const V significand = hn::Or(clamped, splat<V>(0x80));
    const V count = least(dropped_bits, splat<V>(8));
    const V fraction = hn::Or(split(significand, count).discarded, hn::Shr(lower, count));
    const V threshold = hn::IfThenElse(
        hn::Eq(count, splat<V>(7 - kHif8RankBits)), splat<V>(0x8000),
        hn::Or(hn::ShiftLeft<2>(lower), splat<V>(step.rounding.hybrid_offset >> 16)));
    const auto up = hn::AndNot(hn::Lt(fraction, threshold), less(dropped_bits, splat<V>(16)));
    const bool clamps = step.to_float.infinity == step.to_float.largest;
    return encode(step, fold(halves), least(increment_if(up, rank), splat<V>(clamps ? 126 : 127)));
  }
};

template <class Rule>
HWY_FLATTEN void run_folded(const Step& shared_step, const std::uint8_t* input,
                            std::uint8_t* output, Flags* /*flags*/, std::size_t count) {
  using V = hn::Vec<Halves>;
  Step step = shared_step;
  step.source.infinity = 0x7F80;
  step.rounding = for_narrower_lanes(step.rounding, 16);
  for (std::size_t i = 0; i < count; i += hn::Lanes(Halves())) {
    prefetch_ahead(input, 4 * i, 4 * count);
    prefetch_ahead(input, 4 * i + sizeof(V), 4 * count);
    const V codes = Rule::convert(step, load_halves(input + 4 * i));
    // One instruction, where Highway's TruncateTo takes two.
    store_bytes(hn::Vec256<std::uint8_t>{_mm512_cvtepi16_epi8(codes.raw)}, output + i);
  }
}

// Null for any other step.
inline KernelFunction select_folded(const Step& step) {
  if (step.batched != Batched::to_byte_float) return nullptr;
  if (step.rounding.mode == Round::hybrid) return run_folded<HalvesToHif8ByHybrid>;
  switch (step.kernel) {
    case Kernel::to_e8m0: return run_folded<FoldedToE8m0>;
    case Kernel::to_hif8: return run_folded<FoldedToHif8>;
    default: return run_folded<FoldedToFixedFields>;
  }
}

#endif  // HWY_AVX3

}  // namespace castcheck::impl::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
