// Between codes of four bits in a byte each, and two to a byte.
#if defined(CASTCHECK_IMPL_BLOCKS_NIBBLES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef CASTCHECK_IMPL_BLOCKS_NIBBLES_INL_H
#undef CASTCHECK_IMPL_BLOCKS_NIBBLES_INL_H
#else
#define CASTCHECK_IMPL_BLOCKS_NIBBLES_INL_H
#endif

#include "impl/blocks/loads-inl.h"

HWY_BEFORE_NAMESPACE();
namespace castcheck::impl::HWY_NAMESPACE {

HWY_FLATTEN inline void pack_nibbles(const std::uint8_t* codes, std::size_t pairs,
                                     std::uint8_t* packed) {
  const Halves d;
  std::size_t i = 0;
  for (; i + hn::Lanes(d) <= pairs; i += hn::Lanes(d)) {
    const auto pair = load_bytes(d, codes + 2 * i);
    store_as<std::uint8_t>(hn::Or(pair, hn::ShiftRight<4>(pair)), packed + i);
  }
  for (; i < pairs; ++i) packed[i] = codes[2 * i] | codes[2 * i + 1] << 4;
}

HWY_FLATTEN inline void unpack_nibbles(const std::uint8_t* packed, std::size_t pairs,
                                       std::uint8_t* codes) {
  const Halves d;
  std::size_t i = 0;
  for (; i + hn::Lanes(d) <= pairs; i += hn::Lanes(d)) {
    const auto pair =
        hn::PromoteTo(d, load_bytes(hn::Rebind<std::uint8_t, decltype(d)>(), packed + i));
    store_bytes(hn::And(hn::Or(pair, hn::ShiftLeft<4>(pair)), hn::Set(d, 0x0F0F)), codes + 2 * i);
  }
  for (; i < pairs; ++i) {
    codes[2 * i] = packed[i] & 0xF;
    codes[2 * i + 1] = packed[i] >> 4;
  }
}

}  // namespace castcheck::impl::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
