// A simulated Verilog module as a target. It serves every cell that its ports can carry.
#pragma once

#include "harness/targets/target.h"
#include "harness/targets/verilog/design.h"

namespace castcheck {

// Runs the module's code, so it is for workers only.
std::unique_ptr<Target> open_verilog(std::shared_ptr<const Design> design);

}  // namespace castcheck
