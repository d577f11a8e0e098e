// What two runs have in common, and so what may be said of a difference between their reports.
#pragma once

#include "reports/report.h"

namespace castcheck {

// What one report did in a cell or a check.
struct Effort {
  Counts counts;
  bool supported = true;
  bool exhaustive = false;
  bool flags_checked = false;
  std::string settings;
  std::uint64_t inputs_hash = 0;
};

Effort effort_in(const Report& report, const Conversion& cell);
Effort effort_in(const Report& report, const CheckKey& key);
Effort effort_in(const Report& report, const FindingKey& key);

// Of the finding's own class, where it has one.
Counts counts_near(const Report& report, const FindingKey& key);

bool lacks_variant(const Report& report, const std::string& variant);

// A scenario counts only if the target has all of its operations, or fails before one that it
// lacks. So for a partial device the count moves with the seed, and falls when a fault is mended.
bool is_patchy(const Effort& effort, Suite suite);

struct TwoRuns {
  const Report& before;
  const Report& after;

  bool same_level() const;
  bool other_seed() const;
  // The new run then has the old one's inputs, and more where a later release has added some.
  bool same_plan() const;
  bool same_inputs(const FindingKey& key) const;
  // Positions in a buffer follow the seed even where the inputs do not.
  bool same_trials(const FindingKey& key) const;
  bool has_digests() const;
  bool same_judging(const FindingKey& key) const;
  // Whether every wrong answer of the one has its counterpart in the other.
  bool is_comparable(const FindingKey& key) const;
  // Whether the new run sent all that the old one did.
  bool covers_old_trials(const FindingKey& key) const;
  // Empty if nothing is lost.
  std::string loss(const Effort& old, const Effort& now, Suite suite) const;
  bool was_rerun(const FindingKey& key, const Finding& finding) const;
  // Empty if the two runs' answers in the key's cell or check were all compared.
  std::string_view why_not_compared(FindingKey key) const;
};

}  // namespace castcheck
