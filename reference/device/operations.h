// The operations that compute, each on one core.
#pragma once

#include "reference/device/device.h"

namespace castcheck::reference {

Outcome astype(Core& core, const Astype& op);
Outcome vcast(Core& core, const Vcast& op);
Outcome arithmetic(Core& core, Product product, const Arithmetic& op);

// Nothing for more than kLargestTensor.
std::optional<std::size_t> element_count(const std::vector<std::size_t>& shape);

Outcome overflows(const Overflows& op);
Outcome tiling(const Tiling& op);
Outcome is_float_equal(const IsFloatEqual& op);

inline Outcome truth(bool value) {
  return {.result = vector_of(Format::boolean, {value ? 1U : 0U})};
}

}  // namespace castcheck::reference
