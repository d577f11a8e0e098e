#include "harness/findings/describe.h"

#include <fmt/core.h>

#include "harness/values/text.h"
#include "model/names.h"

namespace castcheck {
namespace {

// A fault that needs its buffer recurs when its cell runs again with the same level and seed.
std::string replay_command(const Report& report, const FindingKey& key, const Witness& witness) {
  std::string command = "castcheck run ";
  if (!report.target.flags.empty()) {
    command += report.target.flags + (report.policy.strict ? " --strict " : " ");
  }
  if (key.suite != Suite::conversion) {
    return command + fmt::format("--suite {} --level {} --seed {}", name(key.suite), report.level,
                                 report.seed);
  }
  command += command_line_flags(key.cell);
  if (witness.call && report.level != "given inputs") {
    return command + fmt::format(" --level {} --seed {}", report.level, report.seed);
  }
  return command + " --input 0x" + hex_code(key.cell.from, witness.answer.input);
}

}  // namespace

void describe_findings(Report& report) {
  for (auto& [key, finding] : report.results.findings) {
    const Witness& witness = finding.witness;
    finding.replay = replay_command(report, key, witness);
    if (key.suite != Suite::conversion) continue;
    join_intervals(finding);
    finding.input_text = value_text(key.cell.from, witness.answer.input);
    finding.between = between_text(key.cell.from, key.cell.to, witness.answer.input);
    finding.expected_text = value_text(key.cell.to, witness.expected);
    if (has_answer(key.fault)) finding.got_text = value_text(key.cell.to, witness.answer.got);
    finding.mismatches.clear();
  }
  for (auto& entry : report.results.cells) entry.second.matches.clear();
}

}  // namespace castcheck
