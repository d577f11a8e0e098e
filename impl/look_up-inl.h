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
  } else {
    return V{_mm512_permutex2var_epi32(hn::LoadU(d, table).raw, index.raw,
                                       hn::LoadU(d, table + kHalf).raw)};
  }
}
#endif

struct LookUp {
  template <class V>
  static HWY_INLINE Converted<V> convert(const Step& step, V code) {
    const auto* table = static_cast<const hn::TFromV<V>*>(step.table);
#if HWY_TARGET == HWY_AVX3
    if constexpr (kLaneBits<V> == 32) {
      return {
          step.source.bits <= 6 ? permute_table<64>(table, code) : permute_table<256>(table, code),
          splat<V>(0)};
    }
#endif
    return {hn::GatherIndex(hn::DFromV<V>(), table, as_signed(code)), splat<V>(0)};
  }
};

}  // namespace castcheck::impl::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
