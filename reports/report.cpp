#include "reports/report.h"

#include <algorithm>

#include "model/names.h"

namespace castcheck {
namespace {

constexpr std::array<std::string_view, 3> kLevelNames = {"quick", "standard", "exhaustive"};
constexpr std::array<std::string_view, 3> kVerdictNames = {"pass", "fail", "incomplete"};
constexpr std::array<std::string_view, 5> kCoverageNames = {"exhaustive", "sampled", "unsupported",
                                                            "not-run", "proved"};
constexpr std::array<std::string_view, 5> kSuiteNames = {"conversion", "device", "scalar", "parser",
                                                         "block"};
constexpr std::array<std::string_view, 2> kTininessNames = {"after", "before"};
constexpr std::array<std::string_view, 10> kFaultNames = {
    "value", "flags", "accumulated-flags", "position", "overrun",
    "crash", "hang",  "bad-reply",         "bias",     "scale"};
constexpr std::array<std::string_view, 3> kExtraCallNames = {"empty", "host-rounding",
                                                             "host-flushing"};
constexpr std::array<std::string_view, 6> kReplayedNames = {
    "unstated", "confirmed", "not-tried", "not-reproduced", "case-only", "command-only"};

}  // namespace

std::string policy_text(const Policy& policy) {
  std::string text;
  if (policy.strict) text += ", strict";
  if (policy.ignore_flags) text += ", flags ignored";
  if (policy.tininess == Tininess::before) text += ", tininess before rounding";
  if (policy.notexact) text += ", notexact";
  if (policy.bias_bits != kDefaultBiasBits)
    text += ", bias within 2^-" + std::to_string(policy.bias_bits);
  return text.empty() ? text : text.substr(2);
}

Totals totals(const Results& results) {
  Totals sum;
  for (const auto& [cell, result] : results.cells) {
    const Counts counts = result.counts();
    sum.inputs += counts;
    ++sum.cells_by_coverage[static_cast<std::size_t>(coverage(cell, result))];
    if (counts.mismatched > 0) ++sum.failing_cells;
    if (counts.answered() > 0 && !result.flags_checked && rules_of(cell).flags)
      ++sum.cells_without_flags;
    for (const ClassResult& of_class : result.classes) {
      sum.open_differing += of_class.open_differing;
      sum.open_varying += of_class.open_varying;
    }
  }
  return sum;
}

SuiteTotals suite_totals(const Results& results, Suite suite) {
  SuiteTotals sum;
  for (const auto& [key, check] : results.checks) {
    if (key.suite != suite) continue;
    sum.counts += check.counts;
    ++(check.counts.answered() > 0 ? sum.checks : sum.checks_not_run);
    if (check.counts.mismatched > 0) ++sum.failing_checks;
    for (const char mark : check.settings) {
      if (Mark{mark} != Mark::not_checked) ++sum.combinations;
    }
  }
  return sum;
}

std::vector<std::size_t> stale_deviations(const Report& report) {
  std::vector<std::size_t> stale;
  for (const auto& [index, use] : report.results.deviations) {
    const bool unmatched = use.exercised && use.matched == 0 && !use.from_elsewhere;
    if (report.complete && !report.shard && (unmatched || use.outdated > 0)) stale.push_back(index);
  }
  return stale;
}

std::string_view why_incomplete(const Report& report) {
  if (!report.complete) return "not all of the work was done";
  Counts inputs = totals(report.results).inputs;
  if (inputs.unchecked > 0) return "a failing call left inputs unchecked";
  for (const auto& [cell, result] : report.results.cells) {
    const bool is_due = !report.solver.empty() && (result.proof || !report.shard);
    if (is_due && !result.is_solved()) return "not every cell was proved";
  }
  for (const auto& entry : report.results.checks) inputs += entry.second.counts;
  // A known crash is no comparison.
  const auto& uses = report.results.deviations;
  const bool known_answers = std::any_of(uses.begin(), uses.end(), [&](const auto& use) {
    return use.second.matched > 0 && has_answer(report.policy.known.at(use.first).fault);
  });
  // A shard may have had no work. The merge must have compared something.
  return inputs.passed > 0 || known_answers || report.shard ? "" : "nothing was compared";
}

Verdict verdict(const Report& report) {
  if (!report.results.findings.empty() || !stale_deviations(report).empty()) return Verdict::fail;
  return why_incomplete(report).empty() ? Verdict::pass : Verdict::incomplete;
}

int exit_status(const Report& report) { return static_cast<int>(verdict(report)); }

std::string_view name(Verdict verdict) { return kVerdictNames[static_cast<std::size_t>(verdict)]; }
std::string_view name(Suite suite) { return kSuiteNames[static_cast<std::size_t>(suite)]; }
std::string_view name(Fault fault) { return kFaultNames[static_cast<std::size_t>(fault)]; }
std::string_view name(Coverage coverage) {
  return kCoverageNames[static_cast<std::size_t>(coverage)];
}

std::string_view name(Tininess tininess) {
  return kTininessNames[static_cast<std::size_t>(tininess)];
}

std::string_view name(Level level) { return kLevelNames[static_cast<std::size_t>(level)]; }

std::string_view name(ExtraCall call) { return kExtraCallNames[static_cast<std::size_t>(call)]; }

std::string_view name(Replayed replayed) {
  return kReplayedNames[static_cast<std::size_t>(replayed)];
}

ExtraCall parse_extra_call(std::string_view text) {
  return static_cast<ExtraCall>(parse_choice("kind of call", text, kExtraCallNames));
}

Replayed parse_replayed(std::string_view text) {
  return static_cast<Replayed>(parse_choice("outcome of a replay", text, kReplayedNames));
}

Level parse_level(std::string_view text) {
  return static_cast<Level>(parse_choice("level", text, kLevelNames));
}

Tininess parse_tininess(std::string_view text) {
  return static_cast<Tininess>(parse_choice("tininess", text, kTininessNames));
}

Coverage parse_coverage(std::string_view text) {
  return static_cast<Coverage>(parse_choice("coverage", text, kCoverageNames));
}

Suite parse_suite(std::string_view text) {
  return static_cast<Suite>(parse_choice("suite", text, kSuiteNames));
}

Fault parse_fault(std::string_view text) {
  return static_cast<Fault>(parse_choice("fault", text, kFaultNames));
}

bool has_answer(Fault fault) { return fault <= Fault::position || fault >= Fault::bias; }

bool depends_on_calls(const FindingKey& key) {
  return key.suite == Suite::conversion && key.fault >= Fault::position && key.fault != Fault::bias;
}

}  // namespace castcheck
