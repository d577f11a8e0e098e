// Brings a target's device to any start, whichever starts the target itself knows.
#pragma once

#include "harness/targets/target.h"

namespace castcheck {

// A target that lacks this start gets one that it has, and then the bits in which the two differ,
// by set_ctrl_spr on each core. False if it lacks the product, or does not take those writes.
bool bring_to_start(Target& target, const DeviceSetup& setup, std::size_t variant);

}  // namespace castcheck
