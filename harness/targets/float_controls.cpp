#include "harness/targets/float_controls.h"

#include <stdexcept>

#if defined(__x86_64__)
#include <xmmintrin.h>
#endif

namespace castcheck {
namespace {

void flush_subnormals() {
#if defined(__x86_64__)
  constexpr unsigned kFlushResultsAndInputs = 0x8040;
  _mm_setcsr(_mm_getcsr() | kFlushResultsAndInputs);
#elif defined(__aarch64__)
  constexpr std::uint64_t kFlush = 1 << 24;
  std::uint64_t controls = 0;
  __asm__ volatile("mrs %0, fpcr" : "=r"(controls));
  __asm__ volatile("msr fpcr, %0" : : "r"(controls | kFlush) : "memory");
#else
  throw std::runtime_error("castcheck cannot make this processor flush subnormals");
#endif
}

#if defined(__x86_64__)
std::uint32_t x87_state() {
  std::uint16_t controls = 0;
  std::uint16_t status = 0;
  __asm__ volatile("fnstcw %0\n\tfnstsw %1" : "=m"(controls), "=a"(status));
  return controls << 16U | (status & 0xFFU);
}
#endif

}  // namespace

void set_host_mode(HostMode mode) {
  switch (mode) {
    case HostMode::usual: break;
    case HostMode::upward: std::fesetround(FE_UPWARD); break;
    case HostMode::downward: std::fesetround(FE_DOWNWARD); break;
    case HostMode::toward_zero: std::fesetround(FE_TOWARDZERO); break;
    case HostMode::flushing: flush_subnormals(); break;
  }
}

FloatEnvironmentMark::FloatEnvironmentMark() {
  std::fegetenv(&environment_);
#if defined(__x86_64__)
  vector_state_ = _mm_getcsr();
  x87_state_ = x87_state();
#endif
}

void FloatEnvironmentMark::restore() const {
#if defined(__x86_64__)
  // Loading the x87's part takes ten times as long, and few targets touch it.
  if (x87_state() == x87_state_) {
    if (_mm_getcsr() != vector_state_) _mm_setcsr(vector_state_);
    return;
  }
#endif
  std::fesetenv(&environment_);
}

}  // namespace castcheck
