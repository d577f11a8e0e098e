#include "reference/signed.h"

#include "reference/placement.h"

namespace castcheck::reference {

Exact signed_exact(const Value& value) {
  const Exact& x = value.magnitude;
  return {value.negative ? -x.significand : x.significand, x.exponent};
}

Value negated(Value value) {
  value.negative = !value.negative;
  return value;
}

Value sum(const Value& a, const Value& b) {
  const bool opposite_infinities = a.is_infinity() && b.is_infinity() && a.negative != b.negative;
  if (a.is_nan() || b.is_nan() || opposite_infinities) return {Value::Kind::quiet_nan};
  if (a.is_infinity()) return a;
  if (b.is_infinity()) return b;
  const Exact total = signed_exact(a) + signed_exact(b);
  // An exact zero is -0 only as the sum of two of them.
  const bool negative = total.significand.sign() < 0 || (a.negative && b.negative);
  return finite(negative, {abs(total.significand), total.exponent});
}

Value product(const Value& a, const Value& b) {
  const bool has_infinity = a.is_infinity() || b.is_infinity();
  if (a.is_nan() || b.is_nan() || (has_infinity && (a.is_zero() || b.is_zero()))) {
    return {Value::Kind::quiet_nan};
  }
  if (has_infinity) return {Value::Kind::infinity, a.negative != b.negative};
  return finite(a.negative != b.negative, a.magnitude * b.magnitude);
}

Value ratio(const Value& a, const Value& b) {
  if (b.is_zero()) return product(a, {Value::Kind::infinity, b.negative});
  if (b.is_infinity()) return product(a, finite(b.negative, {0}));
  if (!a.is_finite() || !b.is_finite()) return product(a, b);
  return finite(a.negative != b.negative, quotient(a.magnitude, b.magnitude, kQuotientBits));
}

Value plus(const Value& value, int integer) {
  if (integer == 0 || value.is_nan()) return value;
  return sum(value, finite(integer < 0, {std::abs(integer)}));
}

Result round_to(Format format, const Value& value, bool saturate) {
  // The source of this cell only has to differ from its target. Saturating in `ascend` also
  // clamps infinity and turns NaN into +0.
  const Conversion cell{Format::boolean, format, Round::rint, saturate, Profile::ascend};
  return conclude(cell, place(value, format)).result;
}

}  // namespace castcheck::reference
