// Asks another program a short question, or starts this one again.
#pragma once

#include "harness/os/process.h"

namespace castcheck {

// What the command writes to its output, however it ends. Its errors are dropped.
std::string output_of(const std::vector<std::string>& command);

// Replaces this process by a new start with the same arguments, and `added` in its environment.
[[noreturn]] void restart_program(const Environment& added);

}  // namespace castcheck
