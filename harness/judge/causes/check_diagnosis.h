// From a check's failing and passing scenarios to the causes of its finding.
#pragma once

#include "harness/judge/causes/device_explanations.h"

namespace castcheck {

struct SampledScenario : TriedScenario {
  std::uint64_t wrong = 0;  // results that the finding counted for it
  std::string difference;
};

// Plays the scenarios on the target again, judged by each explanation in turn. The first failing
// one must be the finding's witness.
void diagnose_check(Target& target, const CheckKey& check, std::span<const SampledScenario> failing,
                    std::span<const SampledScenario> passing, Finding& finding);

// check_marks.cpp: for failures that nothing explains. `share` of the check's scenarios fail.
Cause unknown_check_cause(const CheckKey& check, std::span<const SampledScenario* const> failing,
                          double share);

// The sorts of value that `overflows` must tell apart.
enum class OperandKind : std::uint8_t { nan, infinity, zero, limit, too_low, too_high, within };
OperandKind operand_kind(const Overflows& op);

}  // namespace castcheck
