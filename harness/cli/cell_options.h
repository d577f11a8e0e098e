// CELL and CELLS on the command line.
#pragma once

#include <set>

#include "harness/cli/command.h"
#include "model/cells.h"
#include "reference/device/ctrl.h"
#include "reports/report.h"

namespace castcheck::cli {

Options cell_options();
// Warns on standard error of a --sat that --ctrl overrules.
Conversion read_cell(const Arguments& arguments);

// For arguments that have --ctrl.
reference::Ctrl read_ctrl(const Arguments& arguments);
reference::SaturationChoice read_saturation_choice(const Arguments& arguments);

Options filter_options();
CellFilter read_filter(const Arguments& arguments);

// --suite, among those `offered`. Without it, a filter on cells or inputs means conversions alone,
// and no filter means all.
std::set<Suite> read_suites(const Arguments& arguments, const std::vector<Suite>& offered);

}  // namespace castcheck::cli
