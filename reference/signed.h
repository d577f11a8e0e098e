// Sums, products and ratios of values, with signs and special values as IEEE 754 has them,
// unrounded.
#pragma once

#include "castcheck/reference.h"
#include "reference/exact.h"

namespace castcheck::reference {

// Of a finite value.
Exact signed_exact(const Value& value);

Value negated(Value value);
Value sum(const Value& a, const Value& b);
Value product(const Value& a, const Value& b);
// To more bits than f32 has, so that it rounds into that or any less as the exact one does.
Value ratio(const Value& a, const Value& b);
// Adding 0 leaves the sign of a zero, and a NaN as it is.
Value plus(const Value& value, int integer);

// By rint, with saturation off. An integer target wraps.
Result round_to(Format format, const Value& value, bool saturate = false);

}  // namespace castcheck::reference
