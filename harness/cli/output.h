// How every checking command ends: --out, the text on standard output, the exit status.
#pragma once

#include "harness/cli/command.h"
#include "reports/report.h"

namespace castcheck::cli {

Options output_options();

// Comes first, so that an earlier pass cannot stand in for a command that fails to start.
void retire_earlier_output(const Arguments& arguments);

// Call before the work, so that a folder that cannot take the report is found early.
void prepare_output(const Arguments& arguments);

// Returns the exit status. Without --out, cases are saved only if `cases_otherwise` is a folder.
int publish(Report report, const Arguments& arguments, const std::string& cases_otherwise = "");

}  // namespace castcheck::cli
