// The cells that the device's casts compute.
#pragma once

#include <set>

#include "castcheck/types.h"

namespace castcheck {

// Every path and mode of astype and vcast, under every CTRL setting, argument and unsigned reading.
std::set<Conversion> device_cells();

}  // namespace castcheck
