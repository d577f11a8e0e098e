// One worker process, seen from the parent.
#pragma once

#include <sys/types.h>

#include <functional>
#include <optional>
#include <string>

#include "harness/os/descriptor.h"
#include "harness/targets/guard.h"

namespace castcheck {

class Worker {
 public:
  // The new process starts on `unit`, and will not repeat that unit's `fatal_calls`.
  Worker(const std::function<std::string(std::size_t)>& work, std::size_t unit,
         const FatalCalls& fatal_calls);
  ~Worker();
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;

  std::size_t unit() const { return unit_; }
  void assign(std::size_t unit);

  // Becomes readable when there is a result, or the process has died.
  int channel() const { return channel_.get(); }
  // Nothing if the process has died. Throws what the work threw.
  std::optional<std::string> receive();
  bool has_exited() const;

  // Notes that time has passed, and returns how long the current guarded call has lasted.
  double seconds_in_call(double elapsed);
  // The guard clock's reading, if the process is or was inside a call.
  std::optional<std::uint64_t> call_in_flight() const;

  // Ends the process and whatever it started; returns its wait status.
  int stop();

 private:
  Descriptor channel_;
  CallClock* clock_ = nullptr;
  pid_t pid_ = -1;
  std::size_t unit_;
  std::uint64_t last_reading_ = 0;
  double seconds_at_reading_ = 0;
};

}  // namespace castcheck
