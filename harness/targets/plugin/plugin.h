// A shared library that implements castcheck/plugin.h, as a target.
#pragma once

#include "harness/targets/target.h"

namespace castcheck {

// Runs the library's code, so it is for workers only. A path without a slash is in the current
// folder. Throws std::runtime_error if the library cannot be loaded or makes an invalid offer.
std::unique_ptr<Target> open_plugin(const std::string& path);

}  // namespace castcheck
