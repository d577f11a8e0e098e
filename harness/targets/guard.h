// Turns a call that kills or stalls its process into an exception.
//
// A worker numbers its calls in memory that the parent can read. When the worker dies or stalls
// in call n, the parent starts another on the same work, and tells it so. Work is deterministic,
// so the new worker comes to the same call, and throws TargetFailure instead of making it.
#pragma once

#include <atomic>
#include <cstdint>
#include <map>

#include "harness/targets/target.h"

namespace castcheck {

// Twice the number of finished calls, plus one while a call is under way.
using CallClock = std::atomic<std::uint64_t>;

// By the clock's reading during the call.
using FatalCalls = std::map<std::uint64_t, TargetFailure>;

// Both must outlive the work. Until this is called, calls are made unguarded.
void begin_guarded_work(CallClock& clock, const FatalCalls& fatal_calls);

// Lives for the length of one call into a target.
class CallGuard {
 public:
  CallGuard();
  ~CallGuard();
  CallGuard(const CallGuard&) = delete;
  CallGuard& operator=(const CallGuard&) = delete;
};

}  // namespace castcheck
