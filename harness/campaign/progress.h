// Progress on standard error: one redrawn bar on a terminal, a plain line now and then otherwise.
#pragma once

#include <chrono>
#include <string>

namespace castcheck {

class Progress {
 public:
  Progress();
  ~Progress();
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;

  // `fraction` of the work is done; the time left is estimated from it.
  void update(double fraction, const std::string& status);

 private:
  using Clock = std::chrono::steady_clock;

  bool terminal_;
  Clock::time_point start_ = Clock::now();
  Clock::time_point last_shown_ = start_;
};

}  // namespace castcheck
