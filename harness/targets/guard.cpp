#include "harness/targets/guard.h"

namespace castcheck {
namespace {

CallClock* current_clock = nullptr;
const FatalCalls* current_fatal_calls = nullptr;

std::uint64_t tick() {
  const std::uint64_t reading = current_clock->load(std::memory_order_relaxed) + 1;
  current_clock->store(reading, std::memory_order_release);
  return reading;
}

}  // namespace

void begin_guarded_work(CallClock& clock, const FatalCalls& fatal_calls) {
  clock = 0;
  current_clock = &clock;
  current_fatal_calls = &fatal_calls;
}

CallGuard::CallGuard() {
  if (current_clock == nullptr) return;
  const auto fatal = current_fatal_calls->find(tick());
  if (fatal == current_fatal_calls->end()) return;
  tick();
  throw TargetFailure(fatal->second);
}

CallGuard::~CallGuard() {
  if (current_clock != nullptr) tick();
}

}  // namespace castcheck
