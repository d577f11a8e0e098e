#include "harness/checks/files/logs.h"

#include <fmt/format.h>

#include <algorithm>

#include "harness/judge/causes/other_start.h"
#include "harness/judge/check_tally.h"
#include "harness/judge/play.h"
#include "harness/os/source.h"
#include "harness/vectors/script_file.h"

namespace castcheck {
namespace {

void require_same_steps(const Script& asked, const Script& answered, const std::string& path) {
  if (asked.setup.product != answered.setup.product || asked.setup.cores != answered.setup.cores) {
    throw file_error(path, "", "the product line is not that of the script that was asked");
  }
  // An answer may say where its device began, but must not drop the start that was asked for.
  if (asked.setup.start != Start::reset && answered.setup.start == Start::reset) {
    throw file_error(path, "",
                     "the product line lacks the start that was asked for; for a device that "
                     "starts at reset, run gen without --start");
  }
  for (std::size_t i = 0; i < std::min(asked.lines.size(), answered.lines.size()); ++i) {
    if (step_text(asked.lines[i].step) != step_text(answered.lines[i].step)) {
      throw file_error(path, fmt::format("line {}", answered.lines[i].number),
                       fmt::format("the operation is not the one asked on line {} of its inputs",
                                   asked.lines[i].number));
    }
  }
  if (asked.lines.size() == answered.lines.size()) return;
  throw file_error(
      path, fmt::format("line {}", answered.lines.empty() ? 1 : answered.lines.back().number),
      fmt::format("{} operations, but {} were asked", answered.lines.size(), asked.lines.size()));
}

}  // namespace

std::optional<std::size_t> judge_answered_script(const std::string& asked,
                                                 const std::string& answered, const CheckKey& check,
                                                 const Policy& policy, Results& results) {
  const Script log = read_script_file(answered);
  require_same_steps(read_script_file(asked), log, answered);
  const Scenario scenario = scenario_of(log);
  const ExpectedOutcome expected = reference_outcomes(scenario);
  Player player(policy, log, Player::Lines::whole);
  CheckTally tally(check, policy, nullptr, results);
  std::optional<std::size_t> first_unanswered;
  for (std::size_t i = 0; i < log.lines.size(); ++i) {
    const std::size_t number = log.lines[i].number;
    const Turn turn = player.play(scenario.steps[i], expected);
    if (!turn.got) {
      const Outcome& due = expected(i, false);
      if ((due.refusal || !due.result.codes.empty()) && !first_unanswered)
        first_unanswered = number;
      continue;
    }
    tally.add(turn.comparison, {}, [&] {
      const auto end = scenario.steps.begin() + static_cast<std::ptrdiff_t>(i + 1);
      const auto first = check.suite == Suite::scalar ? end - 1 : scenario.steps.begin();
      const std::string note = other_start_note(
          policy, log, [&](Start start) { return read_script_file(answered, start); });
      return Witness{.detail = fmt::format("{} (line {} of {}{}{})", turn.comparison.difference,
                                           number, answered, note.empty() ? "" : ", where ", note),
                     .script = write_script({scenario.setup, {first, end}})};
    });
  }
  if (first_unanswered) tally.unanswered();
  return first_unanswered;
}

}  // namespace castcheck
