// A command that speaks the protocol of docs/protocol.md, as a target.
#pragma once

#include "harness/targets/target.h"

namespace castcheck {

// Throws TargetFailure if the command cannot start.
std::unique_ptr<Target> open_process(const std::string& command, double timeout_seconds);

// The same protocol, with the interpreter that started this program: see os/caller.h.
std::unique_ptr<Target> open_in_caller(double timeout_seconds);

}  // namespace castcheck
