// A whole campaign: plan, workers, merged results, described findings.
#pragma once

#include "harness/campaign/plan.h"
#include "harness/targets/spec.h"

namespace castcheck {

struct CampaignOptions {
  unsigned jobs = 1;
  bool show_progress = false;
  // If given, it gets the journal, and at once an incomplete report in place of any earlier one.
  std::string folder;
  bool resume = false;
  std::optional<Shard> shard;
  std::string command;
  // The cells that the target names join the plan, where this admits them.
  std::optional<CellFilter> named_cells;
  std::optional<BlockFilter> named_blocks;  // likewise
};

// Throws if the target cannot be opened, or supports nothing in the plan.
Report run_campaign(Plan plan, const TargetSpec& target, const CampaignOptions& options);

// The same, with the findings' evidence still in place of their descriptions.
Report run_undescribed(const Plan& plan, const TargetSpec& target, const CampaignOptions& options);

// A campaign whose answers came in files. `judge_files` fills in its results.
Report report_on_files(const std::string& name, const Policy& policy,
                       const std::function<void(Report&)>& judge_files);

// So that a run that is killed leaves no earlier pass behind.
void write_started_report(Report report, const CampaignOptions& options);

// A report with this build's version and this machine filled in.
Report new_report();

}  // namespace castcheck
