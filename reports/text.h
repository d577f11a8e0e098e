// A report for the terminal.
#pragma once

#include <string>

#include "model/text.h"
#include "reports/groups.h"

namespace castcheck {

// The first findings, then the summary, with the verdict on the last line.
std::string report_to_text(const Report& report);

// How it ran, and what it counted.
std::string fact_rows(const Report& report);

// "250 passed, 6 mismatched, 0 open, 0 known"
std::string counts_text(const Counts& counts);

// One line: how many inputs were wrong, or what happened.
std::string headline(const Results& results, const FindingKey& key, const Finding& finding);

// The group's first finding in full, and a line on the rest.
std::string group_to_text(const Results& results, const FindingGroup& group);

// "tininess before rounding, flags ignored". Empty for the defaults.
std::string policy_text(const Policy& policy);

}  // namespace castcheck
