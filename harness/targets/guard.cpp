#include "harness/targets/guard.h"

namespace castcheck {
namespace {

CallClock* current_clock = nullptr;
const FatalCalls* current_fatal_calls = nullptr;
CallNotes* current_notes = nullptr;

std::uint64_t tick() {
  const std::uint64_t reading = current_clock->load(std::memory_order_relaxed) + 1;
  current_clock->store(reading, std::memory_order_release);
  return reading;
}

}  // namespace

void begin_guarded_work(CallClock& clock, const FatalCalls& fatal_calls, CallNotes* notes) {
  clock = 0;
  current_clock = &clock;
  current_fatal_calls = &fatal_calls;
  current_notes = notes;
}

void allow_time(const Allowance& allowance) {
  if (current_notes == nullptr) return;
  current_notes->timeouts.store(allowance.timeouts, std::memory_order_relaxed);
  current_notes->least_seconds.store(allowance.least_seconds, std::memory_order_relaxed);
}

bool overruns_are_noted() { return current_notes != nullptr; }

void note_overrun(const Overrun& overrun) {
  if (current_notes != nullptr) current_notes->overrun = overrun;
}

CallGuard::CallGuard() {
  if (current_clock == nullptr) return;
  allow_time({});
  const auto fatal = current_fatal_calls->find(tick());
  if (fatal == current_fatal_calls->end()) return;
  tick();
  throw TargetFailure(fatal->second);
}

CallGuard::~CallGuard() {
  if (current_clock != nullptr) tick();
}

}  // namespace castcheck
