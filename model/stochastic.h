// The stochastic round modes. Those with given bits have fixed numbers but no enumerators.
#pragma once

#include <array>
#include <cstdint>

#include "castcheck/types.h"

namespace castcheck {

inline constexpr int kMostRandomBits = 32;
inline constexpr int kFirstGivenBitsMode = 32;

// How sr-a, sr-b and sr-c round the scaled fraction to an integer.
inline constexpr std::array kFractionRoundings = {Round::trunc, Round::round, Round::rint};

// sr-a:N, sr-b:N or sr-c:N.
constexpr bool takes_random_bits(Round round) {
  const int index = static_cast<int>(round) - kFirstGivenBitsMode;
  return index >= 0 && index < kMostRandomBits * static_cast<int>(kFractionRoundings.size());
}

constexpr bool is_stochastic(Round round) {
  return round == Round::stochastic || takes_random_bits(round);
}

// `variant` is 0 for sr-a, 1 for sr-b and 2 for sr-c.
constexpr Round with_given_bits(int variant, int bits) {
  return static_cast<Round>(kFirstGivenBitsMode + variant * kMostRandomBits + bits - 1);
}

// N; 0 for any other mode.
constexpr int random_bits(Round round) {
  return takes_random_bits(round) ? static_cast<int>(round) % kMostRandomBits + 1 : 0;
}

// The greatest R.
constexpr std::uint32_t random_mask(Round round) {
  return static_cast<std::uint32_t>((std::uint64_t{1} << random_bits(round)) - 1);
}

// Only for a mode that takes random bits.
constexpr Round fraction_rounding(Round round) {
  return kFractionRoundings[(static_cast<int>(round) - kFirstGivenBitsMode) / kMostRandomBits];
}

}  // namespace castcheck
