// The verdict and its gaps, in the words that the terminal and every form of a report use.
#pragma once

#include "reports/report.h"

namespace castcheck {

// Something that a pass does not cover.
struct Gap {
  std::string_view kind;  // stable, for programs
  std::string text;       // a sentence
  bool leads = false;     // the verdict itself cannot be trusted yet
};

struct Summary {
  Verdict verdict = Verdict::pass;
  bool is_final = true;  // false for a shard
  std::string reason;    // "3 findings", "nothing was compared"
  // What keeps the run from a pass, whatever it found; empty for a run that failed in full.
  std::string_view unfinished;
  std::string advice;  // flags of ours that would account for the findings, or what to try next
  std::vector<Gap> gaps;
  std::vector<std::size_t> stale;    // known deviations, by index
  std::size_t unselected_cells = 0;  // of the standard ones
};

Summary summarize(const Report& report);

// "FAIL: 3 findings"
std::string verdict_line(const Summary& summary);

}  // namespace castcheck
