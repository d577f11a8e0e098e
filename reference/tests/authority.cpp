// Turns an authority's rounded value into a whole result, by the rules for overflow and specials.
#include "reference/tests/authority.h"

#include <numeric>
#include <random>

#include "model/cells.h"
#include "model/names.h"
#include "reference/tests/hard_inputs.h"

namespace castcheck::reference {
namespace {

using host::Real;

struct Expectation {
  Real value = 0;
  unsigned flags = 0;
  CaseClass case_class = CaseClass::exact;
  bool open = false;
};

CaseClass class_of(Format to, Real x, const Verdict& verdict, bool overflow) {
  if (std::isnan(x)) return CaseClass::nan;
  if (std::isinf(x)) return CaseClass::infinity;
  if (x == 0) return CaseClass::zero;
  if (overflow) return CaseClass::overflow;
  if (is_float(to) && std::fabs(x) < host::least_normal(to)) return CaseClass::tiny;
  if (verdict.tie) return CaseClass::tie;
  return verdict.value == x ? CaseClass::exact : CaseClass::rounded;
}

Expectation expected_bool(Real x) {
  return {.value = x == 0 ? Real{0} : Real{1},
          .case_class = class_of(Format::boolean, x, {.value = 1}, false)};
}

Expectation expected_integer(const Conversion& cell, Real x, const Verdict& verdict) {
  const bool ieee = cell.profile == Profile::ieee;
  if (std::isnan(x)) return {0, kInvalid, CaseClass::nan, ieee};
  const Real limited = std::clamp(verdict.value, host::lowest(cell.to), host::largest(cell.to));
  const bool outside = limited != verdict.value;
  const CaseClass case_class = class_of(cell.to, x, verdict, outside);
  if (!outside) return {limited == 0 ? 0 : limited, limited == x ? 0U : kInexact, case_class};

  const bool open = ieee && !cell.saturate && is_float(cell.from);
  if (cell.saturate || std::isinf(x)) return {limited, kInvalid, case_class, open};
  const auto low_bits = static_cast<std::uint64_t>(std::fmod(std::fabs(verdict.value), 0x1p64L));
  const std::uint64_t wrapped = (x < 0 ? 0 - low_bits : low_bits) & code_mask(cell.to);
  return {host::value_of(cell.to, wrapped), kInvalid, case_class, open};
}

Expectation expected_from_nan(const Conversion& cell, std::uint64_t input, Real x) {
  const bool ieee = cell.profile == Profile::ieee;
  if (host::layout(cell.to).nan_code == 0) return {0, kInvalid, CaseClass::nan, ieee};
  if (cell.saturate && !ieee && cell.to != Format::e8m0) return {0, kInvalid, CaseClass::nan};
  const bool signalling =
      has_ieee_nans(cell.from) && (input >> host::layout(cell.from).padding_bits &
                                   host::bit(host::layout(cell.from).mantissa_bits - 1)) == 0;
  return {x, signalling ? kInvalid : 0U, CaseClass::nan};
}

Expectation expected_float(const Conversion& cell, Real x, const Verdict& verdict) {
  const host::Layout target = host::layout(cell.to);
  const Real largest = host::largest(cell.to);
  const bool overflow = std::fabs(verdict.value) > largest;
  Expectation expected{verdict.value, 0, class_of(cell.to, x, verdict, overflow)};
  if (!overflow) {
    if (verdict.value != x) expected.flags = verdict.tiny ? kInexact | kUnderflow : kInexact;
    return expected;
  }

  const Real beyond = target.infinity_code != 0 ? host::kInfinity
                      : target.nan_code != 0    ? host::kNan
                                                : largest;
  const bool inward = std::isfinite(x) && (cell.round == Round::trunc || cell.round == Round::odd ||
                                           cell.round == (x < 0 ? Round::ceil : Round::floor));
  expected.value = std::copysign(cell.saturate || inward ? largest : beyond, x);
  expected.open =
      inward && !cell.saturate && cell.profile == Profile::ascend && !std::isfinite(beyond);
  expected.flags = std::isfinite(x)             ? kOverflow | kInexact
                   : std::isinf(expected.value) ? 0
                                                : kInvalid;
  return expected;
}

Expectation expected_unsigned(Conversion cell, Real x, const Verdict& verdict) {
  const bool ieee = cell.profile == Profile::ieee;
  cell.saturate = cell.saturate || (!ieee && cell.to == Format::e8m0);
  Expectation expected = expected_float(cell, std::fabs(x), verdict);
  const Real least = host::lowest(cell.to);
  if (x == 0) expected.value = least;
  if (x < 0 || (x == 0 && least > 0)) expected.flags = kInvalid;
  expected.open = expected.open || (ieee && x < least);
  return expected;
}

Expectation expected_result(const Conversion& cell, std::uint64_t input, Real x,
                            const Verdict& verdict) {
  if (cell.to == Format::boolean) return expected_bool(x);
  if (!is_float(cell.to)) return expected_integer(cell, x, verdict);
  if (std::isnan(x)) return expected_from_nan(cell, input, x);
  return is_unsigned_float(cell.to) ? expected_unsigned(cell, x, verdict)
                                    : expected_float(cell, x, verdict);
}

// Each value has one code, but for NaN, which must be canonical.
bool is_code_of(Format format, std::uint64_t code, Real value) {
  const bool negative = std::signbit(value) && host::keeps_negative_zero(format);
  if (std::isnan(value)) {
    const host::Layout fields = host::layout(format);
    return code == (fields.nan_code | (negative ? host::bit(fields.bits - 1) : 0))
                       << fields.padding_bits;
  }
  if (value == 0) return code == host::code_at(format, 0, negative);
  return code <= code_mask(format) && (code & padding_mask(format)) == 0 &&
         host::value_of(format, code) == value;
}

}  // namespace

void PrintTo(const Result& result, std::ostream* out) {
  *out << hex_digits(result.bits, 2) << ", flags " << flag_names(result.flags) << ", class "
       << name(result.case_class) << (result.open ? ", open" : ", binding");
}

std::vector<std::uint64_t> sample_inputs(Format from, Format to, int count) {
  if (info(from).bits <= 8) {
    std::vector<std::uint64_t> codes(code_mask(from) + 1);
    std::iota(codes.begin(), codes.end(), 0);
    return codes;
  }
  std::mt19937_64 engine(stable_key(from) * 100 + stable_key(to));
  const host::RandomBits next = std::ref(engine);
  std::vector<std::uint64_t> codes(count);
  for (std::uint64_t& code : codes) code = host::draw_input(from, to, next);
  return codes;
}

testing::AssertionResult agrees_with(const Authority& authority, Format from, Format to,
                                     Round round, const std::vector<std::uint64_t>& inputs) {
  for (const std::uint64_t input : inputs) {
    const Real x = host::value_of(from, input);
    const Real seen = is_unsigned_float(to) ? std::fabs(x) : x;
    const Verdict verdict = std::isfinite(x) && x != 0 ? authority(round, seen) : Verdict{seen};
    for (int variant = 0; variant < 4; ++variant) {
      const Conversion cell{from, to, round, variant % 2 == 1,
                            variant < 2 ? Profile::ieee : Profile::ascend};
      if (round == Round::hybrid && cell.profile == Profile::ieee) continue;
      const Expectation expected = expected_result(cell, input, x, verdict);
      const Result got = convert(cell, input);
      if (is_code_of(to, got.bits, expected.value) && got.flags == expected.flags &&
          got.case_class == expected.case_class && got.open == expected.open) {
        continue;
      }
      return testing::AssertionFailure()
             << describe(cell) << "\n  input     " << hex_code(from, input) << " (" << x
             << ")\n  expected  the value " << expected.value << ", flags "
             << flag_names(expected.flags) << ", class " << name(expected.case_class)
             << (expected.open ? ", open" : ", binding") << "\n  got       "
             << testing::PrintToString(got) << " (" << host::value_of(to, got.bits) << ")";
    }
  }
  return testing::AssertionSuccess();
}

}  // namespace castcheck::reference
