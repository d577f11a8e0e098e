// The experiments that would settle what the device model only assumes. See docs/evidence.md.
#pragma once

#include <string>

#include "model/device.h"

namespace castcheck {

// A device script, with what each answer would mean in its comments. It has the experiments that
// the product can run, and no results.
std::string unknowns_script(Product product, Start start);

}  // namespace castcheck
