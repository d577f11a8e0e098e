// Element-wise add, sub and mul, under a value of CTRL.
#pragma once

#include "impl/device/tensors.h"

namespace castcheck::impl {

Computed calculate(const Arithmetic& arithmetic, std::uint64_t ctrl, Product product,
                   InstructionSet set);

}  // namespace castcheck::impl
