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
  const std::size_t kinds = called_.size() + operations_.size() + block_paces_.size();
  return {kTimeouts, kinds == 1 ? kLeastSecondsAtFirst : 0};
}

Allowance Patience::begin_call(bool is_first, std::size_t count, double& pace) {
  // A long call gets time by the target's own pace, so that a real hang in it does not take hours.
  constexpr double kMostTimeouts = 3;
  constexpr double kMostTimeoutsAtUnknownPace = 30;
  constexpr double kSlowdown = 8;
  timed_.reset();
  if (!is_first && count >= kShortestTimedCall) timed_ = TimedCall{count, &pace};

  Allowance allowance = is_first ? for_first_of_a_kind() : Allowance{};
  if (count <= kElementsInATimeout) return allowance;
  const auto elements = static_cast<double>(count);
  allowance.timeouts += std::min(elements / kElementsInATimeout,
                                 pace > 0 ? kMostTimeouts : kMostTimeoutsAtUnknownPace) -
                        1;
  allowance.least_seconds += kSlowdown * pace * elements;
  return allowance;
}

Allowance Patience::begin(const Call& call) {
  const Kind kind(call.cell, call.flags_mode, call.variant);
  const bool is_first = std::exchange(last_called_, kind) != kind && called_.insert(kind).second;
  return begin_call(is_first, call.count, seconds_per_element_[call.variant]);
}

Allowance Patience::begin(const BlockCall& call) {
  const auto [entry, is_first] = block_paces_.try_emplace(name(call.cell));
  return begin_call(is_first, call.shape.count(), entry->second);
}

void Patience::finish() {
  if (timed_) *timed_->pace = timed_->watch.seconds() / static_cast<double>(timed_->count);
}

Allowance Patience::begin_operation(int operation) {
  return operations_.insert(operation).second ? for_first_of_a_kind() : Allowance{};
}

}  // namespace castcheck
