// What a target offers, for a person to read.
#pragma once

#include <string>

#include "harness/targets/target.h"

namespace castcheck {

// Its name, cells, products and operations. It is asked in a worker. Throws if it cannot be opened.
std::string describe_offers(const TargetSource& source, double timeout_seconds);

}  // namespace castcheck
