// A report for the terminal.
#pragma once

#include <string>

#include "model/text.h"
#include "reports/group_text.h"

namespace castcheck {

// The first bugs in full and the others in a line each, then the summary, with the verdict on the
// last line.
std::string report_to_text(const Report& report);

// How it ran, and what it counted.
std::string fact_rows(const Report& report);

// "250 passed, 6 mismatched, 0 open, 0 known"
std::string counts_text(const Counts& counts);

// The group's first finding in full, and a line on the rest.
std::string group_to_text(const Results& results, const FindingGroup& group);

// The call in which it showed, and the instruction set.
std::string where_text(const FindingKey& key, const Witness& witness);

// What is amiss with the finding's replay; empty if nothing is.
std::string_view replay_caveat(const Witness& witness);

// "was exercised and no longer matches; remove it"
std::string stale_text(const Report& report, std::size_t deviation);

}  // namespace castcheck
