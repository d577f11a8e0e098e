// The answers of one cell that a cause is tested on.
#pragma once

#include <span>

#include "harness/cases/boundary.h"
#include "harness/judge/causes/explanations.h"

namespace castcheck {

struct CountedAnswer {
  Sample answer;
  std::uint32_t times = 0;  // that the run counted it; 0 if it was asked only to test a cause
  // The narrowest vector that leaves it to a loop's tail; 0 if none does.
  std::uint32_t tail_width = 0;
  std::optional<std::uint64_t> index;  // among a file's answers
};

// Values are explained first, and then the flags of the values that are right.
enum class Aspect : std::uint8_t { values, flags };

struct Row : CountedAnswer {
  reference::Placement x;
  reference::Result right;
  std::uint64_t rank = 0;  // of the input's magnitude; infinity and NaN come last
  std::uint32_t regions = 0;

  bool is_nan() const { return x.kind >= reference::Placement::Kind::quiet_nan; }
};

struct CellEvidence {
  Conversion cell;
  const Policy& policy;
  std::vector<Row> rows;    // by rank
  bool is_of_calls = true;  // whose outputs start as the complement of the right ones

  Row row_of(const CountedAnswer& observed) const;
  // With no answers yet: one row, or in a mode with given bits one for each R to try.
  std::vector<Row> rows_asking(std::uint64_t input) const;
  void add(std::span<const Row> more);

  Trace trace_of(const Row& row) const {
    return {cell, policy.tininess, policy.notexact, row.answer.input, row.x, row.right,
            0,    row.answer.got};
  }
  // Whether the row says anything of that aspect.
  bool binds(Aspect aspect, const Row& row) const;
  bool agrees(Aspect aspect, const Row& row, const reference::Result& predicted) const;
};

// The run's findings lack what known deviations cover. `of_flags` is what wrong flags count as.
void uncount_known(const CellEvidence& evidence, std::span<Row> rows, Fault of_flags);

// At most `limit` of the rows' indices, with an equal share for each class, sign and place.
std::vector<std::size_t> spread_of(const CellEvidence& evidence,
                                   std::span<const std::size_t> indices, std::size_t limit);

// What an output holds before a call.
std::uint64_t unwritten_code(Format format, std::uint64_t right);

// Of a code, to the precision of a double.
double approximate_value(Format format, std::uint64_t code);
double approximate_magnitude(Format format, std::uint64_t rank);

std::uint64_t rank_of(Format format, std::uint64_t code);

}  // namespace castcheck
