// Vector operations that every kernel uses. Lanes are unsigned.
#if defined(CASTCHECK_IMPL_LANES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef CASTCHECK_IMPL_LANES_INL_H
#undef CASTCHECK_IMPL_LANES_INL_H
#else
#define CASTCHECK_IMPL_LANES_INL_H
#endif

#include <hwy/cache_control.h>
#include <hwy/highway.h>

#include <cstring>

#include "impl/step.h"

HWY_BEFORE_NAMESPACE();
namespace castcheck::impl::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

template <class V>
using Mask = hn::Mask<hn::DFromV<V>>;

template <class V>
constexpr int kLaneBits = 8 * sizeof(hn::TFromV<V>);

using Words = hn::ScalableTag<std::uint32_t>;
using Floats = hn::ScalableTag<float>;
using Halves = hn::ScalableTag<std::uint16_t>;

// The fields of the float that is as wide as a lane: bf16, f32 or f64.
template <class V>
constexpr int kLaneMantissaBits = kLaneBits<V> == 64 ? 52 : kLaneBits<V> - 9;
template <class V>
constexpr int kLaneBias = kLaneBits<V> == 64 ? 1023 : 127;
template <class V>
constexpr std::uint64_t kLaneUnit = std::uint64_t{1} << kLaneMantissaBits<V>;  // of the exponent

template <class V>
struct Converted {
  V code;
  V flags;
};

template <class V, class Integer>
HWY_INLINE V splat(Integer value) {
  auto lane = static_cast<hn::TFromV<V>>(value);
#if HWY_TARGET == HWY_AVX2 && !HWY_COMPILER_CLANG
  // Short of registers, g++ builds a known constant anew in each iteration, in three instructions.
  // One that it cannot see waits on the stack, and is read as an operand.
  if (__builtin_constant_p(lane) && lane != 0) lane += kUnseenZero;
#endif
  return hn::Set(hn::DFromV<V>(), lane);
}

template <class V>
HWY_INLINE V by_sign(Mask<V> negative, BySign values) {
  return hn::IfThenElse(negative, splat<V>(values.negative), splat<V>(values.positive));
}

template <class V>
HWY_INLINE Mask<V> is_zero(V v) {
  return hn::Eq(v, splat<V>(0));
}

template <class V>
HWY_INLINE auto as_signed(V v) {
  return hn::BitCast(hn::RebindToSigned<hn::DFromV<V>>(), v);
}

// These three read lanes as signed, which is what x86 has instructions for.
template <class V>
HWY_INLINE Mask<V> less(V a, V b) {
  return hn::RebindMask(hn::DFromV<V>(), hn::Lt(as_signed(a), as_signed(b)));
}

template <class V>
HWY_INLINE V least(V a, V b) {
  return hn::BitCast(hn::DFromV<V>(), hn::Min(as_signed(a), as_signed(b)));
}

template <class V>
HWY_INLINE V greatest(V a, V b) {
  return hn::BitCast(hn::DFromV<V>(), hn::Max(as_signed(a), as_signed(b)));
}

// From AVX2 on, a count in each lane is cheaper than one count for all.
#define CASTCHECK_LANE_SHIFTS_ARE_CHEAP (HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_AVX3)

template <class V>
HWY_INLINE V shift_left(V v, int count) {
  return CASTCHECK_LANE_SHIFTS_ARE_CHEAP ? hn::Shl(v, splat<V>(count))
                                         : hn::ShiftLeftSame(v, count);
}

template <class V>
HWY_INLINE V shift_right(V v, int count) {
  return CASTCHECK_LANE_SHIFTS_ARE_CHEAP ? hn::Shr(v, splat<V>(count))
                                         : hn::ShiftRightSame(v, count);
}

// The bits of 0.m * 2^e, given the bits of 2^e and a mantissa m. The subtraction is exact. Only
// the sign of a zero result depends on the host's rounding mode.
template <class V>
HWY_INLINE V normalize(V mantissa, V power_of_two) {
  const hn::DFromV<V> d;
  const hn::RebindToFloat<decltype(d)> floats;
  return hn::BitCast(d, hn::Sub(hn::BitCast(floats, hn::Or(mantissa, power_of_two)),
                                hn::BitCast(floats, power_of_two)));
}

