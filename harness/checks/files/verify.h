// Judges answers that came in files.
#pragma once

#include "harness/judge/causes/search.h"
#include "harness/vectors/answers.h"
#include "harness/vectors/manifest.h"
#include "reports/report.h"

namespace castcheck {

// Finds the causes too. Returns how many answers there were.
std::uint64_t judge_answers(Answers& answers, const Conversion& cell, const Policy& policy,
                            Results& results, SearchBudget& budget);

// Of the classes that the cell has, those that got no input.
void note_unreached_classes(const Conversion& cell, CellResult& result);

// Judges each results file of the manifest by the report's policy. Returns what is unanswered, in
// words; any of that leaves the report incomplete. With `padded`, a file may go on after its count.
std::vector<std::string> judge_folder(const std::string& folder, const Manifest& manifest,
                                      DumpLayout dump, bool padded, Report& report);

}  // namespace castcheck
