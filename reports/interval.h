// A range of codes.
#pragma once

#include <compare>
#include <cstdint>

namespace castcheck {

struct Interval {
  std::uint64_t first = 0;
  std::uint64_t last = 0;

  friend auto operator<=>(const Interval&, const Interval&) = default;
};

}  // namespace castcheck
