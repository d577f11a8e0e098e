// The two cast instructions, under a value of CTRL.
#pragma once

#include "impl/device/tensors.h"

namespace castcheck::impl {

Computed astype(const Astype& cast, std::uint64_t ctrl, InstructionSet set);
Computed vcast(const Vcast& cast, std::uint64_t ctrl, Product product, InstructionSet set);

}  // namespace castcheck::impl
