#include <algorithm>

#include "model/device_names.h"
#include "model/format.h"
#include "reference/decode.h"
#include "reference/device/operations.h"
#include "reference/encode.h"
#include "reference/signed.h"

namespace castcheck::reference {
namespace {

Exact epsilon(Format format) { return {1, -info(format).mantissa_bits}; }

bool value_overflows(const Value& value, Format target) {
  if (value.is_nan()) return !has_nan(target);
  if (value.is_infinity()) return !has_infinity(target);
  if (value.is_zero()) return false;
  if (value.negative && target == Format::e8m0) return true;
  return decode(target, largest_code(target, value.negative)).magnitude < value.magnitude;
}

bool is_negligible(const Value& imaginary, Format component) {
  return imaginary.is_finite() && imaginary.magnitude < epsilon(component);
}

Integer integer_of(Format format, std::uint64_t code) {
  return signed_exact(decode(format, code)).significand;
}

std::uint64_t fit(Format format, const Integer& value, bool clamp) {
  return round_to(format, finite(value.sign() < 0, {abs(value)}), clamp).bits;
}

Integer modulo(const Integer& value, const Integer& modulus) {
  return (value % modulus + modulus) % modulus;
}

Outcome host_tiling(const Tiling& op, const Integer& x, const Integer& y) {
  const bool aligns =
      op.helper == TilingHelper::floor_align || op.helper == TilingHelper::ceil_align;
  if (y.is_zero()) return {.result = vector_of(op.format, {aligns ? 0 : fit(op.format, x, true)})};

  const bool divides = (x % y).is_zero();
  const bool positive = x.sign() == y.sign();
  Integer quotient = x / y;  // toward zero
  bool open = false;
  if (op.helper == TilingHelper::floor_div || op.helper == TilingHelper::floor_align) {
    open = !divides && !positive;
  } else {
    if (!divides && positive) ++quotient;
    open = aligns && y.sign() < 0;
  }
  return {.result = vector_of(op.format, {fit(op.format, aligns ? quotient * y : quotient, true)}),
          .open = {open}};
}

Outcome kernel_tiling(const Tiling& op, const Integer& x, const Integer& y) {
  if (y.is_zero()) {
    return refused(std::string(name(op.helper)) + " divides by zero; the host helpers accept 0");
  }
  const Integer modulus = power_of_two(info(op.format).bits <= 16 ? 32 : 64);
  const Integer quotient = modulo(x + y - 1, modulus) / modulo(y, modulus);
  const bool aligns = op.helper == TilingHelper::kernel_ceil_align;
  Outcome outcome{
      .result = vector_of(op.format, {fit(op.format, aligns ? quotient * y : quotient, false)})};
  const TilingHelper twin = aligns ? TilingHelper::ceil_align : TilingHelper::ceil_div;
  const Tensor on_host = host_tiling({twin, op.format}, x, y).result;
  if (on_host == outcome.result) return outcome;
  outcome.open = {true};
  outcome.why_open = "the kernel's formula does not give the true ceiling here; " +
                     std::string(name(twin)) + " gives " +
                     integer_of(op.format, on_host.codes[0]).str();
  return outcome;
}

}  // namespace

Outcome overflows(const Overflows& op) {
  using Kind = DataType::Kind;
  if (op.source.kind == Kind::other || op.target.kind == Kind::other) return truth(true);
  for (const DataType& type : {op.source, op.target}) {
    if (type.kind == Kind::complex && type.format != Format::f32 && type.format != Format::f64) {
      return refused("a complex type has f32 or f64 parts, not " + std::string(name(type.format)));
    }
  }
  if (value_overflows(decode(op.source.format, op.real), op.target.format)) return truth(true);
  if (op.source.kind == Kind::real) return truth(false);
  const Value imaginary = decode(op.source.format, op.imaginary);
  return truth(op.target.kind == Kind::complex ? value_overflows(imaginary, op.target.format)
                                               : !is_negligible(imaginary, op.source.format));
}

Outcome tiling(const Tiling& op) {
  if (!is_integer(op.format) || info(op.format).bits < 8) {
    return refused(std::string(name(op.helper)) + " does not take " + std::string(name(op.format)) +
                   "; it takes i8 u8 i16 u16 i32 u32 i64 u64");
  }
  const Integer x = integer_of(op.format, op.x);
  const Integer y = integer_of(op.format, op.y);
  return op.helper >= TilingHelper::kernel_ceil_div ? kernel_tiling(op, x, y)
                                                    : host_tiling(op, x, y);
}

Outcome is_float_equal(const IsFloatEqual& op) {
  if (op.format != Format::f32 && op.format != Format::f64) {
    return refused("is_float_equal does not take " + std::string(name(op.format)) +
                   "; it takes f32 f64");
  }
  const Value a = decode(op.format, op.a);
  const Value b = decode(op.format, op.b);
  if (a.is_nan() || b.is_nan()) return truth(false);
  if (a.is_infinity() || b.is_infinity()) {
    return truth(a.is_infinity() && b.is_infinity() && a.negative == b.negative);
  }
  const Value difference = decode(op.format, round_to(op.format, sum(a, negated(b))).bits);
  return truth(difference.is_finite() && !(epsilon(op.format) < difference.magnitude));
}

}  // namespace castcheck::reference
