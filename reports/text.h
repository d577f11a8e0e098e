// A report for the terminal.
#pragma once

#include <string>

#include "reports/groups.h"

namespace castcheck {

// The first findings, then the summary, with the verdict on the last line.
std::string report_to_text(const Report& report);

// The end of that text, and its last line.
std::string summary_rows(const Report& report);
std::string verdict_line(const Report& report);

// "250 passed, 6 mismatched, 0 open, 0 known"
std::string counts_text(const Counts& counts);

// One line: how many inputs were wrong, or what happened.
std::string headline(const Results& results, const FindingKey& key, const Finding& finding);

// The group's first finding in full, and a line on the rest.
std::string group_to_text(const Results& results, const FindingGroup& group);

// "tininess before rounding, flags ignored". Empty for the defaults.
std::string policy_text(const Policy& policy);

// Control characters and bytes that are not UTF-8 become \xNN, so that a target can neither steer
// the terminal nor spoil a file.
std::string printable(std::string_view text);

// "1 cell", "16,228 cells"
std::string counted(std::uint64_t count, std::string_view noun);

}  // namespace castcheck
