// The scalar helpers. They need no device.
#pragma once

#include <cstdint>

#include "castcheck/convert.h"
#include "model/device.h"

namespace castcheck::impl {

bool overflows(const Overflows& query, InstructionSet set);
std::uint64_t tile(const Tiling& tiling);
bool is_float_equal(const IsFloatEqual& query);

}  // namespace castcheck::impl
