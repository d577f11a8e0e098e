#include "harness/benchmarks/mpfr_peer.h"

#include <mpfr.h>

#include <bit>

std::uint32_t round_by_mpfr() {
  constexpr std::uint32_t kCount = 1 << 16;
  mpfr_set_emin(-23);
  mpfr_set_emax(16);
  mpfr_t half;
  mpfr_init2(half, 11);
  for (std::uint32_t i = 0; i < kCount; ++i) {
    const int ternary = mpfr_set_flt(half, std::bit_cast<float>(i * (kCount + 1)), MPFR_RNDN);
    mpfr_subnormalize(half, ternary, MPFR_RNDN);
    [[maybe_unused]] const volatile float rounded = mpfr_get_flt(half, MPFR_RNDN);
  }
  mpfr_clear(half);
  return kCount;
}
