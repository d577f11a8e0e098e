// Exact binary numbers of any size.
#pragma once

#include <boost/multiprecision/cpp_int.hpp>
#include <utility>

namespace castcheck::reference {

using Integer = boost::multiprecision::number<boost::multiprecision::cpp_int_backend<>,
                                              boost::multiprecision::et_off>;

// significand * 2^exponent. Most uses hold a magnitude, with the sign beside it.
struct Exact {
  Integer significand;
  int exponent = 0;
};

inline Integer power_of_two(int exponent) { return Integer(1) << exponent; }

// The e with 2^e <= x < 2^(e+1), for x > 0.
inline int binade(const Exact& x) { return static_cast<int>(msb(x.significand)) + x.exponent; }

// floor(x / 2^exponent), for x >= 0.
inline Integer whole_steps(const Exact& x, int exponent) {
  if (x.exponent >= exponent) return x.significand << (x.exponent - exponent);
  return x.significand >> (exponent - x.exponent);
}

Exact operator+(const Exact& a, const Exact& b);
Exact operator-(const Exact& a, const Exact& b);
Exact operator*(const Exact& a, const Exact& b);
bool operator<(const Exact& a, const Exact& b);

// a / b, for a >= 0 and b > 0. If it has no end, it is cut after at least `bits` bits and gets a
// last bit set. So it rounds to fewer bits as the exact quotient does.
Exact quotient(const Exact& a, const Exact& b, int bits);
inline constexpr int kQuotientBits = 32;  // enough for f32

inline Exact midpoint(const Exact& a, const Exact& b) {
  Exact sum = a + b;
  --sum.exponent;
  return sum;
}

// What a code stands for.
struct Value {
  enum class Kind { finite, infinity, quiet_nan, signalling_nan };

  Kind kind = Kind::finite;
  bool negative = false;
  Exact magnitude;            // of a finite value
  std::uint64_t payload = 0;  // the mantissa of an IEEE NaN, from the top bit down

  bool is_finite() const { return kind == Kind::finite; }
  bool is_infinity() const { return kind == Kind::infinity; }
  bool is_nan() const { return !is_finite() && !is_infinity(); }
  bool is_zero() const { return is_finite() && magnitude.significand.is_zero(); }
};

inline Value finite(bool negative, Exact magnitude) {
  return {Value::Kind::finite, negative, std::move(magnitude)};
}

}  // namespace castcheck::reference
