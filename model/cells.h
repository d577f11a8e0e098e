// The matrix of cells, and filters on it.
#pragma once

#include <string>
#include <vector>

#include "model/standard.h"

namespace castcheck {

// Of the registry, which may grow.
inline constexpr std::size_t kRoundCount = 7;
inline constexpr std::size_t kProfileCount = 2;
inline constexpr std::size_t kCaseClassCount = 8;

// Throws std::invalid_argument, with the reason, unless the cell exists.
void require_exists(const Conversion& cell);

// An empty list allows all that is standard.
struct CellFilter {
  std::vector<Format> from;
  std::vector<Format> to;
  std::vector<Round> round;
  std::vector<bool> saturate;
  std::vector<Profile> profile;

  bool matches(const Conversion& cell) const;
  bool empty() const;
};

// Each combination of the filter's lists that exists. They ascend, so a pair's cells are adjacent.
std::vector<Conversion> cells_of(const CellFilter& filter);

// The same, but throws std::invalid_argument if there is none.
std::vector<Conversion> select_cells(const CellFilter& filter);

// "f32 -> f16  rint  sat=off  ieee"
std::string describe(const Conversion& cell);

// "--from f32 --to f16 --round rint --sat off --profile ieee"
std::string command_line_flags(const Conversion& cell);

}  // namespace castcheck
