#include "reports/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>

#include "model/format.h"
#include "model/names.h"
#include "model/stochastic.h"
#include "reports/block_text.h"
#include "reports/proof_text.h"
#include "reports/summary.h"

namespace castcheck {
namespace {

constexpr std::size_t kFindingsShown = 20;

std::string row(std::string_view label, std::string_view text) {
  return text.empty() ? "" : fmt::format("  {:<9} {}\n", label, printable(text));
}

std::string answer_text(Format format, std::uint64_t code, const std::string& value,
                        std::optional<Flags> flags) {
  std::string text = hex_code(format, code) + "   " + value;
  if (flags) text += fmt::format("   flags {:02X} ({})", *flags, flag_names(*flags));
  return text;
}

std::string intervals_text(Format format, const Finding& finding) {
  constexpr std::size_t kShown = 3;
  if (finding.count < 2) return "";
  std::string text;
  for (std::size_t i = 0; i < std::min(kShown, finding.intervals.size()); ++i) {
    const Interval& interval = finding.intervals[i];
    text += (i > 0 ? ", " : "") + hex_code(format, interval.first);
    if (interval.last != interval.first) text += ".." + hex_code(format, interval.last);
  }
  if (finding.intervals.size() > kShown) {
    text += fmt::format(" and {}{} more", finding.intervals_cut ? "over " : "",
                        finding.intervals.size() - kShown);
  }
  return text;
}

std::string cells_text(const Totals& sum) {
  const std::uint64_t proved = sum.cells(Coverage::proved);
  std::string text = fmt::format(
      "{} checked ({}{} exhaustive, {} sampled), {} failing", with_commas(sum.checked_cells()),
      proved > 0 ? with_commas(proved) + " proved, " : "",
      with_commas(sum.cells(Coverage::exhaustive)), with_commas(sum.cells(Coverage::sampled)),
      with_commas(sum.failing_cells));
  if (sum.cells(Coverage::unsupported) > 0) {
    text += fmt::format("; {} unsupported", with_commas(sum.cells(Coverage::unsupported)));
  }
  if (sum.cells(Coverage::not_run) > 0) {
    text += fmt::format("; {} not run", with_commas(sum.cells(Coverage::not_run)));
  }
  return text;
}

std::string open_text(const Results& results, const Totals& sum) {
  for (const auto& [cell, result] : results.cells) {
    for (const ClassResult& of_class : result.classes) {
      if (!of_class.open_example) continue;
      return fmt::format("{} differ from the built-in answer, such as {} giving {} in {}",
                         with_commas(sum.open_differing),
                         hex_code(cell.from, of_class.open_example->input),
                         hex_code(cell.to, of_class.open_example->got), describe(cell));
    }
  }
  return "";
}

std::string suite_text(const Results& results, Suite suite) {
  const SuiteTotals sum = suite_totals(results, suite);
  if (sum.checks == 0) return "";
  std::string text =
      fmt::format("{}, {} failing", counted(sum.checks, "check"), with_commas(sum.failing_checks));
  if (sum.checks_not_run > 0) text += fmt::format(", {} not run", with_commas(sum.checks_not_run));
  if (sum.combinations > 0) text += "; " + counted(sum.combinations, "CTRL combination");
  if (suite == Suite::block) text += "; " + counted(block_totals(results).blocks, "block");
  return text + "; " + counts_text(sum.counts);
}

std::string group_to_line(const Results& results, const FindingGroup& group) {
  const std::string title = title_of(results, group);
  return fmt::format(
      "FAIL  {:<40}  {}{}\n", printable(subject_of(group.front().key)),
      group.front().finding->cause.fits() ? printable(headline(results, group)) + ": " : "",
      printable(title, 400));
}

std::string script_rows(const FindingKey& key, const Witness& witness) {
  constexpr std::size_t kLongestLine = 200;
  std::string text;
  std::istringstream lines(witness.script);
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("version")) continue;
    text += row(!text.empty()               ? ""
                : key.suite == Suite::block ? "case"
                                            : "script",
                printable(line, kLongestLine));
  }
  return has_answer(key.fault) ? text + row("last step", witness.detail) : text;
}

