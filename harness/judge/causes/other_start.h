// A log is often taken in a real kernel, and judged as if from reset.
#pragma once

#include "harness/scripts/script.h"
#include "reports/policy.h"

namespace castcheck {

// Says which other start explains the log's mismatches; empty if none does. A log can use one
// line's result in another, so `read_from` must read it again.
std::string other_start_note(const Policy& policy, const Script& log,
                             const std::function<Script(Start)>& read_from);

}  // namespace castcheck
