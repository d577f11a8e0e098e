#include "reference/exact.h"

#include <algorithm>

namespace castcheck::reference {

Exact operator+(const Exact& a, const Exact& b) {
  const int exponent = std::min(a.exponent, b.exponent);
  return {a.significand * power_of_two(a.exponent - exponent) +
              b.significand * power_of_two(b.exponent - exponent),
          exponent};
}

Exact operator-(const Exact& a, const Exact& b) { return a + Exact{-b.significand, b.exponent}; }

Exact operator*(const Exact& a, const Exact& b) {
  return {a.significand * b.significand, a.exponent + b.exponent};
}

bool operator<(const Exact& a, const Exact& b) { return (a - b).significand.sign() < 0; }

}  // namespace castcheck::reference
