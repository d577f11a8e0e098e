// One entry for each bug: findings that tell the same story, in any cell, pair or class.
#pragma once

#include "reports/report.h"

namespace castcheck {

// A finding, or a part of one that is split.
struct FindingEntry {
  FindingKey key;
  const Finding* finding = nullptr;
};

// The clearest finding comes first.
using FindingGroup = std::vector<FindingEntry>;

// The widest group first.
std::vector<FindingGroup> group_findings(const Results& results);

// "f32 -> f16"
std::string pair_of(const Conversion& cell);

// The cell, or the check's name.
std::string subject_of(const FindingKey& key);

// The pair of formats, the block cell, or the operation that a check is named after.
std::string family_of(const FindingKey& key);

// A name for a finding that is the same in every run, and safe as a file's name.
std::string signature(const FindingKey& key);

}  // namespace castcheck
