// Turns merged results into findings that need no manual.
#pragma once

#include "reports/report.h"

namespace castcheck {

// Settles what known deviations cover. Then diagnoses each finding, fills in its values, neighbours
// and replay command, and drops most of the evidence.
void describe_findings(Report& report);

// What follows from the witness alone. Do it again for a new one.
void describe_witness(const Report& report, const FindingKey& key, Finding& finding);

// Sets the cause of each conversion finding that has a wrong answer.
void diagnose(Results& results, const Policy& policy);

// For a wrong answer that the input alone does not bring about; nothing for one that it does.
std::optional<Cause> cause_in_the_call(const FindingKey& key, const Witness& witness);

// Adds the values' texts for the most prominent findings, and drops the others' answers unless a
// merge is still to come. A witness from a file, a sweep or a lone input has no neighbours yet, and
// gets the nearest of the evidence for diagnosis.
void describe_nearby_answers(Report& report);

// A run of a finding's cell alone.
struct Rerun {
  Level level = Level::standard;
  std::vector<std::uint64_t> inputs;  // if any, in place of the level's
  std::optional<Shard> shard;
  bool one_job = false;
};

std::string rerun_command(const Report& report, const FindingKey& key, const Rerun& rerun);

// " --exec 'python3 mine.py' --strict": what selects the report's target and judges it as before.
std::string target_and_policy_flags(const Report& report);

}  // namespace castcheck
