// Turns a cell into the one or two kernel passes that compute it.
#pragma once

#include <optional>

#include "impl/step.h"

namespace castcheck::impl {

// The first of two steps, where no kernel converts the pair directly. It writes 32-bit floats
// that give the same results and flags as the inputs would; its own flags are not used.
std::optional<Step> plan_preparation(const Conversion& cell);

// The step that writes the results and flags.
Step plan_result(const Conversion& cell);

// `table` has 256 entries: of 64 bits if `target_size` is 8, else of 32.
Step plan_look_up(Format from, std::size_t target_size, const void* table);

}  // namespace castcheck::impl
