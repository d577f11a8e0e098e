// The host's floating-point controls, around a call into a target.
#pragma once

#include <cfenv>

#include "reports/calls.h"

namespace castcheck {

// Undoes what a target does to the rounding mode, flushing and traps.
class FloatEnvironmentScope {
 public:
  FloatEnvironmentScope() { std::fegetenv(&saved_); }
  ~FloatEnvironmentScope() { std::fesetenv(&saved_); }
  FloatEnvironmentScope(const FloatEnvironmentScope&) = delete;
  FloatEnvironmentScope& operator=(const FloatEnvironmentScope&) = delete;

 private:
  std::fenv_t saved_;
};

// For use inside such a scope. Throws where the processor cannot flush.
void set_host_mode(HostMode mode);

// Puts back the environment of its construction, fast enough to do that for every element.
class FloatEnvironmentMark {
 public:
  FloatEnvironmentMark();
  void restore() const;

 private:
  std::fenv_t environment_;
  [[maybe_unused]] std::uint32_t vector_state_ = 0;
  [[maybe_unused]] std::uint32_t x87_state_ = 0;
};

}  // namespace castcheck
