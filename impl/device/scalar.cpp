#include "impl/device/scalar.h"

#include <array>

#include "impl/device/integers.h"
#include "impl/device/refusal.h"
#include "impl/device/soft_float.h"
#include "model/standard.h"

namespace castcheck::impl {
namespace {

std::uint64_t convert_one(const Conversion& conversion, std::uint64_t code, InstructionSet set) {
  std::uint64_t result = 0;
  convert(conversion, &code, &result, 1, set);
  return result;
}

// Exact for every float. An integer that f64 lacks is cut toward zero.
SoftFloat as_soft_float(Format format, std::uint64_t code, InstructionSet set) {
  if (has_ieee_nans(format)) return unpack_ieee(format, code);
  return unpack_ieee(Format::f64, convert_one({format, Format::f64, Round::trunc}, code, set));
}

// A format's limits, each cut toward zero to an f64 and to an integer. No value of those two kinds
// lies between a limit and its cut, so comparing with the cut is exact.
struct ClosedRange {
  SoftFloat least;
  SoftFloat greatest;
  Int128 least_whole = 0;
  Int128 greatest_whole = 0;
};

ClosedRange closed_range(Format format) {
  const InstructionSet set = InstructionSet::portable;
  if (!is_float(format)) {
    const Int128 least = least_integer(format);
    const Int128 greatest = greatest_integer(format);
    return {as_soft_float(format, wrapped_code(format, least), set),
            as_soft_float(format, wrapped_code(format, greatest), set), least, greatest};
  }
  constexpr std::uint64_t kLargestF64 = 0x7FEFFFFFFFFFFFFF;
  const std::uint64_t code =
      convert_one({Format::f64, format, Round::trunc, true}, kLargestF64, set);
  const SoftFloat greatest = as_soft_float(format, code, set);
  const Int128 whole = convert_one({format, Format::u64, Round::trunc, true}, code, set);
  if (!has_sign(format)) return {{}, greatest, 0, whole};
  return {-greatest, greatest, -whole, whole};
}

bool real_overflows(Format from, std::uint64_t code, Format to, InstructionSet set) {
  static const auto ranges = [] {
    std::array<ClosedRange, kStandardFormats.size()> all;
    for (std::size_t i = 0; i < all.size(); ++i) all[i] = closed_range(kStandardFormats[i].format);
    return all;
  }();
  const ClosedRange& range = ranges[static_cast<std::size_t>(to)];
  if (!is_float(from)) {
    const Int128 value = integer_value(from, code);
    return value < range.least_whole || value > range.greatest_whole;
  }
  const SoftFloat value = as_soft_float(from, code, set);
  if (value.kind == SoftFloat::Kind::nan) return !has_nan(to);
  if (value.kind == SoftFloat::Kind::infinite) return !has_infinity(to);
  return magnitude_less(value.negative ? range.least : range.greatest, value);
}

SoftFloat epsilon_of(Format format) {
  return {SoftFloat::Kind::finite, false, -info(format).mantissa_bits,
          std::uint64_t{1} << SoftFloat::kLeadingBit};
}

void require_data_type(const DataType& type) {
  require_known("kind of data type", type.kind, DataType::Kind::other);
  require_known(type.format);
  if (type.kind == DataType::Kind::complex && type.format > Format::f32) {
    refuse("there is no complex type of ", type.format, " parts; they are f32 or f64");
  }
}

std::uint64_t kernel_tile(const Tiling& tiling, Int128 x, Int128 y) {
  if (y == 0) refuse(tiling.helper, " cannot divide by 0; only the host's four helpers can");
  const Format word = info(tiling.format).bits <= 16 ? Format::u32 : Format::u64;
  const std::uint64_t divisor = wrapped_code(word, y);
  const std::uint64_t quotient = wrapped_code(word, x + y - 1) / divisor;
  const bool aligns = tiling.helper == TilingHelper::kernel_ceil_align;
  return (aligns ? quotient * divisor : quotient) & code_mask(tiling.format);
}

}  // namespace

bool overflows(const Overflows& query, InstructionSet set) {
  using enum DataType::Kind;
  if (query.source.kind == other || query.target.kind == other) return true;
  require_data_type(query.source);
  require_data_type(query.target);
  const Format from = query.source.format;
  const Format to = query.target.format;
  if (real_overflows(from, query.real, to, set)) return true;
  if (query.source.kind == real) return false;
  if (query.target.kind == complex) return real_overflows(from, query.imaginary, to, set);
  const SoftFloat imaginary = unpack_ieee(from, query.imaginary);
  return imaginary.kind == SoftFloat::Kind::nan || !magnitude_less(imaginary, epsilon_of(from));
}

std::uint64_t tile(const Tiling& tiling) {
  using enum TilingHelper;
  const TilingHelper helper = tiling.helper;
  const Format format = tiling.format;
  require_known("tiling helper", helper, kernel_ceil_align);
  require_known(format);
  if (!is_whole_byte_integer(format)) {
    refuse(helper, " does not take ", format, "; it takes i8 u8 i16 u16 i32 u32 i64 u64");
  }
  const Int128 x = integer_value(format, tiling.x);
  const Int128 y = integer_value(format, tiling.y);
  if (helper == kernel_ceil_div || helper == kernel_ceil_align) return kernel_tile(tiling, x, y);

  const bool aligns = helper == floor_align || helper == ceil_align;
  if (y == 0) return aligns ? 0 : wrapped_code(format, x);
  Int128 quotient = x / y;
  const bool was_cut_downward = quotient * y != x && (x < 0) == (y < 0);
  if (was_cut_downward && (helper == ceil_div || helper == ceil_align)) ++quotient;
  return clamped_code(format, aligns ? quotient * y : quotient);
}

bool is_float_equal(const IsFloatEqual& query) {
  const Format format = query.format;
  require_known(format);
  if (format != Format::f32 && format != Format::f64) {
    refuse("is_float_equal does not take ", format, "; it takes f32 f64");
  }
  const SoftFloat a = unpack_ieee(format, query.a);
  const SoftFloat b = unpack_ieee(format, query.b);
  if (a.kind == SoftFloat::Kind::nan || b.kind == SoftFloat::Kind::nan) return false;
  if (a.kind == SoftFloat::Kind::infinite && b.kind == a.kind) return a.negative == b.negative;
  // Epsilon's code is even, so everything up to the midpoint above it rounds to it or below.
  SoftFloat midpoint = epsilon_of(format);
  midpoint.significand |= midpoint.significand >> (info(format).mantissa_bits + 1);
  return !magnitude_less(midpoint, a + -b);
}

}  // namespace castcheck::impl
