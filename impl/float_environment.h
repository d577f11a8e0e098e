// Keeps the caller's floating-point state and the kernels apart.
#pragma once

#include <cfenv>
#include <cstdint>

#if defined(__SSE__)
#include <xmmintrin.h>
#endif

namespace castcheck::impl {

// The shortcuts and the block formats let the hardware round, and Highway builds SSE4's per-lane
// shifts from a float conversion that can raise invalid. For its lifetime this selects the default
// modes, with exceptions masked; then it restores the caller's modes and status bits.
class DefaultFloatEnvironment {
 public:
  DefaultFloatEnvironment(const DefaultFloatEnvironment&) = delete;
  DefaultFloatEnvironment& operator=(const DefaultFloatEnvironment&) = delete;

#if defined(__SSE__)
  DefaultFloatEnvironment() {
    if ((saved_ & ~kStatusBits) != kDefaultModes) _mm_setcsr(kDefaultModes);
  }
  ~DefaultFloatEnvironment() {
    if (_mm_getcsr() != saved_) _mm_setcsr(saved_);
  }

 private:
  static constexpr unsigned kStatusBits = 0x3F;
  static constexpr unsigned kDefaultModes = 0x1F80;
  unsigned saved_ = _mm_getcsr();
#elif defined(__aarch64__)
  // An FPCR of zero rounds to nearest, keeps subnormals and the signs of NaNs, and traps nothing.
  DefaultFloatEnvironment() {
    __asm__ volatile("mrs %0, fpcr\n\tmrs %1, fpsr" : "=r"(modes_), "=r"(status_) : : "memory");
    if (modes_ != 0) __asm__ volatile("msr fpcr, xzr" : : : "memory");
  }
  ~DefaultFloatEnvironment() {
    if (modes_ != 0) __asm__ volatile("msr fpcr, %0" : : "r"(modes_) : "memory");
    __asm__ volatile("msr fpsr, %0" : : "r"(status_) : "memory");
  }

 private:
  std::uint64_t modes_;
  std::uint64_t status_;
#else
  DefaultFloatEnvironment() {
    std::fegetenv(&saved_);
    std::fesetenv(FE_DFL_ENV);
  }
  ~DefaultFloatEnvironment() { std::fesetenv(&saved_); }

 private:
  std::fenv_t saved_;
#endif
};

}  // namespace castcheck::impl
