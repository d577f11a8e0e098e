// Turns a cell into the one or two kernel passes that compute it.
#pragma once

#include <optional>

#include "impl/step.h"

namespace castcheck::impl {

// The first of two steps, where no kernel converts the pair directly. It writes f32 values that
// give the same results and flags as the inputs would; its own flags are not used.
std::optional<Step> plan_preparation(const Conversion& cell);

// The step that writes the results and flags.
Step plan_result(const Conversion& cell);

}  // namespace castcheck::impl
