// Makes a failing case smaller for as long as it fails in the same way.
#pragma once

#include <functional>

#include "harness/cases/case.h"

namespace castcheck {

// Fewer elements, offset 0, and fewer set bits.
ConversionCase shrink(ConversionCase saved,
                      const std::function<bool(const ConversionCase&)>& fails);

// Fewer steps and operands.
Scenario shrink(Scenario scenario, const std::function<bool(const Scenario&)>& fails);

}  // namespace castcheck
