// Findings as known deviations, for --write-known.
#pragma once

#include "reports/report.h"

namespace castcheck {

// Deviations that cover the report's findings, after those of its own that are not stale.
std::vector<Deviation> deviations_for(const Report& report);

}  // namespace castcheck
