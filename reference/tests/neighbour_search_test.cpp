// The reference against a walk along the sorted list of a small format's values.
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <numeric>
#include <set>

#include "reference/tests/any_format.h"
#include "reference/tests/authority.h"

namespace castcheck::reference {
namespace {

using host::Real;

struct SmallTarget {
  Format format;
  Real past_largest;  // the next value if the exponent had no limit
};

constexpr SmallTarget kSmallTargets[] = {
    {Format::e5m2, 65536},    {Format::e4m3fn, 480}, {Format::e5m2fnuz, 65536},
    {Format::e4m3fnuz, 256},  {Format::e3m2, 32},    {Format::e2m3, 8},
    {Format::e2m1, 8},        {Format::e1m2, 2},     {Format::hif4, 2},
    {Format::e8m0, 0x1p128L}, {Format::hif8, 49152},
};

std::vector<Real> list_values(const SmallTarget& target) {
  std::set<Real> values = {target.past_largest};
  const int padding = info(target.format).padding_bits;
  for (std::uint64_t code = 0; code <= code_mask(target.format) >> padding; ++code) {
    const Real value = host::value_of(target.format, code << padding);
    if (std::isfinite(value)) values.insert(std::fabs(value));
  }
  return {values.begin(), values.end()};
}

struct Neighbours {
  Real low;
  Real high;
  bool low_is_even;
};

// For a magnitude from the first listed value up to, but not at, the last.
Neighbours walk_to(const std::vector<Real>& values, Real magnitude) {
  const Real* low = values.data();
  while (low[1] <= magnitude) ++low;
  return {low[0], low[1], (low - values.data()) % 2 == 0};
}

Real choose(const Neighbours& around, Round round, Real x) {
  const Real magnitude = std::fabs(x);
  if (magnitude == around.low) return x;
  const Real midpoint = (around.low + around.high) / 2;
  bool up = false;
  switch (round) {
    case Round::rint:
      up = magnitude == midpoint ? !around.low_is_even : magnitude > midpoint;
      break;
    case Round::round: up = magnitude >= midpoint; break;
    case Round::floor: up = x < 0; break;
    case Round::ceil: up = x > 0; break;
    case Round::odd: up = around.low_is_even; break;
    default: break;
  }
  return std::copysign(up ? around.high : around.low, x);
}

// With an unbounded exponent, the value before the least normal is half a normal step below it,
// and its significand is all ones. With low=zero the least normal follows a power of two.
bool tiny_after_rounding(Format to, Round round, Real x) {
  const Real normal = host::least_normal(to);
  if (std::fabs(x) >= normal) return false;
  const host::Layout fields = host::layout(to);
  if (fields.mantissa_bits == 0) return true;
  const bool second = fields.low == Low::zero;
  const Real power = std::ldexp(Real{1}, fields.least_normal_exponent);
  const Real before = second ? power : normal - std::ldexp(normal, -fields.mantissa_bits - 1);
  return std::fabs(x) < before || std::fabs(choose({before, normal, second}, round, x)) < normal;
}

Verdict search_verdict(Format to, const std::vector<Real>& values, Round round, Real x) {
  const Real magnitude = std::fabs(x);
  if (magnitude >= values.back()) return {x};
  if (magnitude < values.front()) return {.value = values.front(), .tiny = true};  // no zero
  if (values.front() > 0 && info(to).mantissa_bits == 0 && round == Round::rint)
    round = Round::round;
  const Neighbours around = walk_to(values, magnitude);
  return {choose(around, round, x), 2 * magnitude == around.low + around.high,
          tiny_after_rounding(to, round, x)};
}

Verdict hybrid_verdict(Format from, const std::vector<Real>& values, Real x) {
  Verdict verdict = search_verdict(Format::hif8, values, Round::round, x);
  const Real magnitude = std::fabs(x);
  if (magnitude < 0x1p-23L || (magnitude >= 0.125 && magnitude < 16) || magnitude >= 49152) {
    return verdict;
  }
  const Neighbours around = walk_to(values, magnitude);
  const Real p = (magnitude - around.low) / (around.high - around.low);
  const Real s = std::ldexp(magnitude, (from == Format::f32 ? 23 : 10) - std::ilogb(magnitude));
  const bool up = from == Format::f32 ? std::floor(p * 16384) >= std::fmod(s, 16384)
                                      : std::floor(p * 4) >= 2 * std::fmod(s, 2) + 1;
  verdict.value = std::copysign(up ? around.high : around.low, x);
  return verdict;
}

// Each value, midpoint and three-quarter point, with the source's codes on either side.
std::vector<std::uint64_t> inputs_around(Format from, const std::vector<Real>& values) {
  std::vector<std::uint64_t> inputs;
  for (std::size_t i = 0; i + 1 < values.size(); ++i) {
    for (const Real fraction : {0.5, 0.75, 1.0}) {
      const Real point = values[i] + fraction * (values[i + 1] - values[i]);
      const std::uint64_t rank = host::rank_at_or_below(from, point);
      for (const std::uint64_t near : {rank - 1, rank, rank + 1}) {
        inputs.push_back(host::code_at(from, near, false));
        inputs.push_back(host::code_at(from, near, true));
      }
    }
  }
  return inputs;
}

void expect_search_agrees(Format from, Format to, const std::vector<Real>& values,
                          const std::vector<std::uint64_t>& inputs) {
  const Authority search = [&](Round round, Real x) {
    return search_verdict(to, values, round, x);
  };
  for (const Round round : kGeneralModes) EXPECT_TRUE(agrees_with(search, from, to, round, inputs));
}

void expect_hybrid_agrees(Format from, const std::vector<std::uint64_t>& inputs) {
  const std::vector<Real> values = list_values({Format::hif8, 49152});
  const Authority formula = [&](Round, Real x) { return hybrid_verdict(from, values, x); };
  EXPECT_TRUE(agrees_with(formula, from, Format::hif8, Round::hybrid, inputs));
}

TEST(NeighbourSearch, AgreesFromEveryFormatIntoEverySmallFloat) {
  for (const SmallTarget& target : kSmallTargets) {
    const std::vector<Real> values = list_values(target);
    for (const FormatInfo& from : kStandardFormats) {
      expect_search_agrees(from.format, target.format, values,
                           sample_inputs(from.format, target.format, 200));
    }
  }
}

TEST(NeighbourSearch, AgreesAroundEveryValueAndMidpoint) {
  for (const SmallTarget& target : kSmallTargets) {
    const std::vector<Real> values = list_values(target);
    for (const Format from : {Format::f64, Format::f32}) {
      expect_search_agrees(from, target.format, values, inputs_around(from, values));
    }
  }
}

RC_GTEST_PROP(NeighbourSearch, AgreesOnGeneratedFormats, ()) {
  const TemporaryFormats forgotten;
  const Format from = parse_format(*host::any_format_name());
  const Format to = parse_format(*host::any_float_descriptor(8));
  const std::vector<Real> values =
      list_values({to, host::magnitude_at(to, host::largest_rank(to) + 1)});
  const Authority search = [&](Round round, Real x) {
    return search_verdict(to, values, round, x);
  };
  const Round round =
      *rc::gen::elementOf(std::vector(std::begin(kGeneralModes), std::end(kGeneralModes)));
  const auto verdict = agrees_with(search, from, to, round, sample_inputs(from, to, 16));
  if (!verdict) RC_FAIL(verdict.message());
}

TEST(NeighbourSearch, HybridFollowsItsFormulaFromEveryF16) {
  std::vector<std::uint64_t> inputs(65536);
  std::iota(inputs.begin(), inputs.end(), 0);
  expect_hybrid_agrees(Format::f16, inputs);
}

TEST(NeighbourSearch, HybridFollowsItsFormulaFromF32) {
  std::vector<std::uint64_t> inputs = sample_inputs(Format::f32, Format::hif8, 5000);
  // The low 14 bits are the threshold. The bits that it is compared with lie 6 to 10 places higher,
  // so those patterns that equal their own shift, and their neighbours, sit on the edge.
  for (std::uint64_t exponent = 127 - 25; exponent <= 127 + 16; ++exponent) {
    for (std::uint64_t top = 0; top < 512; top += 73) {
      for (int shift = 6; shift <= 10; ++shift) {
        std::uint64_t significand = host::bit(23) | top << 14;
        for (int pass = 0; pass < 3; ++pass) significand |= (significand >> shift) % 16384;
        const std::uint64_t edge = exponent << 23 | significand % host::bit(23);
        inputs.insert(inputs.end(), {edge - 1, edge, edge + 1, edge | host::bit(31)});
      }
    }
  }
  expect_hybrid_agrees(Format::f32, inputs);
}

}  // namespace
}  // namespace castcheck::reference
