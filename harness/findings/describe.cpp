#include "harness/findings/describe.h"

#include "harness/findings/diagnose.h"
#include "harness/findings/replay_commands.h"
#include "harness/text/values.h"
#include "reports/recorded.h"

namespace castcheck {
namespace {

// A fault that needs its call or its script recurs under the same level and seed.
std::string usual_command(const Report& report, const FindingKey& key, const Witness& witness) {
  const bool conversion = key.suite == Suite::conversion;
  const std::uint64_t input = witness.answer.input;
  if (report.target.from_files && key.suite == Suite::block)
    return witness.script.empty() ? "" : explanation_command(parse_block_case(witness.script));
  if (report.target.from_files)
    return conversion ? explanation_command(report, key.cell, witness.answer) : "";
  if (conversion && !(witness.call && report.has_level()))
    return rerun_command(report, key, {.inputs = {input}});
  return report.has_level() ? rerun_command(report, key, {parse_level(report.level)}) : "";
}

// All of them if they are few, since a deviation can list those, and otherwise some for `diff`.
void drop_evidence(std::map<FindingKey, Finding>& findings) {
  for (auto& entry : findings) {
    Finding& finding = entry.second;
    if (finding.count > kMismatchSampleSize) keep_sample(finding.mismatches, kReportedMismatches);
  }
}

void describe_witness(const Report& report, const FindingKey& key, Finding& finding) {
  const Witness& witness = finding.witness;
  finding.replay = usual_command(report, key, witness);
  if (key.suite != Suite::conversion) return;
  finding.input_text = value_text(key.cell.from, witness.answer.input);
  finding.between = between_text(key.cell.from, key.cell.to, witness.answer.input);
  finding.expected_text = value_text(key.cell.to, witness.expected);
  if (has_answer(key.fault)) finding.got_text = value_text(key.cell.to, witness.answer.got);
}

}  // namespace

void describe_witnesses(const Report& report, const ReplayReader& replays, const FindingKey& key,
                        Finding& finding) {
  if (finding.parts.empty()) replays.learn(key, finding.witness, finding.cause);
  for (Finding& part : finding.parts) describe_witnesses(report, replays, key, part);
  if (!finding.parts.empty()) {
    finding.witness = finding.parts.front().witness;
    finding.cause = joined_cause(finding.parts);
  }
  describe_witness(report, key, finding);
}

void describe_findings(Report& report, const std::function<void()>& examine) {
  Results& results = report.results;
  if (!report.shard) return_borrowed_inputs(results);
  settle_recorded(report);
  if (examine) examine();
  diagnose(results, report.policy);
  describe_nearby_answers(report);
  const ReplayReader replays(results);
  for (auto& [key, finding] : results.findings) describe_witnesses(report, replays, key, finding);
  // A shard keeps its evidence for the merge.
  if (report.shard) return;
  for (auto& entry : results.excused) {
    Finding& excused = entry.second;
    excused.witness = {excused.witness.answer, excused.witness.expected,
                       excused.witness.expected_flags};
    excused.cause = {};
    excused.parts.clear();
  }
  for (auto* findings : {&results.findings, &results.excused}) {
    for (auto& entry : *findings) {
      join_intervals(entry.second);
      for (Finding& part : entry.second.parts) join_intervals(part);
    }
    drop_evidence(*findings);
  }
  for (auto& entry : results.cells) entry.second.matches.clear();
}

}  // namespace castcheck
