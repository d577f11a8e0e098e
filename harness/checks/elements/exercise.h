// Runs a target on a list of inputs, in many lengths, offsets and neighbourhoods, and judges it.
#pragma once

#include <span>

#include "harness/cases/boundary.h"
#include "harness/cases/case.h"
#include "harness/targets/target.h"
#include "reports/report.h"

namespace castcheck {

struct Exercise {
  std::span<const Conversion> cells;      // of one pair of formats
  std::span<const std::uint64_t> inputs;  // ascending and distinct
  const Policy& policy;
  std::uint64_t seed = 0;  // of the order and the positions
  bool long_call = false;
};

// Each reference result is computed once, and every variant of the target is judged against it.
Results exercise(Target& target, const Exercise& work);

// Whether a lone input also fills a long call, and a faulty cell is probed with further inputs, so
// that it can be diagnosed.
enum class Evidence : std::uint8_t { none, probe };

// Makes the case's one call on every variant, and in every way that the target offers flags.
Results exercise_case(Target& target, const ConversionCase& saved, const Policy& policy,
                      Evidence evidence);

// The same, with the witness of each wrong answer made as small as it can be.
Results exercise_and_shrink(Target& target, const ConversionCase& saved, const Policy& policy);

}  // namespace castcheck
