// The inputs on which quantizers go wrong: largest magnitudes, and what fills their blocks.
#pragma once

#include <vector>

#include "model/blocks.h"

namespace castcheck {

// Positive codes on and beside every threshold of any rule of the family, in every binade.
// Ascending and distinct. The format's tensor scale is given, here and below.
std::vector<std::uint32_t> largest_magnitudes(Format from, const BlockFormat& format,
                                              std::uint64_t seed);

// The code of the greatest finite value at or below a magnitude.
std::uint32_t code_at_or_below(Format from, double magnitude);

// Codes of either sign and of less magnitude than the largest.
struct BlockFilling {
  std::uint32_t largest = 0;
  // Its scale's ties and values with their neighbours, and a few others. For hif4 they come in
  // eights, which keep to one inner scale or just reach the next.
  std::vector<std::uint32_t> codes;
  // The same without those that would give a like scale, were the largest overlooked.
  std::vector<std::uint32_t> far_below;
};

class BlockFillings {
 public:
  BlockFillings(Format from, const BlockFormat& format, std::uint64_t seed);

  // Each goes on through the ties from where the one before has stopped.
  BlockFilling next(std::uint32_t largest, std::size_t count);

 private:
  double unit_of(std::uint32_t largest) const;
  std::uint32_t draw(double unit, std::uint32_t largest);

  Format from_;
  BlockFormat format_;
  struct Point {
    double scaled;
    int steps;  // of the source, away from zero
    bool negative;
  };
  std::vector<Point> points_;
  std::uint64_t drawn_;
};

}  // namespace castcheck
