// Cheaper code for the most used cells, where no flags are wanted. It lets the hardware round, so
// it is only for x86 and NEON, where DefaultFloatEnvironment fixes the rounding mode.
#if defined(CASTCHECK_IMPL_SHORTCUTS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef CASTCHECK_IMPL_SHORTCUTS_INL_H
#undef CASTCHECK_IMPL_SHORTCUTS_INL_H
#else
#define CASTCHECK_IMPL_SHORTCUTS_INL_H
#endif

#include "impl/to_float-inl.h"

HWY_BEFORE_NAMESPACE();
namespace castcheck::impl::HWY_NAMESPACE {

#define CASTCHECK_HAS_SHORTCUTS (HWY_TARGET & (HWY_SSE4 | HWY_AVX2 | HWY_AVX3 | HWY_NEON))
#if CASTCHECK_HAS_SHORTCUTS

// Flipping the sign bit adds its value to the integer. That sum is exact as the mantissa of 2^52.
struct IntegerToF64 {
  template <class V>
  static HWY_INLINE Converted<V> convert(const Step& step, V code) {
    const hn::DFromV<V> d;
    const hn::RebindToFloat<decltype(d)> floats;
    const V offset =
        splat<V>((kLaneBias<V> + kLaneMantissaBits<V>)*kLaneUnit<V> | step.source.sign_bit);
    const V sum = hn::Xor(hn::And(code, splat<V>(step.source.value_mask)), offset);
    return {hn::BitCast(d, hn::Sub(hn::BitCast(floats, sum), hn::BitCast(floats, offset))),
            splat<V>(0)};
  }
};

// The result of a conversion between IEEE formats in which overflow and infinity end alike.
// `signs` has the sign at the top of each lane.
template <class V>
HWY_INLINE V finish_ieee(const FloatTarget& target, V magnitude, V signs, Mask<V> nan) {
  const V number =
      hn::OrAnd(least(magnitude, splat<V>(target.infinity)), signs, splat<V>(target.sign_bit));
  const V nan_code = hn::OrAnd(splat<V>(target.nan.positive), signs,
                               splat<V>(target.nan.negative & target.sign_bit));
  return hn::IfThenElse(nan, nan_code, number);
}

HWY_FLATTEN inline void run_f32_to_f64(const Step& step, const std::uint8_t* input,
                                       std::uint8_t* output, Flags* /*flags*/, std::size_t count) {
  const hn::ScalableTag<double> doubles;
  const hn::RebindToUnsigned<decltype(doubles)> d;
  using V = hn::Vec<decltype(d)>;
  const FloatTarget target = step.to_float;
  for (std::size_t i = 0; i < count; i += hn::Lanes(d)) {
    const auto floats = load_bytes(hn::Rebind<float, decltype(d)>(), input + 4 * i);
    const V code = hn::BitCast(d, hn::PromoteTo(doubles, floats));
    const V magnitude = hn::AndNot(splat<V>(target.sign_bit), code);
    store_bytes(
        finish_ieee(target, magnitude, code, less(splat<V>(0x7FF * kLaneUnit<V>), magnitude)),
        output + 8 * i);
  }
}

// In the lanes of `load_halves`.
HWY_INLINE Mask<hn::Vec<Halves>> nans_at(const std::uint8_t* input) {
  using V = hn::Vec<Halves>;
#if HWY_TARGET == HWY_AVX2
  const auto nans = [](const std::uint8_t* bytes) HWY_ATTR {
    return hn::BitCast(Words(), hn::VecFromMask(Floats(), hn::IsNaN(load_bytes(Floats(), bytes))));
  };
  return hn::MaskFromVec(V{_mm256_packs_epi32(nans(input).raw, nans(input + sizeof(V)).raw)});
#else
  return less(splat<V>(0x7F80), fold(load_halves(input)).magnitude);
#endif
}

struct F32ToBf16 {
  static HWY_INLINE hn::Vec<Halves> convert(const Step& step, const std::uint8_t* input) {
    using V = hn::Vec<Halves>;
    const auto [upper, lower] = load_halves(input);
    const V kept = hn::And(upper, splat<V>(0x7FFF));
    const V rank = round_off(for_narrower_lanes(step.rounding, 16), Split<V>{kept, lower},
                             less(upper, splat<V>(0)));
    return in_order(finish_ieee(step.to_float, rank, upper, nans_at(input)));
  }
};

// By `rint` and without saturation, a carry out of the lower half is all that a number needs.
struct F32ToPlainBf16 {
  static HWY_INLINE hn::Vec<Halves> convert(const Step& /*step*/, const std::uint8_t* input) {
    using V = hn::Vec<Halves>;
    const auto [upper, lower] = load_halves(input);
    // Taking 1 from the discarded half of an even rank sends its tie down.
    const V carry = hn::ShiftRight<15>(hn::SaturatedSub(lower, hn::AndNot(upper, splat<V>(1))));
    const V nan = hn::OrAnd(splat<V>(0x7FC0), upper, splat<V>(0x8000));
    return in_order(hn::IfThenElse(nans_at(input), nan, hn::Add(upper, carry)));
  }
};

struct Bf16ToF32 {
  static HWY_INLINE hn::Vec<Words> load(const std::uint8_t* input) {
    return hn::ShiftLeft<16>(load_elements(Words(), input, 2));
  }
};

// These need F16C.
#if HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_AVX3
template <Round kMode>
struct F32ToF16 {
  using V = hn::Vec<Halves>;

