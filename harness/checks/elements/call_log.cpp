#include "harness/checks/elements/call_log.h"

namespace castcheck {

void CallLog::add(SavedCall call) {
  constexpr std::size_t kMostCodes = 3'000'000;
  constexpr std::ptrdiff_t kNeverForgotten = 64;
  codes_ += call.inputs.size() + 1;
  calls_.emplace_back(made_++, std::move(call));
  if (codes_ <= kMostCodes) return;
  const auto first = calls_.begin() + kNeverForgotten;
  auto end = first;
  for (; codes_ > kMostCodes / 2; ++end) codes_ -= end->second.inputs.size() + 1;
  calls_.erase(first, end);
}

std::vector<SavedCall> CallLog::first(std::uint64_t count) const {
  std::vector<SavedCall> calls;
  for (const auto& [number, call] : calls_) {
    if (number < count) calls.push_back(call);
  }
  return calls;
}

}  // namespace castcheck
