// The judge of device and scalar outcomes.
#pragma once

#include "model/device.h"
#include "reports/report.h"

namespace castcheck {

struct Comparison {
  Counts counts;  // by element; a refusal, or an operation that gives nothing, counts once
  std::optional<Fault> fault;
  std::string difference;        // the first, in words; or how the call failed
  std::uint32_t wrong_hash = 0;  // of the wrong elements
  std::uint32_t open_hash = 0;   // of the open ones other than the built-in
};

// `expected` is the reference's. Any refusal matches any refusal.
Comparison compare(const Policy& policy, const Outcome& expected, const Outcome& got);

}  // namespace castcheck
