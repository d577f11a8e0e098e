// One worker process, seen from the parent.
#pragma once

#include "harness/os/process.h"
#include "harness/targets/guard.h"

namespace castcheck {

// What the workers that died on a unit have left to the next.
struct Legacy {
  FatalCalls fatal_calls;
  std::vector<std::string> parts;  // of the unit, which are finished
  std::uint64_t clock = 0;         // after the last of those
};

// For the work. Null unless it has been taken over from a worker that died.
const Legacy* current_legacy();
// So that the next worker need not do that part again.
void save_part(const std::string& part);

class Worker {
 public:
  // The new process starts on `unit`, and will not repeat the legacy's calls and parts.
  Worker(const std::function<std::string(std::size_t)>& work, std::size_t unit, Legacy legacy = {});

  std::size_t unit() const { return unit_; }
  void assign(std::size_t unit);

  // Becomes readable when there is a result, or the process has died.
  int channel() const { return ends_[0].get(); }
  enum class News : std::uint8_t { part, result, death };
  // A part goes into the legacy. Throws what the work threw.
  News receive(std::string& result);
  Legacy& legacy() { return legacy_; }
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
  void serve(const std::function<std::string(std::size_t)>& work);

  std::array<Descriptor, 2> ends_ = socket_pair();  // ours, and the worker's
  std::shared_ptr<void> shared_ = map_shared(sizeof(Shared));
  std::size_t unit_;
  Legacy legacy_;
  std::uint64_t last_reading_ = 0;
  double seconds_at_reading_ = 0;
  Process process_;  // last, since it runs on a copy of all the rest
};

}  // namespace castcheck
