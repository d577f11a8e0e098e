// One worker process, seen from the parent.
#pragma once

#include "harness/os/process.h"
#include "harness/targets/guard.h"

namespace castcheck {

class Worker {
 public:
  // The new process starts on `unit`, and will not repeat that unit's `fatal_calls`.
  Worker(const std::function<std::string(std::size_t)>& work, std::size_t unit,
         const FatalCalls& fatal_calls);

  std::size_t unit() const { return unit_; }
  void assign(std::size_t unit);

  // Becomes readable when there is a result, or the process has died.
  int channel() const { return ends_[0].get(); }
  // Nothing if the process has died. Throws what the work threw.
  std::optional<std::string> receive();
  Process& process() { return process_; }

  // Notes that time has passed, and returns how long the current guarded call has lasted.
  double seconds_in_call(double elapsed);
  // The guard clock's reading, if the process is or was inside a call.
  std::optional<std::uint64_t> call_in_flight() const;
  const CallNotes& notes() const { return shared().notes; }

 private:
  struct Shared {
    CallClock clock;
    CallNotes notes;
  };

  Shared& shared() const { return *static_cast<Shared*>(shared_.get()); }
  CallClock& clock() const { return shared().clock; }
  void serve(const std::function<std::string(std::size_t)>& work, FatalCalls fatal_calls);

  std::array<Descriptor, 2> ends_ = socket_pair();  // ours, and the worker's
  std::shared_ptr<void> shared_ = map_shared(sizeof(Shared));
  std::size_t unit_;
  std::uint64_t last_reading_ = 0;
  double seconds_at_reading_ = 0;
  Process process_;  // last, since it runs on a copy of all the rest
};

}  // namespace castcheck