  // Highway's DemoteTo has one mode.
  template <int kDirection>
  static HWY_INLINE hn::Vec<hn::Half<Halves>> demote_vector(const std::uint8_t* input) {
    using W = hn::Vec<Words>;
    W code = load_bytes(Words(), input);
    if constexpr (kMode == Round::round) {
      // The lowest bit moves a tie away from zero, and nothing else across a midpoint.
      const auto finite = less(hn::And(code, splat<W>(0x7FFFFFFF)), splat<W>(0x7F800000));
      code = hn::IfThenElse(finite, hn::Or(code, splat<W>(1)), code);
    }
    const auto floats = hn::BitCast(hn::RebindToFloat<Words>(), code);
#if HWY_TARGET == HWY_AVX3
    return {_mm512_cvtps_ph(floats.raw, kDirection)};
#else
    return {_mm256_cvtps_ph(floats.raw, kDirection)};
#endif
  }

  template <int kDirection>
  static HWY_INLINE V demote(const std::uint8_t* input) {
    return hn::Combine(Halves(), demote_vector<kDirection>(input + sizeof(V)),
                       demote_vector<kDirection>(input));
  }

  static HWY_INLINE V rounded(const std::uint8_t* input) {
    if constexpr (kMode == Round::floor) return demote<_MM_FROUND_TO_NEG_INF>(input);
    if constexpr (kMode == Round::ceil) return demote<_MM_FROUND_TO_POS_INF>(input);
    if constexpr (kMode == Round::trunc) return demote<_MM_FROUND_TO_ZERO>(input);
    if constexpr (kMode == Round::odd) {
      const V down = demote<_MM_FROUND_TO_NEG_INF>(input);
      return hn::IfThenElse(hn::TestBit(down, splat<V>(1)), down,
                            demote<_MM_FROUND_TO_POS_INF>(input));
    }
    return demote<_MM_FROUND_TO_NEAREST_INT>(input);
  }

  static HWY_INLINE V convert(const Step& step, const std::uint8_t* input) {
    const V code = rounded(input);
    const V magnitude = hn::And(code, splat<V>(0x7FFF));
    return finish_ieee(step.to_float, magnitude, code, less(splat<V>(0x7C00), magnitude));
  }
};

// Without saturation only a NaN's payload has to go, and the hardware has made it quiet.
struct F32ToPlainF16 {
  using V = hn::Vec<Halves>;

