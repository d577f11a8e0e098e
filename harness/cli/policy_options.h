// The options that say how answers are judged.
#pragma once

#include "harness/cli/command.h"
#include "reports/policy.h"

namespace castcheck::cli {

Options policy_options();
Policy read_policy(const Arguments& arguments);

}  // namespace castcheck::cli
