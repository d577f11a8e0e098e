// The matrix of cells, and filters on it.
#pragma once

#include <string>
#include <vector>

#include "castcheck/types.h"

namespace castcheck {

inline constexpr std::size_t kRoundCount = 7;
inline constexpr std::size_t kCaseClassCount = 8;

// Every cell, in ascending order, so that the cells of one pair are adjacent.
const std::vector<Conversion>& all_cells();

// Throws std::invalid_argument, with the reason, unless the cell exists.
void require_exists(const Conversion& cell);

// An empty list allows everything.
struct CellFilter {
  std::vector<Format> from;
  std::vector<Format> to;
  std::vector<Round> round;
  std::vector<bool> saturate;
  std::vector<Profile> profile;

  bool matches(const Conversion& cell) const;
  bool empty() const;
};

// Throws std::invalid_argument if the filter matches no cell.
std::vector<Conversion> select_cells(const CellFilter& filter);

// "f32 -> f16  rint  sat=off  ieee"
std::string describe(const Conversion& cell);

// "--from f32 --to f16 --round rint --sat off --profile ieee"
std::string command_line_flags(const Conversion& cell);

}  // namespace castcheck
