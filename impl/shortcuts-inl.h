// Cheaper code for the most used cells, where no flags are wanted. It lets the hardware round, so
// it is only for x86 and NEON, where DefaultFloatEnvironment fixes the rounding mode.
#if defined(CASTCHECK_IMPL_SHORTCUTS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef CASTCHECK_IMPL_SHORTCUTS_INL_H
#undef CASTCHECK_IMPL_SHORTCUTS_INL_H
#else
#define CASTCHECK_IMPL_SHORTCUTS_INL_H
#endif

#include "impl/to_float-inl.h"
#include "impl/to_integer-inl.h"

HWY_BEFORE_NAMESPACE();
namespace castcheck::impl::HWY_NAMESPACE {

#define CASTCHECK_HAS_SHORTCUTS (HWY_TARGET & (HWY_SSE4 | HWY_AVX2 | HWY_AVX3 | HWY_NEON))
#if CASTCHECK_HAS_SHORTCUTS

struct F32ToByte {
  template <class V>
  static HWY_INLINE Converted<V> convert(const Step& step, V code) {
    const hn::DFromV<V> d;
    const IntegerTarget& target = step.to_integer;
    const Input<V> input = read_float(step.source, code);
    // NearestInt saturates to 32 bits.
    const V rounded =
        hn::BitCast(d, hn::NearestInt(hn::BitCast(hn::RebindToFloat<decltype(d)>(), code)));
    V result =
        least(greatest(rounded, splat<V>(-target.limit.negative)), splat<V>(target.limit.positive));
    if (!target.saturate) {
      // From 2^31 up, the low 8 bits of an f32 value are zero.
      const V wrapped = hn::IfThenElseZero(less(input.magnitude, splat<V>(0x4F000000)), rounded);
      result = hn::IfThenElse(is_infinity(step.source, input), result, wrapped);
    }
    return {
        hn::IfThenZeroElse(is_nan(step.source, input), hn::And(result, splat<V>(target.code_mask))),
        splat<V>(0)};
  }
};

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

struct F32ToBf16 {
  static HWY_INLINE hn::Vec<Halves> convert(const Step& step, const std::uint8_t* input) {
    using V = hn::Vec<Halves>;
    const auto [upper, lower] = load_halves(input);
    const Input<V> folded = fold<V>({upper, lower});
    const V kept = hn::And(upper, splat<V>(0x7FFF));
    const V rank =
        round_off(for_narrower_lanes(step.rounding, 16), Split<V>{kept, lower}, folded.negative);
    return finish_ieee(step.to_float, rank, upper, less(splat<V>(0x7F80), folded.magnitude));
  }
};

// By `rint` and without saturation, a carry out of the lower half is all that a number needs.
struct F32ToPlainBf16 {
  static HWY_INLINE hn::Vec<Halves> convert(const Step& /*step*/, const std::uint8_t* input) {
    using V = hn::Vec<Halves>;
    const auto [upper, lower] = load_halves(input);
    const V one = splat<V>(1);
    // The average of 7FFE and the discarded half, with the parity to break a tie, carries into
    // bit 15.
    const V carry =
        hn::ShiftRight<15>(hn::AverageRound(lower, hn::OrAnd(splat<V>(0x7FFE), upper, one)));
    const V magnitude = fold<V>({upper, lower}).magnitude;
    return hn::IfThenElse(less(magnitude, splat<V>(0x7F81)), hn::Add(upper, carry),
                          hn::OrAnd(splat<V>(0x7FC0), upper, splat<V>(0x8000)));
  }
};

struct Bf16ToF32 {
  static HWY_INLINE hn::Vec<Words> load(const std::uint8_t* input) {
    return hn::ShiftLeft<16>(load_elements(Words(), input, 2));
  }
};

// These need F16C, and x86's per-lane shifts.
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
    // Without saturation only a NaN's payload has to go, and the hardware has made it quiet.
    if (step.shortcut == Shortcut::f32_to_plain_f16)
      return hn::Min(least(code, splat<V>(0x7E00)), splat<V>(0xFE00));
    const V magnitude = hn::And(code, splat<V>(0x7FFF));
    return finish_ieee(step.to_float, magnitude, code, less(splat<V>(0x7C00), magnitude));
  }
};

// Rounds in 32-bit lanes, and builds the two words of each result apart. These instruction sets
// shift every bit out when a count is 32 or more.
HWY_FLATTEN inline void run_f32_to_64_bits(const Step& shared_step, const std::uint8_t* input,
                                           std::uint8_t* output, Flags* /*flags*/,
                                           std::size_t count) {
  using V = hn::Vec<Words>;
  const Step step = shared_step;
  const Source& source = step.source;
  const BySign limit{step.to_integer.limit.positive, -step.to_integer.limit.negative};
  const bool is_signed = limit.negative != 0;
  BySign last_unclamped{source.infinity - 1, source.infinity - 1};
  if (step.to_integer.saturate) {
    last_unclamped = is_signed ? BySign{0x5EFFFFFF, 0x5EFFFFFF} : BySign{0x5F7FFFFF, 0};
  }
  const Rounding rounding = for_narrower_lanes(step.rounding, 32);
  for (std::size_t i = 0; i < count; i += hn::Lanes(Words())) {
    const Input<V> in = read_float(source, load_bytes(Words(), input + 4 * i));
    const auto [parts, left] = split_at_one(source, in.magnitude);
    const V rounded = round_off(rounding, parts, in.negative);
    const V value = hn::IfThenElse(in.negative, hn::Sub(splat<V>(0), rounded), rounded);
    const V spilled =
        hn::BitCast(Words(), hn::Shr(as_signed(value), as_signed(hn::Sub(splat<V>(32), left))));
    const V upper = hn::IfThenElse(less(left, splat<V>(32)), spilled,
                                   hn::Shl(value, hn::Sub(left, splat<V>(32))));
    const auto clamped = less(by_sign<V>(in.negative, last_unclamped), in.magnitude);
    const auto finish = [&](V word, BySign limits) HWY_ATTR {
      return hn::IfThenZeroElse(is_nan(source, in),
                                hn::IfThenElse(clamped, by_sign<V>(in.negative, limits), word));
    };
    store_pairs(finish(hn::Shl(value, left), limit),
                finish(upper, {limit.positive >> 32, limit.negative >> 32}), output + 8 * i);
  }
}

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
