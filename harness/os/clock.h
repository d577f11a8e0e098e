// Time that has passed.
#pragma once

#include <algorithm>
#include <chrono>
#include <utility>

namespace castcheck {

// How often a process that we wait for is looked at.
inline constexpr std::chrono::milliseconds kTick{50};

class Stopwatch {
 public:
  double seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

  // Starts again, and gives the time since the last lap. That is capped at a few ticks, so that
  // time spent suspended does not read as a hang.
  double waking_lap() { return std::min(std::exchange(*this, {}).seconds(), 4e-3 * kTick.count()); }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
};

}  // namespace castcheck
