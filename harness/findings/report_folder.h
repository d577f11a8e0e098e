// The files of a report, in a folder.
#pragma once

#include "reports/report.h"

namespace castcheck {

// Each file is replaced atomically.
void write_report(const std::string& folder, const Report& report);

// All but report.json.
void write_rendered_forms(const std::string& folder, const Report& report);

// Saves the findings as cases, up to a limit.
void write_cases(const std::string& folder, const Results& results);

// Where an input alone does not show the fault, its case in `folder` becomes the way to replay it.
void point_replays_at_cases(const std::string& folder, Report& report);

// Moves the folder's report and its saved cases into previous/, in place of those that were there.
// The command can still read its `inputs`: if one is in previous/, the report goes to previous-2/,
// and cases among them also stay where they are until drop_retired_cases().
void retire_report(const std::string& folder, const std::vector<std::string>& inputs = {});

void drop_retired_cases(const std::string& folder);

// Renames all but report.json to *.old.
void retire_rendered_forms(const std::string& folder);

// `path` is a report's folder, or its report.json.
std::string report_file(const std::string& path);

// Refuses a report that would take too much memory.
Report read_report(const std::string& path);

}  // namespace castcheck
