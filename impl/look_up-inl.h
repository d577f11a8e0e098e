// The kernel that looks up one-byte codes in a table.
#if defined(CASTCHECK_IMPL_LOOK_UP_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef CASTCHECK_IMPL_LOOK_UP_INL_H
#undef CASTCHECK_IMPL_LOOK_UP_INL_H
#else
#define CASTCHECK_IMPL_LOOK_UP_INL_H
#endif

#include "impl/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace castcheck::impl::HWY_NAMESPACE {

#if HWY_TARGET == HWY_AVX3
// A tree of two-register permutes, several times faster than the gather instruction. Highway 1.0
// has no operation for them.
template <std::size_t kEntries, class V>
HWY_INLINE V permute_table(const hn::TFromV<V>* table, V index) {
  const hn::DFromV<V> d;
  constexpr std::size_t kHalf = kEntries / 2;
  if constexpr (kHalf > hn::MaxLanes(d)) {
    return hn::IfThenElse(hn::TestBit(index, splat<V>(kHalf)),
                          permute_table<kHalf>(table + kHalf, index),
                          permute_table<kHalf>(table, index));
  } else if constexpr (kLaneBits<V> == 16) {
    return V{_mm512_permutex2var_epi16(hn::LoadU(d, table).raw, index.raw,
                                       hn::LoadU(d, table + kHalf).raw)};
  } else {
    return V{_mm512_permutex2var_epi32(hn::LoadU(d, table).raw, index.raw,
                                       hn::LoadU(d, table + kHalf).raw)};
  }
}

// Looks up the two halves of 64-bit results apart, since a permute holds twice as many of those.
HWY_FLATTEN inline void look_up_in_halves(const Step& step, const std::uint8_t* input,
                                          std::uint8_t* output, Flags* /*flags*/,
                                          std::size_t count) {
  const hn::ScalableTag<std::uint32_t> d;
  constexpr std::size_t kLanes = hn::MaxLanes(d);
  HWY_ALIGN std::uint32_t lower[256];
  HWY_ALIGN std::uint32_t upper[256];
  for (std::size_t i = 0; i < 256; i += kLanes) {
    const auto* entries = static_cast<const std::uint8_t*>(step.table) + 8 * i;
    const auto first = load_bytes(d, entries);
    const auto second = load_bytes(d, entries + 4 * kLanes);
    hn::Store(hn::ConcatEven(d, second, first), d, lower + i);
    hn::Store(hn::ConcatOdd(d, second, first), d, upper + i);
  }
  for (std::size_t i = 0; i < count; i += kLanes) {
    const auto code = load_elements(d, input + i, 1);
    store_pairs(permute_table<256>(lower, code), permute_table<256>(upper, code), output + 8 * i);
  }
}
#endif

struct LookUp {
  template <class V>
  static HWY_INLINE Converted<V> convert(const Step& step, V code) {
    const auto* table = static_cast<const hn::TFromV<V>*>(step.table);
#if HWY_TARGET == HWY_AVX3
    return {
        step.source.bits <= 6 ? permute_table<64>(table, code) : permute_table<256>(table, code),
        splat<V>(0)};
#else
    return {hn::GatherIndex(hn::DFromV<V>(), table, as_signed(code)), splat<V>(0)};
#endif
  }
};

}  // namespace castcheck::impl::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
