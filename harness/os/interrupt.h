// While one of these lives, SIGINT and SIGTERM ask for an orderly stop instead of killing.
#pragma once

#include <csignal>

namespace castcheck {

class InterruptScope {
 public:
  InterruptScope();
  ~InterruptScope();
  InterruptScope(const InterruptScope&) = delete;
  InterruptScope& operator=(const InterruptScope&) = delete;

  bool requested() const;

 private:
  struct sigaction earlier_interrupt_ {};
  struct sigaction earlier_terminate_ {};
};

}  // namespace castcheck
