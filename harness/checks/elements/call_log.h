// The calls that a process has made, kept while looking for those that a fault needs before it.
#pragma once

#include "reports/results.h"

namespace castcheck {

class CallLog {
 public:
  explicit CallLog(FindingKey sought) : sought_(std::move(sought)) {}

  const FindingKey& sought() const { return sought_; }

  // Past a limit it forgets the older calls, but never the first few.
  void add(SavedCall call);
  std::uint64_t calls_made() const { return made_; }
  // What it has of the first `count` calls.
  std::vector<SavedCall> first(std::uint64_t count) const;

 private:
  FindingKey sought_;
  std::vector<std::pair<std::uint64_t, SavedCall>> calls_;  // by their number
  std::uint64_t made_ = 0;
  std::size_t codes_ = 0;
};

}  // namespace castcheck
