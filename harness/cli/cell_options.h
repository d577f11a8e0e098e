// CELL and CELLS on the command line.
#pragma once

#include "harness/cli/command.h"
#include "model/cells.h"

namespace castcheck::cli {

Options cell_options();
Conversion read_cell(const Arguments& arguments);

Options filter_options();
CellFilter read_filter(const Arguments& arguments);

}  // namespace castcheck::cli
