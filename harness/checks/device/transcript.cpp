#include "harness/checks/device/transcript.h"

#include <fmt/format.h>

#include <algorithm>

#include "harness/judge/compare.h"
#include "harness/scripts/values.h"
#include "model/format.h"
#include "model/names.h"
#include "reference/device/device.h"

namespace castcheck {
namespace {

std::string labelled_row(std::string_view label, const std::string& text) {
  return fmt::format("  {:<10}{}\n", label, text);
}

std::string counted(std::uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", with_commas(count), noun, count == 1 ? "" : "s");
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

// Compares only the parts that the line gives.
Comparison verify_observed(const Policy& policy, const ScriptLine& line, Outcome expected) {
  const Observed& observed = *line.observed;
  if (observed.refused) return compare(policy, expected, refused("the script says so"));
  const Outcome got{.result = {.codes = observed.result.value_or(std::vector<std::uint64_t>{})},
                    .addr = observed.addr.value_or(std::vector<std::uint64_t>{})};
  std::vector<std::uint64_t>& codes = expected.result.codes;
  const bool leading_part =
      std::holds_alternative<Astype>(line.step.operation) && !got.result.codes.empty();
  if (!observed.result || leading_part) {
    codes.resize(std::min(codes.size(), got.result.codes.size()));
  }
  if (!observed.addr) expected.addr.clear();
  return compare(policy, expected, got);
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

bool is_status_operation(const Operation& operation) {
  return std::holds_alternative<AllocFloatStatus>(operation) ||
         std::holds_alternative<ClearFloatStatus>(operation) ||
         std::holds_alternative<GetFloatStatus>(operation) ||
         std::holds_alternative<PeekStatus>(operation);
}

std::string state_rows(const Step& step, const reference::Core& core) {
  std::string rows;
  if (!is_status_operation(step.operation)) {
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

}  // namespace

ScriptTotals run_script(const Script& script, const Policy& policy, const ScriptEngine& engine,
                        const std::function<void(const std::string&)>& print) {
  reference::Device model(script.setup);
  ScriptTotals totals;
  for (const ScriptLine& line : script.lines) {
    const Step& step = line.step;
    const Outcome expected = model.execute(step);
    const std::optional<Outcome> shown = engine ? engine(step) : expected;
    std::string text = fmt::format("line {}: {}\n", line.number, step_text(step));
    if (!line.note.empty()) text += labelled_row("note", line.note);
    if (shown) {
      text += result_rows(step, *shown) + open_rows(expected);
    } else {
      text += labelled_row("skipped", "the target does not offer this operation");
      ++totals.skipped_lines;
    }
    if (!expected.refusal && !is_scalar_helper(step.operation)) {
      const reference::Core& core = model.cores().at(step.core);
      text += ignored_argument_row(step, core.ctrl) + state_rows(step, core);
    }

    bool mismatched = false;
    if (engine && shown) {
      const Comparison comparison = compare(policy, expected, *shown);
      totals.engine += comparison.counts;
      mismatched = comparison.counts.mismatched > 0;
      if (mismatched) text += verdict_row("engine", comparison);
    }
    if (line.observed) {
      const Comparison comparison = verify_observed(policy, line, expected);
      text += verdict_row("observed", comparison);
      totals.observed += comparison.counts;
      ++totals.observed_lines;
      mismatched = mismatched || comparison.counts.mismatched > 0;
    }
    if (mismatched) ++totals.mismatched_lines;
    print(text);
  }
  return totals;
}

int exit_status(const ScriptTotals& totals) {
  if (totals.mismatched_lines > 0) return 1;
  return totals.observed_lines > 0 && totals.observed.passed == 0 ? 2 : 0;
}

std::string summary_text(const Script& script, const ScriptTotals& totals) {
  const std::string operations = counted(script.lines.size(), "operation");
  if (totals.mismatched_lines > 0) {
    return fmt::format("FAIL  {}, {} with a mismatch\n", operations,
                       with_commas(totals.mismatched_lines));
  }
  if (totals.observed_lines == 0) return operations + ", none with an observed result\n";
  return fmt::format("{}  {}, {} with an observed result: {} matched, {} open\n",
                     totals.observed.passed > 0 ? "PASS" : "INCOMPLETE", operations,
                     with_commas(totals.observed_lines), counted(totals.observed.passed, "value"),
                     with_commas(totals.observed.open));
}

}  // namespace castcheck
