#include "harness/findings/describe.h"

#include <fmt/format.h>

#include "harness/text/values.h"
#include "model/names.h"

namespace castcheck {
namespace {

// A fault that needs its buffer or its script recurs under the same level and seed.
std::string rerun_command(const Report& report, const FindingKey& key, const Witness& witness) {
  const bool conversion = key.suite == Suite::conversion;
  const std::string input = "0x" + hex_code(key.cell.from, witness.answer.input);
  if (report.target.from_files) {
    return conversion ? "castcheck explain " + command_line_flags(key.cell) + ' ' + input : "";
  }
  const std::string run =
      "castcheck run" + target_and_policy_flags(report) + ' ' +
      (conversion ? command_line_flags(key.cell) : fmt::format("--suite {}", name(key.suite)));
  const bool has_level = report.has_level();
  if (conversion && !(witness.call && has_level)) return run + " --input " + input;
  return has_level ? fmt::format("{} --level {} --seed {}", run, report.level, report.seed) : "";
}

}  // namespace

std::string target_and_policy_flags(const Report& report) {
  std::string flags;
  if (!report.target.flags.empty())
    flags = ' ' + report.target.flags + (report.policy.strict ? " --strict" : "");
  if (report.policy.ignore_flags) flags += " --ignore-flags";
  if (report.policy.tininess == Tininess::before) flags += " --tininess before";
  return flags;
}

void describe_findings(Report& report) {
  diagnose(report.results, report.policy);
  describe_nearby_answers(report);
  for (auto& [key, finding] : report.results.findings) {
    const Witness& witness = finding.witness;
    finding.replay = rerun_command(report, key, witness);
    if (key.suite != Suite::conversion) continue;
    if (!report.shard) join_intervals(finding);
    finding.input_text = value_text(key.cell.from, witness.answer.input);
    finding.between = between_text(key.cell.from, key.cell.to, witness.answer.input);
    finding.expected_text = value_text(key.cell.to, witness.expected);
    if (has_answer(key.fault)) finding.got_text = value_text(key.cell.to, witness.answer.got);
  }
  // A shard keeps its evidence for the merge.
  if (report.shard) return;
  for (auto& entry : report.results.findings) entry.second.mismatches.clear();
  for (auto& entry : report.results.cells) entry.second.matches.clear();
}

}  // namespace castcheck
