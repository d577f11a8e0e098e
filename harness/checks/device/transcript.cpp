#include "harness/checks/device/transcript.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "harness/judge/check_tally.h"
#include "harness/scripts/values.h"
#include "harness/text/values.h"
#include "model/device_names.h"
#include "model/format.h"
#include "model/names.h"
#include "reference/device/operations.h"
#include "reference/device/vcast_rules.h"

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
  const std::string shape =
      result.shape.size() == 1 ? "" : fmt::format(" shape=[{}]", fmt::join(result.shape, " "));
  std::string rows = labelled_row(
      "result", fmt::format("{} {}{}", name(result.format), spelled(Spelling::decimal), shape));
  if (result.format != Format::boolean && outcome.addr.empty()) {
    rows += labelled_row("bits", spelled(Spelling::bits));
  }
  if (!outcome.uncoded.empty()) {
    const UncodedAnswer& answer = outcome.uncoded.front();
    rows += labelled_row("note",
                         fmt::format("element {} is really {}, which {} cannot hold", answer.index,
                                     value_text(answer.format, answer.code), name(result.format)));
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
  const std::string which = expected.open.size() == 1
                                ? ""
                                : fmt::format("{}, from index {}: ", counted(count, "element"),
                                              first - expected.open.begin());
  return labelled_row("open",
                      fmt::format("{}a device may give {}{}{}", which,
                                  expected.only_sign_open ? "the other sign" : "another answer",
                                  expected.why_open.empty() ? "" : ", since ", expected.why_open));
}

std::string ctrl_text(const reference::Ctrl& ctrl) {
  return fmt::format("0x{}: {}", hex_digits(word_of(ctrl), 16), reference::describe(ctrl));
}

std::string change_rows(const Step& step, const reference::Core& before,
                        const reference::Core& after) {
  std::string rows;
  if (word_of(before.ctrl) != word_of(after.ctrl))
    rows = labelled_row("CTRL", ctrl_text(after.ctrl));
  if (before.status == reference::Status::clear && after.status != reference::Status::clear)
    rows += labelled_row("status", fmt::format("overflow is set on core {}", step.core));
  return rows;
}

// Of a cast that the model has accepted.
std::string argument_rows(const Step& step, Product product, reference::Core core,
                          const Outcome& outcome) {
  reference::SaturationChoice choice;
  if (const auto* vcast = std::get_if<Vcast>(&step.operation)) {
    if (vcast->cast == CastKind::bitcast) return "";
    const reference::VcastRuling ruling = reference::rule_on(*vcast, product);
    choice = choose_saturation(core.ctrl, ruling.from, ruling.to, ruling.round, vcast->saturate);
  } else if (const auto* astype = std::get_if<Astype>(&step.operation)) {
    // No mode of astype bears on saturation.
    choice =
        choose_saturation(core.ctrl, astype->from, astype->to, DeviceRound::rint, astype->saturate);
    if (!astype->saturate && reference::pypto_saturates_unasked(astype->from, astype->to)) {
      Astype as_in_pypto = *astype;
      as_in_pypto.saturate = true;
      if (reference::astype(core, as_in_pypto).result != outcome.result)
        return labelled_row("note", reference::kPyptoDefaultNote);
    }
  }
  return choice.argument_ignored ? labelled_row("note", "saturate is ignored: " + choice.reason)
                                 : "";
}

// `shown` is null for a step that was passed over.
std::string answer_rows(const ScriptLine& line, const Outcome* shown, const Outcome& expected) {
  std::string text;
  for (const std::string& note : line.notes) text += labelled_row("note", note);
  text += shown != nullptr ? result_rows(line.step, *shown) + open_rows(expected)
                           : labelled_row("skipped", "the target does not offer this operation");
  for (const Dispute& dispute : expected.disputes)
    text += labelled_row("note", "disputed, so a device may answer or refuse: " + dispute.text);
  return text;
}

std::string start_line(const Script& script) {
  const auto needs_device = [](const ScriptLine& line) {
    return !is_scalar_helper(line.step.operation);
  };
  if (std::none_of(script.lines.begin(), script.lines.end(), needs_device)) return "";
  const DeviceSetup& setup = script.setup;
  return fmt::format("{}, start={}\n", name(setup.product), name(setup.start)) +
         labelled_row("CTRL", ctrl_text(reference::ctrl_at(setup.start, setup.product)));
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
        fmt::format("the target does not model {}{}", name(script.setup.product),
                    script.setup.start == Start::reset
                        ? ""
                        : fmt::format(" at start={}", name(script.setup.start))));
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
  // The engine and the log's device may differ in which disputed operations they refuse.
  reference::Device model(script.setup);
  reference::Device log_model(script.setup);
  Player log(policy, script, Player::Lines::partial);
  std::optional<Player> live;
  if (engine != nullptr) live.emplace(policy, script.setup, *engine, 0);
  Results results;
  CheckTally of_log({Suite::device, "observed"}, policy, nullptr, results);
  CheckTally of_engine({Suite::device, "engine"}, policy, engine, results);
  std::size_t mismatched = 0;
  std::size_t observed = 0;
  std::size_t skipped = 0;

  print(start_line(script));
  for (const ScriptLine& line : script.lines) {
    const Step& step = line.step;
    const bool has_core = !is_scalar_helper(step.operation) && step.core < script.setup.cores;
    std::vector<reference::Core>& cores = (live ? model : log_model).cores();
    const reference::Core before = has_core ? cores[step.core] : reference::Core{};
    const Outcome for_log = follow_line(log_model, line);
    Outcome for_engine;
    const auto expected = [&](std::size_t /*step*/, bool was_refused) -> const Outcome& {
      model.refuse_disputed(was_refused);
      return for_engine = model.execute(step);
    };
    const Turn turn = live ? live->play(step, expected) : Turn{.got = for_log};
    const Outcome& outcome = live ? for_engine : for_log;
    require_offered(turn, script, line);
    std::string text = fmt::format("line {}: {}{}{}\n", line.number, line.name,
                                   line.name.empty() ? "" : " = ", step_text(step));
    if (const auto fault = turn.comparison.fault; fault && !has_answer(*fault)) {
      print(text);
      return {mismatched + 1, 1,
              fmt::format("FAIL  {}: {}", name(*fault), turn.comparison.difference)};
    }
    text += answer_rows(line, turn.got ? &*turn.got : nullptr, outcome);
    if (has_core && !outcome.refusal) {
      text += argument_rows(step, script.setup.product, before, outcome) +
              change_rows(step, before, cores[step.core]);
    }
    if (!turn.got) ++skipped;
    bool wrong = of_engine.add(turn.comparison);
    if (wrong) text += verdict_row("engine", turn.comparison);
    const auto due = [&](std::size_t /*step*/, bool /*was_refused*/) -> const Outcome& {
      return for_log;
    };
    if (const Turn logged = log.play(step, due); logged.got) {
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
