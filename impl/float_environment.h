// Keeps the caller's floating-point state and the kernels apart.
#pragma once

#if defined(__SSE__)
#include <xmmintrin.h>
#endif

namespace castcheck::impl {

// The kernels' own float arithmetic is exact and stays among the normal numbers, so it neither
// reads nor changes the environment. Two things on x86 do raise exceptions: the f16 instruction,
// and SSE4's per-lane shifts, which Highway builds from a float conversion. For its lifetime this
// masks the exceptions; then it restores the caller's modes and status bits.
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
#else
  DefaultFloatEnvironment() {}  // not trivial, so that a variable does not count as unused
#endif
};

}  // namespace castcheck::impl