  static HWY_INLINE V convert(const Step& /*step*/, const std::uint8_t* input) {
    return hn::Min(least(F32ToF16<Round::rint>::rounded(input), splat<V>(0x7E00)),
                   splat<V>(0xFE00));
  }
};

struct F16ToF32 {
  static HWY_INLINE hn::Vec<Words> load(const std::uint8_t* input) {
    const auto halves = load_bytes(hn::Rebind<hwy::float16_t, Words>(), input);
    return hn::BitCast(Words(), hn::PromoteTo(hn::RebindToFloat<Words>(), halves));
  }
};
#endif

template <class Rule>
HWY_FLATTEN void run_to_16_bits(const Step& shared_step, const std::uint8_t* input,
                                std::uint8_t* output, Flags* /*flags*/, std::size_t count) {
  const Step step = shared_step;
#pragma GCC unroll 4
  for (std::size_t i = 0; i < count; i += hn::Lanes(Halves())) {
    store_bytes(Rule::convert(step, input + 4 * i), output + 2 * i);
  }
}

template <class Rule>
HWY_FLATTEN void run_from_16_bits(const Step& step, const std::uint8_t* input, std::uint8_t* output,
                                  Flags* /*flags*/, std::size_t count) {
  using V = hn::Vec<Words>;
  FloatTarget target = step.to_float;
  // With no flags, a NaN that is to keep its payload only has to stay a NaN.
  target.nan.positive |= step.widening.payload_mask;
  for (std::size_t i = 0; i < count; i += hn::Lanes(Words())) {
    const V code = Rule::load(input + 2 * i);
    const V magnitude = hn::And(code, splat<V>(0x7FFFFFFF));
    store_bytes(finish_ieee(target, magnitude, code, less(splat<V>(0x7F800000), magnitude)),
                output + 4 * i);
  }
}

// bf16 holds every value of these sources, so the work is done in 16-bit lanes.
HWY_FLATTEN inline void run_byte_to_f32(const Step& shared_step, const std::uint8_t* input,
                                        std::uint8_t* output, Flags* /*flags*/, std::size_t count) {
  using V = hn::Vec<Halves>;
  const Halves d;
  const hn::Half<Halves> half;
  const Step step = shared_step;
  const Source& source = step.source;
  const Widening& widening = step.widening;
  HWY_ALIGN static constexpr std::uint16_t kZeroToSeven[] = {0,      0x3F80, 0x4000, 0x4040,
                                                             0x4080, 0x40A0, 0x40C0, 0x40E0};
  const V subnormals = hn::SaturatedSub(hn::LoadDup128(d, kZeroToSeven),
                                        splat<V>((source.bias + source.mantissa_bits - 1) << 7));
  const V nan_magnitude = splat<V>((step.to_float.nan.positive | widening.payload_mask) >> 16);
  const V nan_sign = splat<V>(step.to_float.nan.negative >> 16 & 0x8000);
  for (std::size_t i = 0; i < count; i += hn::Lanes(d)) {
    const V code = hn::PromoteTo(d, load_bytes(hn::Rebind<std::uint8_t, Halves>(), input + i));
    const V magnitude = hn::And(code, splat<V>(source.value_mask));
    const V signs = hn::Mul(code, splat<V>(1 << (16 - source.bits)));
    const V normal = hn::Add(hn::Mul(magnitude, splat<V>(1 << (7 - source.mantissa_bits))),
                             splat<V>((127 - source.bias) << 7));
    const V byte_indices = hn::Add(hn::Mul(magnitude, splat<V>(0x0202)), splat<V>(0x0100));
    const V finite = hn::IfThenElse(less(magnitude, splat<V>(1 << source.mantissa_bits)),
                                    hn::TableLookupBytes(subnormals, byte_indices), normal);
    const V number =
        hn::IfThenElse(hn::Eq(magnitude, splat<V>(source.infinity)), splat<V>(0x7F80), finite);
    const V result =
        hn::IfThenElse(widens_to_nan(widening, code), hn::OrAnd(nan_magnitude, signs, nan_sign),
                       hn::OrAnd(number, signs, splat<V>(0x8000)));
    store_bytes(hn::ShiftLeft<16>(hn::PromoteTo(Words(), hn::LowerHalf(half, result))),
                output + 4 * i);
    store_bytes(hn::ShiftLeft<16>(hn::PromoteTo(Words(), hn::UpperHalf(half, result))),
                output + 4 * i + sizeof(V));
  }
}

#endif  // CASTCHECK_HAS_SHORTCUTS

}  // namespace castcheck::impl::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
