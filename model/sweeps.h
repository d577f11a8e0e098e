// Which cells the exhaustive level sweeps.
#pragma once

#include "model/format.h"
#include "model/stochastic.h"

namespace castcheck {

// A narrower source has so few codes that the ordinary checks take them all. Padding counts, so a
// sweep shows that it is ignored.
constexpr bool can_be_swept(const Conversion& cell) {
  const int bits = info(cell.from).bits;
  return bits > 16 && bits <= 32 && !is_stochastic(cell.round);
}

}  // namespace castcheck