// Buffers have any alignment, so they are only ever accessed as bytes.
template <class D>
HWY_INLINE hn::Vec<D> load_bytes(D d, const std::uint8_t* bytes) {
#if HWY_TARGET == HWY_SCALAR
  hn::TFromD<D> lane;
  std::memcpy(&lane, bytes, sizeof lane);
  return hn::Set(d, lane);
#else
  return hn::BitCast(d, hn::LoadU(hn::Repartition<std::uint8_t, D>(), bytes));
#endif
}

template <class V>
HWY_INLINE void store_bytes(V v, std::uint8_t* bytes) {
#if HWY_TARGET == HWY_SCALAR
  const auto lane = hn::GetLane(v);
  std::memcpy(bytes, &lane, sizeof lane);
#else
  const hn::Repartition<std::uint8_t, hn::DFromV<V>> d;
  hn::StoreU(hn::BitCast(d, v), d, bytes);
#endif
}

// The hardware's own prefetcher does not keep up with a loop that is busy computing.
template <std::size_t kBytes = 1>
HWY_INLINE void prefetch_ahead(const std::uint8_t* buffer, std::size_t offset, std::size_t size) {
  constexpr std::size_t kDistance = 4096;
  if (offset + kDistance + kBytes > size) return;
  for (std::size_t line = 0; line < kBytes; line += 64) {
    hwy::Prefetch(buffer + offset + kDistance + line);
  }
}

// Zero-extends elements of `size` bytes to the lanes.
template <class D>
HWY_INLINE hn::Vec<D> load_elements(D d, const std::uint8_t* bytes, std::size_t size) {
  if (size == sizeof(hn::TFromD<D>)) return load_bytes(d, bytes);
  if constexpr (sizeof(hn::TFromD<D>) == 8) {
    return hn::PromoteTo(d, load_elements(hn::Rebind<std::uint32_t, D>(), bytes, size));
  } else {
    if (size == 1) return hn::PromoteTo(d, load_bytes(hn::Rebind<std::uint8_t, D>(), bytes));
    return hn::PromoteTo(d, load_bytes(hn::Rebind<std::uint16_t, D>(), bytes));
  }
}

template <class Element, class V>
HWY_INLINE void store_as(V v, std::uint8_t* bytes) {
  store_bytes(hn::TruncateTo(hn::Rebind<Element, hn::DFromV<V>>(), v), bytes);
}

// Stores the low `size` bytes of each lane.
template <class V>
HWY_INLINE void store_elements(V v, std::uint8_t* bytes, std::size_t size) {
  if (size == 1) return store_as<std::uint8_t>(v, bytes);
  if (size == 2) return store_as<std::uint16_t>(v, bytes);
  if constexpr (kLaneBits<V> == 64) {
    if (size == 4) return store_as<std::uint32_t>(v, bytes);
  }
  store_bytes(v, bytes);
}

// Stores 64-bit elements, given their lower and upper words.
template <class V>
HWY_INLINE void store_pairs(V lower, V upper, std::uint8_t* bytes) {
  const hn::DFromV<V> d;
#if HWY_TARGET == HWY_AVX3
  // Two permutes, where Highway's StoreInterleaved2 takes six.
  const V lane = hn::Iota(d, 0);
  const V index = hn::Or(hn::ShiftRight<1>(lane), hn::ShiftLeft<4>(lane));
  store_bytes(V{_mm512_permutex2var_epi32(lower.raw, index.raw, upper.raw)}, bytes);
  store_bytes(V{_mm512_permutex2var_epi32(lower.raw, hn::Add(index, splat<V>(8)).raw, upper.raw)},
              bytes + sizeof(V));
#else
  HWY_ALIGN std::uint32_t words[2 * hn::MaxLanes(d)];
  hn::StoreInterleaved2(lower, upper, d, words);
  store_bytes(hn::Load(d, words), bytes);
  store_bytes(hn::Load(d, words + hn::Lanes(d)), bytes + sizeof(V));
#endif
}

}  // namespace castcheck::impl::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
