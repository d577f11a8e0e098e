// A stretch of consecutive inputs whose expected results follow one small rule.
#pragma once

#include <array>

#include "castcheck/types.h"

namespace castcheck {

// Input `first + i` has the magnitude m = magnitude + direction * (i >> padding), in steps of the
// source, which divides into q whole steps of the target and a remainder r.
struct Piece {
  enum class Rule : std::uint8_t {
    constant,  // base
    rounding,  // base + unit * (q + up), where up is r > thresholds[q mod 2]
    hybrid,    // base + unit * up, where up is (the top 14 bits of r) >= m mod 2^14
  };

  std::uint32_t first = 0;
  std::uint32_t last = 0;
  Rule rule = Rule::constant;
  bool open = false;
  // An input's subclass is its index here. Under `rounding` that is 1 where r is 0, and 2 on a tie;
  // under `hybrid`, 1 where it goes up. Otherwise it is 0.
  std::array<CaseClass, 3> classes{};
  std::array<Flags, 3> flags{};

  std::uint64_t base = 0;
  std::uint64_t unit = 0;
  std::uint64_t mask = 0;  // of the target's codes
  std::uint32_t magnitude = 0;
  std::uint32_t direction = 1;  // or 2^32 - 1
  int padding = 0;              // of the source
  int shift = 0;                // the bits of r
  std::array<std::uint32_t, 2> thresholds{};
};

}  // namespace castcheck
