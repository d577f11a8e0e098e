// From inputs straight to the elements of mx and nvfp4. The work is done in 16-bit lanes, on the
// two halves of each f32, and only moves lanes within 128 bits until the bytes are put in order.
#if defined(CASTCHECK_IMPL_BLOCKS_QUANTIZING_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef CASTCHECK_IMPL_BLOCKS_QUANTIZING_INL_H
#undef CASTCHECK_IMPL_BLOCKS_QUANTIZING_INL_H
#else
#define CASTCHECK_IMPL_BLOCKS_QUANTIZING_INL_H
#endif

#include "impl/blocks/loads-inl.h"

HWY_BEFORE_NAMESPACE();
namespace castcheck::impl::HWY_NAMESPACE {

#if CASTCHECK_HAS_VECTORS

template <class V>
struct InputHalves {
  V upper;
  V lower;  // zero for bf16
};

// Of f32, every 128 bits get four inputs from one vector, then four from the next.
template <std::size_t kSize, class D>
HWY_INLINE InputHalves<hn::Vec<D>> load_input_halves(D d, const std::uint8_t* input) {
  if constexpr (kSize == 2) {
    return {load_bytes(d, input), hn::Zero(d)};
  } else {
    HWY_ALIGN static constexpr std::uint8_t kLowerFirst[] = {0, 1, 4, 5, 8,  9,  12, 13,
                                                             2, 3, 6, 7, 10, 11, 14, 15};
    const hn::Repartition<std::uint8_t, D> bytes;
    const hn::Repartition<std::uint64_t, D> quarters;
    const auto order = hn::LoadDup128(bytes, kLowerFirst);
    const auto first = hn::BitCast(quarters, hn::TableLookupBytes(hn::LoadU(bytes, input), order));
    const auto second = hn::BitCast(
        quarters, hn::TableLookupBytes(hn::LoadU(bytes, input + hn::Lanes(bytes)), order));
    return {hn::BitCast(d, hn::InterleaveUpper(quarters, first, second)),
            hn::BitCast(d, hn::InterleaveLower(quarters, first, second))};
  }
}

// Saturates to signed bytes. Every 128 bits get eight from one vector, then eight from the other.
template <class V>
HWY_INLINE auto pack_bytes(V first, V second) {
  const hn::Repartition<std::int8_t, hn::DFromV<V>> d;
  using Packed = hn::Vec<decltype(d)>;
#if HWY_TARGET == HWY_NEON
  const hn::Half<decltype(d)> half;
  return Packed{
      hn::Combine(d, hn::DemoteTo(half, as_signed(second)), hn::DemoteTo(half, as_signed(first)))};
#else
  if constexpr (sizeof(V) == 16) {
    return Packed{_mm_packs_epi16(first.raw, second.raw)};
  } else if constexpr (sizeof(V) == 32) {
    return Packed{_mm256_packs_epi16(first.raw, second.raw)};
  } else {
    return Packed{_mm512_packs_epi16(first.raw, second.raw)};
  }
#endif
}

// Where the two functions above leave each four bytes of the result.
template <std::size_t kSize, std::size_t kWords>
inline constexpr auto kWordOrder = [] {
  constexpr std::size_t kTogether = 4 / kSize;  // words in a row from one input vector
  constexpr std::size_t kOfOneVector = kWords / kSize;
  std::array<std::int32_t, kWords> order{};
  for (std::size_t word = 0; word < kWords; ++word) {
    const std::size_t within = word % kOfOneVector;
    order[word] = within / kTogether * 4 + word / kOfOneVector * kTogether + within % kTogether;
  }
  return order;
}();

// `rule.ranks(halves, i)` gives the magnitudes of the elements from index i on.
template <std::size_t kSize, class Rule>
HWY_FLATTEN void run_fused(const Groups groups, const Rule rule, std::uint8_t sign_bit,
                           const std::uint8_t* next, std::uint8_t* codes) {
  const typename Rule::Tag d;
  const hn::Repartition<std::int8_t, decltype(d)> bytes;
  const hn::Repartition<std::uint32_t, decltype(d)> words;
  constexpr std::size_t kLanes = hn::MaxLanes(d);
  const auto order = hn::SetTableIndices(words, kWordOrder<kSize, kLanes / 2>.data());
  const auto sign = hn::Set(bytes, static_cast<std::int8_t>(sign_bit));
  for (std::size_t i = 0; i < groups.count * groups.width; i += 2 * kLanes) {
    for (std::size_t line = 0; line < 2 * kLanes * kSize; line += 64)
      hwy::Prefetch(next + i * kSize + line);
    const auto first = load_input_halves<kSize>(d, groups.values + i * kSize);
    const auto second = load_input_halves<kSize>(d, groups.values + (i + kLanes) * kSize);
    const auto ranks = pack_bytes(rule.template ranks<kSize>(first, i),
                                  rule.template ranks<kSize>(second, i + kLanes));
    const auto negative = hn::Lt(pack_bytes(first.upper, second.upper), hn::Zero(bytes));
    const auto elements = hn::BitCast(words, hn::Or(ranks, hn::IfThenElseZero(negative, sign)));
    store_bytes(kLanes == 8 ? elements : hn::TableLookupLanes(elements, order), codes + i);
  }
}

template <class Rule>
HWY_INLINE void run_fused(const Groups& groups, const Rule& rule, std::uint8_t sign_bit,
                          const std::uint8_t* next, std::uint8_t* codes) {
  if (groups.size == 2) return run_fused<2>(groups, rule, sign_bit, next, codes);
  run_fused<4>(groups, rule, sign_bit, next, codes);
}

// Scaling subtracts an origin from the exponent field, so that field 1 starts at half the least
// element. A multiplication then stands in for the shift by lane that subnormal elements need.
struct MxRanks {
  using Tag = Halves;
  using V = hn::Vec<Tag>;

