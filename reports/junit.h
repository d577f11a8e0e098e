// junit.xml, for CI systems.
#pragma once

#include <string>

#include "reports/report.h"

namespace castcheck {

// A test case for each pair of formats and each check. Some case fails or has an error whenever the
// verdict is not a pass.
std::string report_to_junit(const Report& report);

}  // namespace castcheck
