#include "harness/checks/device/transcript.h"

#include <fmt/format.h>

#include <algorithm>

#include "harness/judge/check_tally.h"
#include "harness/scripts/values.h"
#include "model/device_names.h"
#include "model/format.h"
#include "model/names.h"
#include "reference/device/device.h"

namespace castcheck {
namespace {

std::string labelled_row(std::string_view label, const std::string& text) {
  return fmt::format("  {:<10}{}\n", label, text);
}

std::string result_rows(const Step& step, const Outcome& outcome) {
  if (outcome.refusal) return labelled_row("refused", *outcome.refusal);
  const Tensor& result = outcome.result;
  if (result.codes.empty() && result.shape.empty()) return "";
  const auto spelled = [&](Spelling spelling) {
    return result.codes.size() == 1 ? element_text(result.format, result.codes[0], spelling)
                                    : list_text(result.format, result.codes, spelling);
  };
  if (std::holds_alternative<GetCtrl>(step.operation)) {
    return labelled_row("result", spelled(Spelling::bits));
  }
  const std::string shape = result.shape.size() == 2
                                ? fmt::format(" shape=[{} {}]", result.shape[0], result.shape[1])
                                : "";
  std::string rows = labelled_row(
      "result", fmt::format("{} {}{}", name(result.format), spelled(Spelling::decimal), shape));
  if (result.format != Format::boolean && outcome.addr.empty()) {
    rows += labelled_row("bits", spelled(Spelling::bits));
  }
  if (!outcome.addr.empty()) {
    rows += labelled_row("addr", list_text(Format::f32, outcome.addr, Spelling::decimal));
  }
  return rows;
}

std::string open_rows(const Outcome& expected) {
  const auto first = std::find(expected.open.begin(), expected.open.end(), true);
  const auto count = std::count(first, expected.open.end(), true);
  if (expected.addr_open) return labelled_row("open", "addr: a device may leave anything there");
  if (count == 0) return "";
  return labelled_row("open",
                      fmt::format("{}, from index {}: a device may give another answer",
                                  counted(count, "element"), first - expected.open.begin()));
}

std::string state_rows(const Step& step, const reference::Core& core) {
  std::string rows;
  if (!is_one_of<AllocFloatStatus, ClearFloatStatus, GetFloatStatus, PeekStatus>(step.operation)) {
    rows = labelled_row("CTRL", fmt::format("0x{}: {}", hex_digits(word_of(core.ctrl), 16),
                                            reference::describe(core.ctrl)));
  }
  if (core.status != reference::Status::clear) {
    rows += labelled_row("status", fmt::format("overflow is set on core {}", step.core));
  }
  return rows;
}

std::string ignored_argument_row(const Step& step, const reference::Ctrl& ctrl) {
  const auto* cast = std::get_if<Astype>(&step.operation);
  if (cast == nullptr || !cast->saturate) return "";
  // No mode of astype bears on saturation.
  const reference::SaturationChoice choice =
      reference::choose_saturation(ctrl, cast->from, cast->to, DeviceRound::rint, cast->saturate);
  return choice.argument_ignored ? labelled_row("note", "saturate is ignored: " + choice.reason)
                                 : "";
}

// `shown` is null for a step that was passed over. `model` is the reference after the step.
std::string step_rows(const ScriptLine& line, const Outcome* shown, const Outcome& expected,
                      reference::Device& model) {
  const Step& step = line.step;
  std::string text = line.note.empty() ? "" : labelled_row("note", line.note);
  text += shown != nullptr ? result_rows(step, *shown) + open_rows(expected)
                           : labelled_row("skipped", "the target does not offer this operation");
  if (expected.refusal || is_scalar_helper(step.operation)) return text;
  const reference::Core& core = model.cores().at(step.core);
  return text + ignored_argument_row(step, core.ctrl) + state_rows(step, core);
}

std::string verdict_row(std::string_view subject, const Comparison& comparison) {
  const Counts& counts = comparison.counts;
  if (counts.mismatched > 0) {
    const std::string others = fmt::format(" ({} more)", counts.mismatched - 1);
    return labelled_row("MISMATCH", fmt::format("{}: {}{}", subject, comparison.difference,
                                                counts.mismatched > 1 ? others : ""));
  }
  if (counts.open == 0) return labelled_row(subject, "matches");
  const std::string open = counted(counts.open, "open element") + " not verified";
  return labelled_row(subject, counts.passed == 0 ? open : "matches, with " + open);
}

void require_offered(const Turn& turn, const Script& script, const ScriptLine& line) {
  if (turn.kind == Turn::Kind::lacks_product) {
    throw std::invalid_argument(
        fmt::format("the target does not model {}", name(script.setup.product)));
  }
  if (turn.kind == Turn::Kind::lacks_operation) {
    throw std::invalid_argument(
        fmt::format("line {}: the target does not offer this operation", line.number));
  }
}

ScriptEnd end_without_mismatch(const Counts& counts, const std::string& text) {
  return {0, counts.passed > 0 ? 0 : 2, (counts.passed > 0 ? "PASS  " : "INCOMPLETE  ") + text};
}

}  // namespace

ScriptEnd run_script(const Script& script, const Policy& policy, Target* engine,
                     const std::function<void(const std::string&)>& print, Verified verified) {
  reference::Device model(script.setup);
  Outcome outcome;
  const ExpectedOutcome expected = [&](std::size_t /*step*/) -> const Outcome& { return outcome; };
  Player log(policy, script, Player::Lines::partial);
  std::optional<Player> live;
  if (engine != nullptr) live.emplace(policy, script.setup, *engine, 0);
  Results results;
  CheckTally of_log({Suite::device, "observed"}, policy, nullptr, results);
  CheckTally of_engine({Suite::device, "engine"}, policy, engine, results);
  std::size_t mismatched = 0;
  std::size_t observed = 0;
  std::size_t skipped = 0;

  for (const ScriptLine& line : script.lines) {
    outcome = model.execute(line.step);
    const Turn turn = live ? live->play(line.step, expected) : Turn{.got = outcome};
    require_offered(turn, script, line);
    std::string text = fmt::format("line {}: {}\n", line.number, step_text(line.step));
    if (const auto fault = turn.comparison.fault; fault && !has_answer(*fault)) {
      print(text);
      return {mismatched + 1, 1,
              fmt::format("FAIL  {}: {}", name(*fault), turn.comparison.difference)};
    }
    text += step_rows(line, turn.got ? &*turn.got : nullptr, outcome, model);
    if (!turn.got) ++skipped;
    bool wrong = of_engine.add(turn.comparison);
    if (wrong) text += verdict_row("engine", turn.comparison);
    if (const Turn logged = log.play(line.step, expected); logged.got) {
      ++observed;
      text += verdict_row("observed", logged.comparison);
      wrong = of_log.add(logged.comparison) || wrong;
    }
    if (wrong) ++mismatched;
    print(text);
  }

  const std::string operations = counted(script.lines.size(), "operation");
  if (mismatched > 0) {
    return {mismatched, 1,
            fmt::format("FAIL  {}, {} with a mismatch", operations, with_commas(mismatched))};
  }
  const Counts& counts = (verified == Verified::engine ? of_engine : of_log).counts();
  const std::string values = counted(counts.passed, "value");
  if (verified == Verified::engine) {
    return end_without_mismatch(
        counts, fmt::format("the target and the reference agree on {}; {} open, {} skipped", values,
                            with_commas(counts.open), counted(skipped, "line")));
  }
  if (observed == 0) return {.summary = operations + ", none with an observed result"};
  return end_without_mismatch(
      counts, fmt::format("{}, {} with an observed result: {} matched, {} open", operations,
                          with_commas(observed), values, with_commas(counts.open)));
}

}  // namespace castcheck
