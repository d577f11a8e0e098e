#include "model/cells.h"
#include "reference/decode.h"
#include "reference/encode.h"
#include "reference/placement.h"
#include "reference/ranks.h"

namespace castcheck::reference {
namespace {

Placement::Kind kind_of(const Value& value) {
  switch (value.kind) {
    case Value::Kind::infinity: return Placement::Kind::infinity;
    case Value::Kind::quiet_nan: return Placement::Kind::quiet_nan;
    case Value::Kind::signalling_nan: return Placement::Kind::signalling_nan;
    case Value::Kind::finite: break;
  }
  return value.is_zero() ? Placement::Kind::zero : Placement::Kind::number;
}

Neighbour neighbour_at(Format to, bool negative, const Integer& rank) {
  const bool out_of_range = rank > largest_rank(to, negative);
  if (!out_of_range) return {encode(to, negative, static_cast<std::uint64_t>(rank))};
  if (is_float(to)) return {0, true};
  return {encode(to, negative, static_cast<std::uint64_t>(rank & code_mask(to))), true,
          rank > largest_rank(Format::i32, negative)};
}

Position approach_to_normal(Format to, const Exact& x) {
  const int least = least_normal_exponent(to);
  const int precision = mantissa_bits_in_binade(to, least) + 1;
  // Below a power of two the steps are half as long.
  const int step = least - precision + (in_first_gap(to, x) ? 1 : 0);
  const bool in_last_step = whole_steps(x, step) + 1 == whole_steps(least_normal(to), step);
  return in_last_step ? position_in_step(x, step) : Position::on_lower;
}

bool reaches_hybrid_threshold(Format from, const Exact& x, const Bracket& around) {
  // floor(p * 2^bits), where p is the fraction of the step that x has covered.
  const auto fraction = [&](int bits) {
    return whole_steps(x, around.step_exponent - bits) % power_of_two(bits);
  };
  const Integer normalised = whole_steps(x, binade(x) - info(from).mantissa_bits);
  if (from == Format::f32) return fraction(14) >= normalised % power_of_two(14);
  return fraction(2) >= 2 * (normalised % 2) + 1;
}

void place_for_hybrid(Format from, const Exact& x, Placement& placed) {
  if (binade(x) < -23) return;
  if (binade(x) >= -3 && binade(x) < 4) {
    placed.hybrid_rule = HybridRule::as_round;
    placed.hybrid_takes_upper = placed.position >= Position::midpoint;
  } else {
    placed.hybrid_rule = HybridRule::threshold;
    placed.hybrid_takes_upper = reaches_hybrid_threshold(from, x, bracket(Format::hif8, x));
  }
}

// The neighbours are integers, written in the float format.
void place_among_integers(Format format, const Exact& x, Placement& placed) {
  const Bracket around = bracket(Format::u64, x);
  placed.position = around.position;
  placed.lower_rank_is_odd = bit_test(around.lower_rank, 0);
  const auto integer = [&](const Integer& n) {
    return neighbour_at(format, placed.negative, bracket(format, {n}).lower_rank);
  };
  placed.lower = integer(around.lower_rank);
  placed.upper = integer(around.lower_rank + 1);
}

Placement place_value(const Value& value, Format to, bool with_fraction) {
  Placement placed{.payload = value.payload, .kind = kind_of(value), .negative = value.negative};
  if (!value.is_finite()) return placed;

  const Exact& x = value.magnitude;
  const Bracket around = bracket(to, x);
  placed.position = around.position;
  placed.lower_rank_is_odd = bit_test(around.lower_rank, 0);
  placed.lower = neighbour_at(to, value.negative, around.lower_rank);
  placed.upper = neighbour_at(to, value.negative, around.lower_rank + 1);
  if (with_fraction) placed.fraction = fraction_of_step(to, x, around);
  if (is_float(to) && !value.is_zero() && is_below_least_normal(to, x)) {
    placed.below_least_normal = true;
    placed.approach_to_normal = approach_to_normal(to, x);
  }
  return placed;
}

}  // namespace

Placement place(const Value& value, Format to) { return place_value(value, to, true); }

std::uint64_t round_into(Format to, const Value& value, Round round, bool saturate) {
  const Conversion cell{to == Format::f64 ? Format::f32 : Format::f64, to, round, saturate};
  return conclude(cell, Rules{}, place_value(value, to, false)).result.bits;
}

Placement place(Format from, Format to, std::uint64_t input) {
  const Value value = decode(from, input);
  Placement placed = place_value(value, to, exists({from, to, Round::stochastic}));
  if (placed.kind != Placement::Kind::number) return placed;
  placed.subnormal_input = is_float(from) && is_below_least_normal(from, value.magnitude);
  if (rounds_to_integral(from, to)) place_among_integers(to, value.magnitude, placed);
  if (exists({from, to, Round::hybrid, false, Profile::ascend})) {
    place_for_hybrid(from, value.magnitude, placed);
  }
  return placed;
}

}  // namespace castcheck::reference
