// Turns a call that kills or stalls its process into an exception.
//
// A worker numbers its calls in memory that the parent can read. When the worker dies or stalls
// in call n, the parent starts another on the same work, and tells it so. Work is deterministic,
// so the new worker comes to the same call, and throws TargetFailure instead of making it.
#pragma once

#include <atomic>
#include <cstdint>
#include <map>

#include "harness/targets/patience.h"

namespace castcheck {

// Twice the number of finished calls, plus one while a call is under way.
using CallClock = std::atomic<std::uint64_t>;

// By the clock's reading during the call.
using FatalCalls = std::map<std::uint64_t, TargetFailure>;

// "read", "past the end", "input". Each is a literal, which a worker's parent has at the same
// address.
struct Overrun {
  const char* verb = nullptr;
  const char* side = nullptr;
  const char* buffer = nullptr;
};

// What else the parent can read about the call that is under way.
struct CallNotes {
  std::atomic<double> timeouts;
  std::atomic<double> least_seconds;
  Overrun overrun;  // of which the worker is about to die
};

// All must outlive the work. Until this is called, calls are made unguarded.
void begin_guarded_work(CallClock& clock, const FatalCalls& fatal_calls,
                        CallNotes* notes = nullptr);

// For the guarded call that is under way.
void allow_time(const Allowance& allowance);
bool overruns_are_noted();
void note_overrun(const Overrun& overrun);

// Lives for the length of one call into a target.
class CallGuard {
 public:
  CallGuard();
  ~CallGuard();
  CallGuard(const CallGuard&) = delete;
  CallGuard& operator=(const CallGuard&) = delete;
};

}  // namespace castcheck
