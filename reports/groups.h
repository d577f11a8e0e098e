// Findings that tell the same story, so that one cause across many cells is shown once.
#pragma once

#include "reports/report.h"

namespace castcheck {

using FindingEntry = std::pair<const FindingKey, Finding>;

// The clearest finding comes first.
using FindingGroup = std::vector<const FindingEntry*>;

// By cause where one fits; otherwise by pair of formats, class and fault. The widest group first.
std::vector<FindingGroup> group_findings(const Results& results);

// "f32 -> f16"
std::string pair_of(const Conversion& cell);

// The cell, or the check's name.
std::string subject_of(const FindingKey& key);

// A name for a finding that is the same in every run, and safe as a file's name.
std::string signature(const FindingKey& key);

// "rounds twice, through f32 (explains all 64 sampled mismatches and all 990 sampled matches)",
// or how much the best explanation explains. Empty for a fault with no answer.
std::string cause_text(const FindingKey& key, const Cause& cause);

// "5 more findings in 3 cells of f64 -> bf16, f64 -> f16". Empty for a group of one.
std::string rest_of_group_text(const FindingGroup& group);

}  // namespace castcheck
