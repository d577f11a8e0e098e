// A report for the terminal.
#pragma once

#include <string>

#include "reports/report.h"

namespace castcheck {

// The first findings, then the summary, with the verdict on the last line.
std::string report_to_text(const Report& report);

std::string finding_to_text(const Results& results, const FindingKey& key, const Finding& finding);

// Control characters become \xNN, so that a target cannot steer the terminal.
std::string printable(std::string_view text);

// "1 cell", "16,228 cells"
std::string counted(std::uint64_t count, std::string_view noun);

}  // namespace castcheck
