// report.md, for a pull request or a job's summary.
#pragma once

#include <string>

#include "reports/report.h"

namespace castcheck {

// The verdict, the causes, what was not checked, and the summary. It fits one GitHub comment.
std::string report_to_markdown(const Report& report);

}  // namespace castcheck
