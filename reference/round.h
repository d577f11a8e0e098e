// Which of two neighbours a round mode takes.
#pragma once

#include <cstdint>

#include "model/stochastic.h"

namespace castcheck::reference {

// Of a magnitude, between the listed value at or below it and the next one.
enum class Position : std::uint8_t { on_lower, below_midpoint, midpoint, above_midpoint };

constexpr bool is_away_from_zero(Round mode, bool negative) {
  return mode == (negative ? Round::floor : Round::ceil);
}

// `hybrid` is answered as `round`, and a stochastic mode as `rint`: so their tininess is judged.
constexpr bool takes_upper(Round mode, Position position, bool negative, bool lower_rank_is_odd) {
  if (position == Position::on_lower) return false;
  switch (is_stochastic(mode) ? Round::rint : mode) {
    case Round::rint:
      return position == Position::midpoint ? lower_rank_is_odd : position > Position::midpoint;
    case Round::round:
    case Round::hybrid: return position >= Position::midpoint;
    case Round::floor:
    case Round::ceil: return is_away_from_zero(mode, negative);
    case Round::odd: return !lower_rank_is_odd;
    default: break;
  }
  return false;
}

// The least R with which a mode with given bits takes the upper neighbour; 2^N if none does.
// `fraction` is the share of the step, in units of 2^-64 and rounded to odd.
constexpr std::uint64_t flip_point(Round mode, std::uint64_t fraction) {
  const int bits = random_bits(mode);
  const std::uint64_t whole = fraction >> (64 - bits);
  const std::uint64_t rest = fraction << bits;
  constexpr std::uint64_t kHalf = std::uint64_t{1} << 63;
  Position position = rest < kHalf ? Position::below_midpoint : Position::above_midpoint;
  if (rest == 0) position = Position::on_lower;
  if (rest == kHalf) position = Position::midpoint;
  const bool up = takes_upper(fraction_rounding(mode), position, false, whole % 2 == 1);
  return (std::uint64_t{1} << bits) - (whole + (up ? 1 : 0));
}

}  // namespace castcheck::reference
