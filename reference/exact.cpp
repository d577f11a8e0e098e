#include "reference/exact.h"

#include <algorithm>

namespace castcheck::reference {

Exact operator+(const Exact& a, const Exact& b) {
  const int exponent = std::min(a.exponent, b.exponent);
  return {(a.significand << (a.exponent - exponent)) + (b.significand << (b.exponent - exponent)),
          exponent};
}

Exact operator-(const Exact& a, const Exact& b) { return a + Exact{-b.significand, b.exponent}; }

Exact operator*(const Exact& a, const Exact& b) {
  return {a.significand * b.significand, a.exponent + b.exponent};
}

bool operator<(const Exact& a, const Exact& b) { return (a - b).significand.sign() < 0; }

Exact quotient(const Exact& a, const Exact& b, int bits) {
  if (a.significand.is_zero()) return {0};
  const int lead = static_cast<int>(msb(a.significand)) - static_cast<int>(msb(b.significand));
  const int extra_bits = std::max(bits - lead, 0);
  Integer whole;
  Integer rest;
  divide_qr(a.significand << extra_bits, b.significand, whole, rest);
  return {2 * whole + (rest.is_zero() ? 0 : 1), a.exponent - b.exponent - extra_bits - 1};
}

}  // namespace castcheck::reference
