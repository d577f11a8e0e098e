#include "harness/targets/patience.h"

namespace castcheck {
namespace {

constexpr std::size_t kElementsInATimeout = 4096;
constexpr std::size_t kShortestTimedCall = 1024;

}  // namespace

// It may compile a kernel, fill a table or wake a device.
Allowance Patience::for_first_of_a_kind() const {
  constexpr double kTimeouts = 10;
  constexpr double kLeastSecondsAtFirst = 5;
  return {kTimeouts, called_.size() + operations_.size() == 1 ? kLeastSecondsAtFirst : 0};
}

Allowance Patience::begin(const Call& call) {
  // A long call gets time by the target's own pace, so that a real hang in it does not take hours.
  constexpr double kMostTimeouts = 3;
  constexpr double kMostTimeoutsAtUnknownPace = 30;
  constexpr double kSlowdown = 8;
  const Kind kind(call.cell, call.flags_mode, call.variant);
  const bool is_first = std::exchange(last_called_, kind) != kind && called_.insert(kind).second;
  timed_.reset();
  if (!is_first && call.count >= kShortestTimedCall) timed_.emplace();

  Allowance allowance = is_first ? for_first_of_a_kind() : Allowance{};
  if (call.count <= kElementsInATimeout) return allowance;
  const auto count = static_cast<double>(call.count);
  const double pace = seconds_per_element_[call.variant];
  allowance.timeouts +=
      std::min(count / kElementsInATimeout, pace > 0 ? kMostTimeouts : kMostTimeoutsAtUnknownPace) -
      1;
  allowance.least_seconds += kSlowdown * pace * count;
  return allowance;
}

void Patience::finish(const Call& call) {
  if (timed_)
    seconds_per_element_[call.variant] = timed_->seconds() / static_cast<double>(call.count);
}

Allowance Patience::begin_operation(int operation) {
  return operations_.insert(operation).second ? for_first_of_a_kind() : Allowance{};
}

}  // namespace castcheck
