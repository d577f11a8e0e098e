// From blocks to their largest magnitudes, and from those to the scales of mx.
#if defined(CASTCHECK_IMPL_BLOCKS_SCALES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef CASTCHECK_IMPL_BLOCKS_SCALES_INL_H
#undef CASTCHECK_IMPL_BLOCKS_SCALES_INL_H
#else
#define CASTCHECK_IMPL_BLOCKS_SCALES_INL_H
#endif

#include "impl/blocks/loads-inl.h"

HWY_BEFORE_NAMESPACE();
namespace castcheck::impl::HWY_NAMESPACE {

template <class V>
HWY_INLINE V nan_unless_finite(V magnitude) {
  return hn::IfThenElse(less(magnitude, splat<V>(0x7F800000)), magnitude, splat<V>(0x7FC00000));
}

inline void find_largest_of_any_width(const Groups groups, std::uint32_t* largest) {
  const Words d;
  using V = hn::Vec<decltype(d)>;
  for (std::size_t group = 0; group < groups.count; ++group) {
    const std::uint8_t* const values = groups.values + group * groups.width * groups.size;
    V most = hn::Zero(d);
    for (std::size_t i = 0; i < groups.width; i += hn::Lanes(d)) {
      const V magnitude =
          hn::And(load_floats(d, values + i * groups.size, groups.size), splat<V>(0x7FFFFFFF));
      most = greatest(most, hn::IfThenElseZero(hn::FirstN(d, groups.width - i), magnitude));
    }
    largest[group] = hn::GetLane(nan_unless_finite(hn::MaxOfLanes(d, most)));
  }
}

#if CASTCHECK_HAS_VECTORS
// Halves the candidates of two vectors, and interleaves what is left in units of `Unit`.
template <class Unit, class V>
HWY_INLINE V merge_greatest(V a, V b) {
  const hn::DFromV<V> d;
  const hn::Repartition<Unit, decltype(d)> units;
  const auto first = hn::BitCast(units, a);
  const auto second = hn::BitCast(units, b);
  return greatest(hn::BitCast(d, hn::InterleaveLower(units, first, second)),
                  hn::BitCast(d, hn::InterleaveUpper(units, first, second)));
}

template <class V>
HWY_INLINE auto greatest_in_128_bits(V v) {
  if constexpr (sizeof(V) == 16) {
    return v;
  } else {
    const hn::Half<hn::DFromV<V>> half;
    return greatest_in_128_bits(greatest(hn::LowerHalf(half, v), hn::UpperHalf(half, v)));
  }
}

// Four groups share the shuffles that bring their lanes together.
template <class Code>
HWY_FLATTEN void find_largest_by_fours(const Groups groups, std::uint32_t* largest) {
  const hn::CappedTag<Code, kGroupGranule> d;
  const hn::Full128<std::uint32_t> results;
  using V = hn::Vec<decltype(d)>;
  const V without_sign = splat<V>(hwy::LimitsMax<Code>() >> 1);
  const std::size_t stride = groups.width * sizeof(Code);
  for (std::size_t group = 0; group < groups.count; group += kGroupsAtOnce) {
    const std::uint8_t* const values = groups.values + group * stride;
    V first = hn::And(load_bytes(d, values), without_sign);
    V second = hn::And(load_bytes(d, values + stride), without_sign);
    V third = hn::And(load_bytes(d, values + 2 * stride), without_sign);
    V fourth = hn::And(load_bytes(d, values + 3 * stride), without_sign);
    for (const std::uint8_t* at = values + sizeof(V); at < values + stride; at += sizeof(V)) {
      first = greatest(first, hn::And(load_bytes(d, at), without_sign));
      second = greatest(second, hn::And(load_bytes(d, at + stride), without_sign));
      third = greatest(third, hn::And(load_bytes(d, at + 2 * stride), without_sign));
      fourth = greatest(fourth, hn::And(load_bytes(d, at + 3 * stride), without_sign));
    }
    auto most = hn::BitCast(results, greatest_in_128_bits(merge_greatest<std::uint64_t>(
                                         merge_greatest<std::uint32_t>(first, second),
                                         merge_greatest<std::uint32_t>(third, fourth))));
    if constexpr (sizeof(Code) == 2)
      most = greatest(hn::ShiftLeft<16>(most), hn::And(most, hn::Set(results, 0xFFFF0000)));
    hn::StoreU(nan_unless_finite(most), results, largest + group);
  }
}
#endif

inline void find_largest(const Groups& groups, std::uint32_t* largest) {
#if CASTCHECK_HAS_VECTORS
  if (groups.width % kGroupGranule == 0) {
    return groups.size == 2 ? find_largest_by_fours<std::uint16_t>(groups, largest)
                            : find_largest_by_fours<std::uint32_t>(groups, largest);
  }
#endif
  find_largest_of_any_width(groups, largest);
}

HWY_FLATTEN inline bool choose_mx_scales(const MxScaleRule& shared_rule,
                                         const std::uint32_t* largest, std::size_t count,
                                         std::uint8_t* codes, std::uint32_t* origins) {
  const Words d;
  using V = hn::Vec<decltype(d)>;
  const MxScaleRule rule = shared_rule;
  V unusual = hn::Zero(d);
  for (std::size_t i = 0; i < count; i += hn::Lanes(d)) {
    const V magnitude = hn::LoadU(d, largest + i);
    const V raised = greatest(magnitude, splat<V>(rule.least));
    // A subnormal gets an exponent field below one.
    const V as_float =
        hn::BitCast(d, hn::ConvertTo(hn::RebindToFloat<decltype(d)>(), as_signed(raised)));
    const V fields = hn::IfThenElse(less(raised, splat<V>(kLaneUnit<V>)),
                                    hn::Sub(as_float, splat<V>(149 * kLaneUnit<V>)), raised);
    const V field =
        hn::BitCast(d, hn::ShiftRight<23>(as_signed(hn::Add(fields, splat<V>(rule.carry)))));
    const V code =
        least(greatest(hn::Sub(field, splat<V>(rule.exponent_of_one)), hn::Zero(d)), splat<V>(254));
    const auto nan = less(splat<V>(0x7F7FFFFF), magnitude);
    store_as<std::uint8_t>(hn::IfThenElse(nan, splat<V>(0xFF), code), codes + i);

    const V origin = hn::Sub(code, splat<V>(rule.first_plain_code));
    const auto plain = hn::AndNot(nan, less(splat<V>(-1), origin));
    unusual = hn::Or(unusual, hn::IfThenZeroElse(plain, magnitude));
    const V in_lower_half = hn::ShiftLeft<7>(hn::IfThenElseZero(plain, origin));
    hn::StoreU(hn::Or(in_lower_half, hn::ShiftLeft<16>(in_lower_half)), d, origins + i);
  }
  return hn::AllTrue(d, is_zero(unusual));
}

}  // namespace castcheck::impl::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
