// A whole fuzz campaign: the fuzzers on all cores, then triage.
#pragma once

#include <set>

#include "harness/campaign/campaign.h"

namespace castcheck {

struct FuzzPlan {
  std::vector<Conversion> cells;
  std::optional<CellFilter> named_cells;  // see CampaignOptions
  BlockFilter blocks;
  std::set<Suite> suites;  // those that the target lacks are left out
  Policy policy;
  std::uint64_t seed = 0;
  double seconds = 60;
  std::optional<std::uint64_t> runs;  // executions of each fuzzer, in place of a time
  std::string corpus;                 // the working corpus, with a folder for each suite
  std::uint64_t memory_limit_mb = 0;  // of each fuzzer; 0 for none
  bool use_seeds = true;              // start from the shipped corpus too
  bool stop_at_first = false;
};

// Ctrl-C ends the fuzzing early; what was found is still triaged, and the report is incomplete.
Report run_fuzz_campaign(const FuzzPlan& plan, const TargetSpec& target,
                         const CampaignOptions& options);

// Removes only files that ran to their end, and added no coverage and no finding. Every cell that
// the target offers counts, selected or not. Returns a line for each suite.
std::string minimize_corpus(const FuzzPlan& plan, const TargetSpec& target);

}  // namespace castcheck
