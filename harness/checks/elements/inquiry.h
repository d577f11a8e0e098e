// Asks a target about a failing cell again, to find the causes of its findings.
#pragma once

#include "harness/judge/causes/diagnosis.h"
#include "harness/targets/target.h"

namespace castcheck {

struct Inquiry {
  Conversion cell;
  const Policy& policy;
  std::span<const std::uint64_t> inputs;  // the level's, whatever part of them this run had
  std::function<bool(std::uint64_t input)> was_counted;
};

// The findings must be of the cell, and have answers. Throws TargetFailure if the first calls fail.
void inquire(Target& target, const Inquiry& inquiry, const CellFindings& findings);

}  // namespace castcheck
