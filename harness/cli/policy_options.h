// The options that say how answers are judged.
#pragma once

#include "harness/cli/command.h"
#include "harness/targets/target.h"
#include "reports/policy.h"

namespace castcheck::cli {

Options policy_options();
Policy read_policy(const Arguments& arguments);
// The built-in target is always judged strictly.
Policy read_policy(const Arguments& arguments, const TargetSource& target);

}  // namespace castcheck::cli
