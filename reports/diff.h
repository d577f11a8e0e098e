// What changed between two reports.
#pragma once

#include <string>
#include <vector>

#include "reports/report.h"

namespace castcheck {

// In the order shown. Those up to `lost` are regressions.
enum class Change : std::uint8_t {
  incomplete,  // the new run
  added,
  worse,
  stale,  // a known deviation
  lost,   // coverage
  changed,
  not_rerun,  // the finding is gone, but the new run could have missed it
  known,      // the finding is gone, because a known deviation covers it
  fixed,
  not_compared,
  counts_only,  // a report from the first release has no digests of its answers
};

struct Difference {
  Change change = Change::added;
  std::string text;
};

std::vector<Difference> diff_reports(const Report& before, const Report& after);

bool has_regression(const std::vector<Difference>& differences);

// Unless `all`, only the first few of each kind. The verdict is on the last line.
std::string diff_to_text(const std::vector<Difference>& differences, bool all);

}  // namespace castcheck
