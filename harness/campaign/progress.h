// Progress on standard error: one redrawn bar on a terminal, a plain line now and then otherwise.
#pragma once

#include <string>

#include "harness/os/clock.h"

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
  bool terminal_;
  Stopwatch watch_;
  double last_shown_ = 0;
};

}  // namespace castcheck
