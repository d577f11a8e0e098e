// The reference against MPFR, for every target that is a precision and an exponent range.
#include <gtest/gtest.h>
#include <mpfr.h>
#include <rapidcheck/gtest.h>

#include "reference/tests/any_format.h"
#include "reference/tests/authority.h"

namespace castcheck::reference {
namespace {

using host::Real;

struct MpfrNumber {
  explicit MpfrNumber(mpfr_prec_t precision) { mpfr_init2(value, precision); }
  MpfrNumber(const MpfrNumber&) = delete;
  MpfrNumber& operator=(const MpfrNumber&) = delete;
  ~MpfrNumber() { mpfr_clear(value); }

  mpfr_t value;
};

enum class Grid { integers, with_subnormals, unbounded_exponent };

Real round_in_mpfr(Format to, Grid grid, mpfr_srcptr x, mpfr_rnd_t direction) {
  if (grid == Grid::integers) {
    MpfrNumber integer(64);
    mpfr_rint(integer.value, x, direction);
    return mpfr_get_ld(integer.value, MPFR_RNDN);
  }
  const host::Layout target = host::layout(to);
  MpfrNumber rounded(target.mantissa_bits + 1);
  const int ternary = mpfr_set(rounded.value, x, direction);
  if (grid == Grid::with_subnormals) {
    const mpfr_exp_t usual = mpfr_get_emin();
    mpfr_set_emin(target.least_normal_exponent - target.mantissa_bits + 1);
    mpfr_subnormalize(rounded.value, mpfr_check_range(rounded.value, ternary, direction),
                      direction);
    mpfr_set_emin(usual);
  }
  return mpfr_get_ld(rounded.value, MPFR_RNDN);
}

// MPFR lacks ties-away and round-to-odd, so those two choose between its directed results.
Verdict verdict_on_grid(Format to, Grid grid, Round round, Real x) {
  MpfrNumber exact(64);
  mpfr_set_ld(exact.value, x, MPFR_RNDN);
  const Real inner = round_in_mpfr(to, grid, exact.value, MPFR_RNDZ);
  if (inner == x) return {x};
  const Real outer = round_in_mpfr(to, grid, exact.value, MPFR_RNDA);
  const bool tie = inner + outer == 2 * x;
  switch (round) {
    case Round::floor: return {round_in_mpfr(to, grid, exact.value, MPFR_RNDD), tie};
    case Round::ceil: return {round_in_mpfr(to, grid, exact.value, MPFR_RNDU), tie};
    case Round::trunc: return {inner, tie};
    case Round::odd: return {std::fmod(inner / (outer - inner), 2) == 1 ? inner : outer, tie};
    default:
      if (tie && round == Round::round) return {outer, tie};
      return {round_in_mpfr(to, grid, exact.value, MPFR_RNDN), tie};
  }
}

Verdict mpfr_verdict(Format from, Format to, Round round, Real x) {
  if (!is_float(to) || (from == to && is_standard(to) && host::layout(to).bits >= 16)) {
    return verdict_on_grid(to, Grid::integers, round, x);
  }
  Verdict verdict = verdict_on_grid(to, Grid::with_subnormals, round, x);
  const Real least_normal = host::least_normal(to);
  verdict.tiny =
      std::fabs(x) < least_normal &&
      std::fabs(verdict_on_grid(to, Grid::unbounded_exponent, round, x).value) < least_normal;
  return verdict;
}

void expect_mpfr_agrees(Format from, Format to, int count) {
  const std::vector<std::uint64_t> inputs = sample_inputs(from, to, count);
  const Authority mpfr = [=](Round round, Real x) { return mpfr_verdict(from, to, round, x); };
  for (const Round round : kGeneralModes) EXPECT_TRUE(agrees_with(mpfr, from, to, round, inputs));
}

TEST(Mpfr, AgreesFromEveryFormatIntoEveryFixedFieldFloat) {
  for (const FormatInfo& from : kStandardFormats) {
    for (const FormatInfo& to : kStandardFormats) {
      if (is_plain_float(to.format)) expect_mpfr_agrees(from.format, to.format, 200);
    }
  }
}

TEST(Mpfr, AgreesFromEveryFormatIntoEveryIntegerAndBool) {
  for (const FormatInfo& from : kStandardFormats) {
    for (const FormatInfo& to : kStandardFormats) {
      if (!is_float(to.format)) expect_mpfr_agrees(from.format, to.format, 200);
    }
  }
}

TEST(Mpfr, AgreesInDepthBetweenTheWideFormats) {
  for (const Format from : {Format::f64, Format::f32, Format::i64, Format::u64}) {
    for (const Format to : {Format::f64, Format::f32, Format::f16, Format::bf16, Format::i64}) {
      expect_mpfr_agrees(from, to, 1500);
    }
  }
}

// MPFR's subnormals need a mantissa, and it knows no other low end.
RC_GTEST_PROP(Mpfr, AgreesOnGeneratedFormats, ()) {
  const TemporaryFormats forgotten;
  const Format from = parse_format(*host::any_format_name());
  const Format to = parse_format(*host::any_format_name());
  RC_PRE(!is_float(to) || (info(to).mantissa_bits > 0 && info(to).low == Low::subnormal));
  const Authority mpfr = [=](Round round, Real x) { return mpfr_verdict(from, to, round, x); };
  const Round round =
      *rc::gen::elementOf(std::vector(std::begin(kGeneralModes), std::end(kGeneralModes)));
  const auto verdict = agrees_with(mpfr, from, to, round, sample_inputs(from, to, 16));
  if (!verdict) RC_FAIL(verdict.message());
}

}  // namespace
}  // namespace castcheck::reference