  MxElement element;
  const std::uint32_t* origins;
  int width_bits;

  template <std::size_t kSize>
  HWY_INLINE V ranks(const InputHalves<V>& input, std::size_t i) const {
    HWY_ALIGN static constexpr std::uint8_t kPowers[16] = {0, 1, 2, 4, 8, 16};
    const Tag d;
    const int normal_field = element.mantissa_bits + 2;
    const int largest =
        (element.largest_rank << (7 - element.mantissa_bits)) + ((normal_field - 1) << 7);

    V magnitude = hn::And(input.upper, splat<V>(0x7FFF));
    // Rounding to odd at 8 bits changes no later rounding to 4.
    if constexpr (kSize == 4) magnitude = hn::Or(magnitude, hn::Min(input.lower, splat<V>(1)));
    const V origin =
        hn::BitCast(d, hn::Set(hn::Repartition<std::uint32_t, Tag>(), origins[i >> width_bits]));
    const V scaled = least(hn::SaturatedSub(magnitude, origin), splat<V>(largest));
    const V field = least(hn::And(scaled, splat<V>(0x7F80)), splat<V>(normal_field << 7));
    const V power = hn::TableLookupBytes(
        hn::LoadDup128(hn::Repartition<std::uint8_t, Tag>(), kPowers), hn::ShiftRight<7>(field));
    // The rank, with eight bits of fraction.
    const V exact = hn::Mul(hn::Sub(hn::Add(scaled, splat<V>(0x80)), field), power);
    const V tie_down = hn::AndNot(hn::ShiftRight<8>(exact), splat<V>(element.ties_to_even));
    return hn::BitCast(
        d, hn::MulFixedPoint15(as_signed(hn::Sub(exact, tie_down)), as_signed(splat<V>(0x80))));
  }
};

inline void quantize_mx(const Groups& groups, const MxElement& element,
                        const std::uint32_t* origins, const std::uint8_t* next,
                        std::uint8_t* codes) {
  run_fused(groups, MxRanks{element, origins, std::countr_zero(groups.width)}, element.sign_bit,
            next, codes);
}

// An input's half binade leaves two candidates, and one exact comparison decides between them.
struct Nvfp4Ranks {
  using Tag = hn::CappedTag<std::uint16_t, 16>;  // one block's thresholds serve a whole vector
  using V = hn::Vec<Tag>;

  const Nvfp4Thresholds* by_scale;
  const std::uint8_t* scales;

  template <std::size_t kSize>
  HWY_INLINE V ranks(const InputHalves<V>& input, std::size_t i) const {
    const Tag d;
    const Nvfp4Thresholds& thresholds = by_scale[scales[i / 16]];
    const V origin =
        hn::BitCast(d, hn::Set(hn::Repartition<std::uint32_t, Tag>(), thresholds.origin));
    V magnitude = hn::And(input.upper, splat<V>(0x7FFF));
    const V rank = least(hn::ShiftRight<6>(hn::SaturatedSub(magnitude, origin)), splat<V>(6));
    const V byte_indices = hn::Add(hn::Mul(rank, splat<V>(0x0202)), splat<V>(0x0100));
    if constexpr (kSize == 4) {
      const V lower =
          hn::TableLookupBytes(hn::LoadDup128(d, thresholds.lower.data()), byte_indices);
      magnitude = hn::Add(magnitude, hn::Min(hn::SaturatedSub(input.lower, lower), splat<V>(1)));
    }
    const V upper = hn::TableLookupBytes(hn::LoadDup128(d, thresholds.upper.data()), byte_indices);
    return hn::Sub(rank, hn::VecFromMask(d, less(upper, magnitude)));
  }
};

inline void quantize_nvfp4(const Groups& groups, const Nvfp4Thresholds* by_scale,
                           const std::uint8_t* scales, const std::uint8_t* next,
                           std::uint8_t* codes) {
  run_fused(groups, Nvfp4Ranks{by_scale, scales}, 0x8, next, codes);
}

#endif  // CASTCHECK_HAS_VECTORS

}  // namespace castcheck::impl::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