std::string block_rows(const FindingKey& key, const Witness& witness) {
  const ShownBlock& block = witness.block;
  if (block.lanes.empty())
    return has_answer(key.fault) ? row("scale", witness.detail) : script_rows(key, witness);
  std::string text;
  for (const auto& [label, fact] : block_facts(key, block)) text += row(label, fact);
  return text;
}

std::string input_rows(const FindingKey& key, const Finding& finding) {
  const Witness& witness = finding.witness;
  if (is_failure_of_a_shape(key.fault, witness)) return "";
  std::string text =
      row("input", hex_code(key.cell.from, witness.answer.input) + "   " + finding.input_text);
  if (takes_random_bits(key.cell.round))
    text += row("R", random_text(key.cell.round, witness.answer.random));
  if (!has_answer(key.fault)) return text;
  text += row("between", finding.between);
  for (const Bias& bias : witness.biases)
    text += row(&bias == witness.biases.data() ? "bias" : "", bias_text(bias));
  if (key.fault == Fault::bias) return text;
  const auto expected_flags =
      witness.answer.flags ? std::optional(witness.expected_flags) : std::nullopt;
  return text +
         row("expected",
             answer_text(key.cell.to, witness.expected, finding.expected_text, expected_flags)) +
         row("got",
             answer_text(key.cell.to, witness.answer.got, finding.got_text, witness.answer.flags)) +
         row("at", witness.detail);
}

std::string known_text(const Report& report) {
  const std::size_t listed = report.policy.known.size();
  if (listed == 0) return "";
  const std::vector<std::size_t> stale = stale_deviations(report);
  std::size_t matched = 0;
  std::size_t elsewhere = 0;
  for (const auto& [index, use] : report.results.deviations) {
    if (std::binary_search(stale.begin(), stale.end(), index)) continue;
    matched += use.matched > 0 ? 1 : 0;
    elsewhere += use.from_elsewhere ? 1 : 0;
  }
  return fmt::format(
      "{}: {} matched, {} stale, {} not exercised{}", counted(listed, "deviation"), matched,
      stale.size(), listed - matched - stale.size() - elsewhere,
      elsewhere > 0 ? fmt::format(", {} from another level, seed or policy", elsewhere) : "");
}

std::string fuzz_rows(const FuzzStatistics& fuzz) {
  std::string text;
  for (const FuzzerRow& fuzzer : fuzz.fuzzers) {
    text += row(text.empty() ? "fuzzers" : "",
                fmt::format("{}: {} in {:.0f} s, {}, {} in the corpus, {} ended by a crash",
                            name(fuzzer.suite), counted(fuzzer.executions, "execution"),
                            fuzzer.seconds, counted(fuzzer.edges, "edge"),
                            counted(fuzzer.corpus_files, "file"), fuzzer.crashes));
  }
  if (fuzz.reach.cells == 0) return text;
  return text +
         row("reached",
             fmt::format("{}, {} of (cell, class), {} of (mode, saturation, class)",
                         counted(fuzz.reach.pairs, "format pair"),
                         counted(fuzz.reach.cell_classes, "combination"), fuzz.reach.combinations));
}

}  // namespace

std::string counts_text(const Counts& counts) {
  std::string text = fmt::format("{} passed, {} mismatched, {} open, {} known",
                                 with_commas(counts.passed), with_commas(counts.mismatched),
                                 with_commas(counts.open), with_commas(counts.known));
  if (counts.unchecked > 0) text += fmt::format(", {} unchecked", with_commas(counts.unchecked));
  return text;
}

std::string fact_rows(const Report& report) {
  const Totals sum = totals(report.results);
  const std::string policy = policy_text(report.policy);
  std::string target = report.target.name;
  for (std::size_t i = 0; i < report.target.variants.size(); ++i) {
    target += (i == 0 ? ", on " : ", ") + report.target.variants[i];
  }
  const std::string inputs = report.has_seed()
                                 ? fmt::format("level {}, seed {}", report.level, report.seed)
                                 : report.level;
  std::string text =
      fmt::format("castcheck {}: {}{}, {:.1f} s\n", printable(report.castcheck_version),
                  printable(inputs), policy.empty() ? "" : ", " + policy, report.seconds);
  text += row("target", target);
  if (!report.results.cells.empty()) {
    text += row("cells", cells_text(sum)) + row("proof", proof_text(report));
    text += row(report.solver.empty() ? "inputs" : "simulated", counts_text(sum.inputs));
    text += row("open", open_text(report.results, sum));
  }
  if (report.results.curated_vectors > 0) {
    text += row("corpus", counted(report.results.curated_vectors, "curated vector"));
  }
  for (const Suite suite : {Suite::device, Suite::scalar, Suite::parser}) {
    text += row(name(suite), suite_text(report.results, suite));
  }
  text += row(name(Suite::block), suite_text(report.results, Suite::block)) +
          row("", exhaustive_blocks_text(report.results));
  if (report.fuzz) text += fuzz_rows(*report.fuzz);
  return text + row("known", known_text(report));
}

