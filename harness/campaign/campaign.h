// A whole campaign: plan, workers, merged results, described findings.
#pragma once

#include "harness/campaign/plan.h"
#include "harness/campaign/pool.h"
#include "harness/targets/target.h"

namespace castcheck {

struct CampaignOptions {
  PoolOptions pool;
  bool show_progress = false;
  // If given, it gets the journal, and at once an incomplete report in place of any earlier one.
  std::string folder;
  bool resume = false;
  std::optional<Shard> shard;
  std::string command;
};

// Throws if the target cannot be opened, or supports nothing in the plan.
Report run_campaign(const Plan& plan, const TargetSource& source, const CampaignOptions& options);

// The same, with the findings' evidence still in place of their descriptions.
Report run_undescribed(const Plan& plan, const TargetSource& source,
                       const CampaignOptions& options);

// So that a run that is killed leaves no earlier pass behind.
void write_started_report(Report report, const CampaignOptions& options);

// A report with this build's version and this machine filled in.
Report new_report();

}  // namespace castcheck
