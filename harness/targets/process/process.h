// A command that speaks the protocol of docs/protocol.md, as a target.
#pragma once

#include "harness/targets/target.h"

namespace castcheck {

// `flags` select it on a command line. Opening it throws TargetFailure if the command cannot start.
TargetSource process_target(const std::string& command, double timeout_seconds, std::string flags);

}  // namespace castcheck
