// A command that speaks the protocol of docs/protocol.md, as a target.
#pragma once

#include "harness/targets/target.h"

namespace castcheck {

// Throws TargetFailure if the command cannot start.
std::unique_ptr<Target> open_process(const std::string& command, double timeout_seconds);

}  // namespace castcheck
