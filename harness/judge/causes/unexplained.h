// What can still be said of wrong answers that no theory gives, so that one bug's findings can be
// told from another's.
#pragma once

#include "harness/judge/causes/theory.h"

namespace castcheck {

// Wrong answers that lie together.
struct Cluster {
  std::uint64_t first_rank = 0;
  Cause cause;  // with no id
};

// Ascending, and at least one. The rows must ascend by rank, and not be empty.
std::vector<Cluster> clusters_of(const CellEvidence& evidence, Aspect aspect,
                                 std::span<const Row> unexplained);

// For a scope that is cut to measure.
std::vector<std::uint32_t> marks_of(const CellEvidence& evidence, const Scope& scope,
                                    std::span<const Row> claimed);

}  // namespace castcheck
