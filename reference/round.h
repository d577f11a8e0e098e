// Which of two neighbours a round mode takes.
#pragma once

#include <cstdint>

#include "castcheck/types.h"

namespace castcheck::reference {

// Of a magnitude, between the listed value at or below it and the next one.
enum class Position : std::uint8_t { on_lower, below_midpoint, midpoint, above_midpoint };

constexpr bool is_away_from_zero(Round mode, bool negative) {
  return mode == (negative ? Round::floor : Round::ceil);
}

// `hybrid` is answered as `round`, which is how its tininess is judged.
constexpr bool takes_upper(Round mode, Position position, bool negative, bool lower_rank_is_odd) {
  if (position == Position::on_lower) return false;
  switch (mode) {
    case Round::rint:
      return position == Position::midpoint ? lower_rank_is_odd : position > Position::midpoint;
    case Round::round:
    case Round::hybrid: return position >= Position::midpoint;
    case Round::floor:
    case Round::ceil: return is_away_from_zero(mode, negative);
    case Round::odd: return !lower_rank_is_odd;
    case Round::trunc: break;
  }
  return false;
}

}  // namespace castcheck::reference
