// Exact numbers as doubles, for choosing inputs and describing answers. Nothing is judged by them.
#pragma once

#include <cmath>

#include "reference/exact.h"

namespace castcheck {

inline double approximately(const reference::Exact& x) {
  return std::ldexp(x.significand.convert_to<double>(), x.exponent);
}

}  // namespace castcheck
