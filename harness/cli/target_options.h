// TARGET on the command line.
#pragma once

#include "harness/cli/command.h"
#include "harness/targets/target.h"

namespace castcheck::cli {

Options target_options();

// The built-in implementation if no other is named.
TargetSource read_target(const Arguments& arguments);
double read_timeout(const Arguments& arguments);

}  // namespace castcheck::cli
