// report.json, and the same encoding for the results of one work unit.
#pragma once

#include <string>
#include <string_view>

#include "reports/report.h"

namespace castcheck {

inline constexpr int kReportVersion = 1;

std::string report_to_json(const Report& report);
std::string results_to_json(const Results& results);  // on one line

// These throw std::runtime_error with the cause.
Report report_from_json(std::string_view text);
Results results_from_json(std::string_view text);

}  // namespace castcheck
