// The verdict in report.html, and what it covers. These claim only what the terminal does.
#pragma once

#include "reports/summary.h"

namespace castcheck {

// With the run's date and instruction sets.
std::string verdict_banner(const Report& report, const Summary& summary);

// What a reader must know before trusting the verdict.
std::string verdict_notices(const Summary& summary);

// The counts of each suite, the gaps and the policy.
std::string verdict_scope(const Report& report, const Summary& summary);

}  // namespace castcheck
