// How the block kernels read floats of any size.
#if defined(CASTCHECK_IMPL_BLOCKS_LOADS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef CASTCHECK_IMPL_BLOCKS_LOADS_INL_H
#undef CASTCHECK_IMPL_BLOCKS_LOADS_INL_H
#else
#define CASTCHECK_IMPL_BLOCKS_LOADS_INL_H
#endif

#include "impl/blocks/kernels.h"
#include "impl/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace castcheck::impl::HWY_NAMESPACE {

// The portable set may have one lane, and so cannot read a vector as lanes of another size.
#define CASTCHECK_HAS_VECTORS (HWY_TARGET & (HWY_SSE4 | HWY_AVX2 | HWY_AVX3 | HWY_NEON))

// Widens bf16, f32 or f64 to the lanes.
template <class D>
HWY_INLINE hn::Vec<D> load_floats(D d, const std::uint8_t* bytes, std::size_t size) {
  if (size == sizeof(hn::TFromD<D>)) return load_bytes(d, bytes);
  if constexpr (sizeof(hn::TFromD<D>) == 8) {
    return hn::PromoteTo(d, load_floats(hn::Rebind<float, D>(), bytes, size));
  } else {
    return hn::BitCast(d, hn::ShiftLeft<16>(load_elements(hn::RebindToUnsigned<D>(), bytes, 2)));
  }
}

}  // namespace castcheck::impl::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
