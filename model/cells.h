// The matrix of cells, and filters on it.
#pragma once

#include <string>
#include <vector>

#include "model/standard.h"
#include "model/stochastic.h"

namespace castcheck {

inline constexpr std::size_t kCaseClassCount = 8;

// Throws std::invalid_argument, with the reason, unless the cell exists.
void require_exists(const Conversion& cell);
// The same, and unless it is one for `convert`, or for `convert_stochastic`.
void require_no_random_bits(const Conversion& cell);
void require_given_bits(const Conversion& cell);

// What seeds and digests take in place of a number, so that they do not depend on the order in
// which names were met. What is standard keeps its number.
std::uint64_t stable_key(Format format);
std::uint64_t stable_key(Profile profile);

// For sets and maps of formats or profiles that must come in the same order in every process.
struct StableOrder {
  template <class Named>
  bool operator()(Named a, Named b) const {
    return std::is_lt(detail::stable_order(a, b));
  }
};

// An empty list allows all that is standard.
struct CellFilter {
  std::vector<Format> from;
  std::vector<Format> to;
  std::vector<Round> round;
  std::vector<bool> saturate;
  std::vector<Profile> profile;

  bool matches(const Conversion& cell) const;
  // For a cell that something else has named: an empty list allows anything.
  bool admits(const Conversion& cell) const;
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
