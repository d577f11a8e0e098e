// report.html: one file that needs no network. Its parts are in html/.
#pragma once

#include <string>

#include "reports/report.h"

namespace castcheck {

// Stays under 5 MB by leaving findings out, and says so.
std::string report_to_html(const Report& report);

}  // namespace castcheck