std::string where_text(const FindingKey& key, const Witness& witness) {
  std::string text = witness.block.place;
  if (witness.call && key.suite == Suite::conversion) {
    const std::size_t count = witness.call->count();
    text = has_answer(key.fault) ? fmt::format("element {} of {}", witness.index, count)
                                 : "a call of " + counted(count, "element");
    text += ", " + placement_text(*witness.call);
  }
  std::uint64_t earlier = 0;
  for (const SavedCall& call : witness.earlier) earlier += call.times;
  if (earlier > 0) text += ", after " + counted(earlier, "earlier call");
  if (!witness.variant.empty()) text += (text.empty() ? "on " : ", on ") + witness.variant;
  return text;
}

std::string_view replay_caveat(const Witness& witness) {
  switch (witness.replayed) {
    case Replayed::not_tried: return "not confirmed: this replay was not tried";
    case Replayed::not_reproduced:
      return "not confirmed: the fault did not show when this was tried again";
    case Replayed::case_only: return "not confirmed; --out DIR saves a case that does fail";
    case Replayed::command_only: return "this command fails, but the saved case alone does not";
    default: return "";
  }
}

std::string stale_text(const Report& report, std::size_t deviation) {
  const DeviationUse& use = report.results.deviations.at(deviation);
  if (use.matched == 0) return "was exercised and no longer matches; remove it";
  return fmt::format(
      "no longer matches in {}, where the wrong answers are gone or are others; "
      "--write-known records them again",
      counted(use.outdated, "recorded finding"));
}

std::string group_to_text(const Results& results, const FindingGroup& group) {
  const FindingKey& key = group.front().key;
  const Finding& finding = *group.front().finding;
  return fmt::format("FAIL  {:<40}  {}\n", printable(subject_of(key)),
                     printable(headline(results, group))) +
         (key.suite == Suite::conversion ? input_rows(key, finding)
          : key.suite == Suite::block    ? block_rows(key, finding.witness)
                                         : script_rows(key, finding.witness)) +
         row("where", where_text(key, finding.witness)) +
         row("inputs", is_failure_of_a_shape(key.fault, finding.witness)
                           ? ""
                           : intervals_text(key.cell.from, finding)) +
         row("cause", cause_text(results, group)) + row("or", rivals_text(group)) +
         row("and", variants_text(group)) + row("also", rest_of_group_text(group)) +
         row("known", results.at(whole_of(key)).known_note) + row("replay", finding.replay) +
         row("", finding.replay.empty() ? "" : replay_caveat(finding.witness));
}

std::string report_to_text(const Report& report) {
  std::string text;
  const std::vector<FindingGroup> groups = group_findings(report.results);
  for (std::size_t i = 0; i < std::min(groups.size(), kFindingsShown); ++i) {
    text += group_to_text(report.results, groups[i]) + '\n';
  }
  for (std::size_t i = kFindingsShown; i < groups.size(); ++i)
    text += group_to_line(report.results, groups[i]) + (i + 1 < groups.size() ? "" : "\n");
  const Summary summary = summarize(report);
  for (const std::size_t index : summary.stale) {
    text += fmt::format("FAIL  known deviation {} {}\n", index + 1, stale_text(report, index)) +
            row("reason", report.policy.known[index].reason) + '\n';
  }
  text += fact_rows(report);
  for (const Gap& gap : summary.gaps)
    text += row(&gap == summary.gaps.data() ? "gaps" : "", gap.text);
  return text + row("advice", summary.advice) + verdict_line(summary) + '\n';
}

}  // namespace castcheck
