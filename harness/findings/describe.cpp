#include "harness/findings/describe.h"

#include <fmt/format.h>

#include <utility>

#include "harness/findings/diagnose.h"
#include "harness/text/values.h"
#include "model/names.h"
#include "model/stochastic.h"
#include "reports/recorded.h"

namespace castcheck {
namespace {

std::string profile_file_flags(const Report& report) {
  std::string flags;
  for (const std::string& path : report.profile_files) flags += " --profiles " + shell_quoted(path);
  return flags;
}

// A fault that needs its call or its script recurs under the same level and seed.
std::string usual_command(const Report& report, const FindingKey& key, const Witness& witness) {
  const bool conversion = key.suite == Suite::conversion;
  const std::uint64_t input = witness.answer.input;
  if (report.target.from_files) {
    if (!conversion) return "";
    const Round round = key.cell.round;
    return fmt::format(
        "castcheck explain{} {}{} 0x{}", profile_file_flags(report), command_line_flags(key.cell),
        takes_random_bits(round) ? " --random 0x" + random_text(round, witness.answer.random) : "",
        hex_code(key.cell.from, input));
  }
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

std::string rerun_command(const Report& report, const FindingKey& key, const Rerun& rerun) {
  std::string command =
      "castcheck run" + target_and_policy_flags(report) + ' ' +
      (key.suite == Suite::conversion ? command_line_flags(key.cell)
                                      : fmt::format("--suite {}", name(key.suite)));
  for (std::size_t i = 0; i < rerun.inputs.size(); ++i)
    command += (i == 0 ? " --input 0x" : ",0x") + hex_code(key.cell.from, rerun.inputs[i]);
  if (rerun.inputs.empty())
    command += fmt::format(" --level {} --seed {}", name(rerun.level), report.seed);
  if (rerun.shard) command += fmt::format(" --shard {}/{}", rerun.shard->index, rerun.shard->count);
  const char* gap = " --also ";
  for (const ExtraCall extra :
       key.suite == Suite::conversion ? report.calls.extras : std::set<ExtraCall>())
    command.append(std::exchange(gap, ",")).append(name(extra));
  return rerun.one_job ? command + " --jobs 1" : command;
}

std::string target_and_policy_flags(const Report& report) {
  std::string flags;
  if (!report.target.flags.empty())
    flags = ' ' + report.target.flags + (report.policy.strict ? " --strict" : "");
  if (report.policy.ignore_flags) flags += " --ignore-flags";
  if (report.policy.tininess) flags.append(" --tininess ").append(name(*report.policy.tininess));
  if (report.policy.bias_bits != kDefaultBiasBits)
    flags += fmt::format(" --bias-bits {}", report.policy.bias_bits);
  return flags + profile_file_flags(report);
}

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
