#include "reports/summary.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "model/format.h"
#include "model/stochastic.h"
#include "model/text.h"
#include "reports/block_text.h"
#include "reports/groups.h"
#include "reports/proof_text.h"

namespace castcheck {
namespace {

Counts all_counts(const Results& results) {
  Counts all = totals(results).inputs;
  for (const auto& entry : results.checks) all += entry.second.counts;
  return all;
}

std::string reason_of(const Report& report, Verdict verdict) {
  std::size_t findings = 0;
  for (const auto& entry : report.results.findings)
    findings += std::max<std::size_t>(entry.second.parts.size(), 1);
  if (verdict == Verdict::incomplete) return std::string(why_incomplete(report));
  if (verdict == Verdict::fail) {
    if (findings == 0) return "the known deviations are out of date";
    const std::size_t entries = group_findings(report.results).size();
    return counted(findings, "finding") +
           (entries == findings ? ""
                                : fmt::format(", in {} {}", with_commas(entries),
                                              entries == 1 ? "entry" : "entries")) +
           (report.complete ? "" : ", and the run is incomplete");
  }
  if (report.shard) {
    return fmt::format("in shard {}/{} alone; `castcheck merge` gives the verdict",
                       report.shard->index, report.shard->count);
  }
  return all_counts(report.results).known > 0
             ? "every answer that was checked conforms, or is a known deviation"
             : "every answer that was checked conforms";
}

bool is_of_flags_alone(const FindingKey& key, const Finding& finding) {
  return key.suite == Suite::conversion &&
         (key.fault == Fault::flags || key.fault == Fault::accumulated_flags ||
          (key.fault == Fault::position && finding.cause.story.ends_with(":flags")));
}

std::string remedy_advice(const Report& report) {
  const auto& findings = report.results.findings;
  if (findings.empty()) return "";
  const auto all = [&](auto test) {
    return std::all_of(findings.begin(), findings.end(),
                       [&](const auto& entry) { return test(entry.first, entry.second); });
  };
  const std::string& remedy = findings.begin()->second.cause.remedy;
  if (!remedy.empty() && all([&](const FindingKey&, const Finding& finding) {
        return finding.cause.remedy == remedy;
      })) {
    const bool is_all_tested = all([](const FindingKey&, const Finding& finding) {
      return finding.cause.mismatches >= finding.count;
    });
    const bool names_a_cell = remedy.starts_with("--round") || remedy.starts_with("--sat") ||
                              remedy.starts_with("--profile") || remedy.starts_with("--block");
    return fmt::format("{} would explain every {}{}.", remedy,
                       is_all_tested ? "finding" : "wrong answer that was sampled",
                       names_a_cell && !report.target.from_files
                           ? "; if that is meant, have the target declare it"
                           : "");
  }
  return all(is_of_flags_alone) ? "--ignore-flags would explain every finding." : "";
}

// For a user's converter whose conventions the run has either bound or left open.
std::string identify_advice(const Report& report) {
  if (report.target.flags.empty() && !report.target.from_files) return "";
  for (const auto& [cell, result] : report.results.cells) {
    const Counts counts = result.counts();
    const bool fails_strictly = report.policy.strict && counts.mismatched > 0;
    const bool is_much_open =
        is_standard(cell.profile) && counts.open > 0 && 100 * counts.open >= counts.answered();
    if (is_stochastic(cell.round) || !(fails_strictly || is_much_open)) continue;
    return fmt::format(
        "{}`castcheck identify --from {} --to {}` tells which platform's --profile {}.",
        fails_strictly ? "" : "Many answers are open; ", name(cell.from), name(cell.to),
        fails_strictly ? "fits, in place of --strict" : "would bind them");
  }
  return "";
}

std::string latency_advice(const Report& report) {
  const std::string& flags = report.target.flags;
  const auto& findings = report.results.findings;
  const auto is_of_position = [](const auto& entry) {
    return entry.first.fault == Fault::position;
  };
  const bool is_pipeline =
      flags.starts_with("--verilog ") && flags.find(" --latency ") != std::string::npos;
  if (!is_pipeline || std::none_of(findings.begin(), findings.end(), is_of_position)) return "";
  return "Check --latency, and that no stage reads a port or another stage's register too early.";
}

std::string advice_for(const Report& report) {
  std::string remedy = remedy_advice(report);
  if (remedy.empty()) remedy = latency_advice(report);
  // Beside findings, open answers are the lesser matter.
  const bool is_asked = report.policy.strict || report.results.findings.empty();
  const std::string identify = is_asked ? identify_advice(report) : "";
  return remedy + (remedy.empty() || identify.empty() ? "" : " ") + identify;
}

void add_bias_gaps(const Results& results, std::vector<Gap>& gaps) {
  BiasReach weakest{0, 0, 0};
  std::size_t unmeasured = 0;
  for (const auto& [cell, result] : results.cells) {
    if (cell.round != Round::stochastic || result.counts().answered() == 0) continue;
    const BiasReach& reach = result.bias_reach;
    unmeasured += reach.draws == 0 ? 1 : 0;
    if (reach.draws == 0) continue;
    weakest = {weakest.draws + reach.draws, std::max(weakest.overall, reach.overall),
               std::max(weakest.regional, reach.regional)};
  }
  if (weakest.draws > 0) {
    gaps.push_back(
        {"bias", fmt::format("In {}, the least bias that would have been seen is {:.4f} over all "
                             "inputs, and {:.4f} in any one sign or range.",
                             counted(weakest.draws, "draw"), weakest.overall, weakest.regional)});
  }
  if (unmeasured > 0)
    gaps.push_back({"bias-unmeasured",
                    fmt::format("Bias was not measured in {}.", counted(unmeasured, "cell"))});
}

// A file may well lack a class, where a level never does.
void add_unreached_gap(const Results& results, std::vector<Gap>& gaps) {
  std::set<CaseClass> classes;
  std::size_t cells = 0;
  for (const auto& entry : results.cells) {
    classes.insert(entry.second.unreached.begin(), entry.second.unreached.end());
    cells += entry.second.unreached.empty() ? 0 : 1;
  }
  if (cells == 0) return;
  std::vector<std::string_view> names;
  for (const CaseClass case_class : classes) names.push_back(name(case_class));
  gaps.push_back(
      {"unreached",
       results.cells.size() == 1
           ? fmt::format("The inputs never reached these case classes: {}.", fmt::join(names, ", "))
           : fmt::format("In {}, the inputs never reached some of these case classes: {}.",
                         counted(cells, "cell"), fmt::join(names, ", "))});
}

// Adds a gap unless its count is 0. The sentence has a place for "3 nouns".
struct CountedGaps {
  std::vector<Gap>& gaps;

  void operator()(std::string_view kind, std::uint64_t count, std::string_view noun,
                  const char* sentence) const {
    if (count > 0)
      gaps.push_back({kind, fmt::format(fmt::runtime(sentence), counted(count, noun))});
  }
};

void add_conversion_gaps(const Report& report, Summary& summary) {
  const auto& cells = report.results.cells;
  const CountedGaps add{summary.gaps};
  const auto is_unselected = [&](const Conversion& cell) { return !cells.contains(cell); };
  summary.unselected_cells =
      std::count_if(standard_cells().begin(), standard_cells().end(), is_unselected);
  if (cells.empty())
    return summary.gaps.push_back({"suite", "The conversion suite was not checked."});

  const Totals sum = totals(report.results);
  // The first release's sweeps left flags out.
  const auto has_sampled_flags = [&](const auto& entry) {
    return report.level == name(Level::exhaustive) && info(entry.first.from).bits == 32 &&
           entry.second.flags_checked && report.calls.revision == 1;
  };
  add("unselected", summary.unselected_cells, "standard cell", "The run left out {}.");
  add("unsupported", sum.cells(Coverage::unsupported), "cell", "The target does not offer {}.");
  add("not-run", sum.cells(Coverage::not_run), "cell", "No input was answered in {}.");
  add("sampled", sum.cells(Coverage::sampled), "cell", "Only a sample of the inputs ran in {}.");
  add_unreached_gap(report.results, summary.gaps);
  add_bias_gaps(report.results, summary.gaps);
  add("unanswered", sum.inputs.unchecked, "input", "A failing call left {} with no answer.");
  add("flags", sum.cells_without_flags, "cell", "Flags were not checked in {}.");
  add("sampled-flags", std::count_if(cells.begin(), cells.end(), has_sampled_flags), "cell",
      "Flags were checked on the boundary inputs alone in {} with a 32-bit source.");
  if (report.calls.shared_above > 0 && !is_all_proved(report.results)) {
    summary.gaps.push_back({"shared-calls",
                            "The long and the unusual calls were shared out among the cells; a run "
                            "of fewer cells gives each all of them."});
  }
  add("open-varies", sum.open_varying, "open input",
      "The answer to {} depends on the position in the buffer.");
}

void add_origin_gaps(const Report& report, std::vector<Gap>& gaps) {
  if (report.resumed.units > 0) {
    gaps.push_back({"journal", fmt::format("The results of {} came from a journal; {} of them ran "
                                           "again, with the same answers.",
                                           counted(report.resumed.units, "work unit"),
                                           with_commas(report.resumed.rerun))});
  }
  if (const std::size_t partly = report.target.partly_checked_variants.size(); partly > 0) {
    gaps.push_back({"variants", fmt::format("Only a part of the work ran on {} that some machines "
                                            "lacked.",
                                            counted(partly, "further instruction set"))});
  }
}

void add_deviation_gaps(const Report& report, std::vector<Gap>& gaps) {
  const Results& results = report.results;
  const CountedGaps add{gaps};
  add("known", all_counts(results).known, "result", "Known deviations excuse {}.");
  add("known-failure",
      std::count_if(results.excused.begin(), results.excused.end(),
                    [](const auto& entry) { return !has_answer(entry.first.fault); }),
      "known failure", "The inputs and calls that come after {} may not all have been tried.");
  add("held", results.held.size(), "finding",
      "Only the whole campaign can tell whether known deviations cover {}.");
  add("known-elsewhere",
      std::count_if(results.deviations.begin(), results.deviations.end(),
                    [](const auto& entry) { return entry.second.from_elsewhere; }),
      "known deviation",
      "This run cannot tell whether {} from another level, seed or policy would still hold.");
}

void add_suite_gap(const Results& results, Suite suite, std::vector<Gap>& gaps) {
  const SuiteTotals sum = suite_totals(results, suite);
  if (sum.checks == 0) {
    gaps.push_back({"suite", fmt::format("The {} suite was not checked.", name(suite))});
  } else if (sum.counts.unchecked > 0 || sum.checks_not_run > 0) {
    gaps.push_back(
        {"part-of-suite",
         fmt::format("In the {} suite, {} and {} did not run.", name(suite),
                     counted(sum.checks_not_run, "whole check"),
                     counted(sum.counts.unchecked, suite == Suite::block ? "block" : "scenario"))});
  }
  // A row of the matrix is refused throughout only if its path is disputed.
  const auto refused =
      std::count_if(results.checks.begin(), results.checks.end(), [&](const auto& entry) {
        const std::string& marks = entry.second.settings;
        return entry.first.suite == suite && !marks.empty() &&
               marks.find_first_not_of(static_cast<char>(Mark::refused)) == std::string::npos;
      });
  if (refused > 0) {
    gaps.push_back(
        {"disputed", fmt::format("The target refuses {}, as it may; no result was checked there.",
                                 counted(refused, "disputed path"))});
  }
}

void add_block_gaps(const Results& results, std::vector<Gap>& gaps) {
  const BlockTotals sum = block_totals(results);
  const CountedGaps add{gaps};
  add("sampled-blocks", sum.sampled_checks, "block check",
      "Only a sample of the blocks ran in {}.");
  add("whole-blocks", sum.whole_block_checks, "block check",
      "Short last blocks were not tried in {}, as the target asks.");
  add("zero-signs", sum.zero_signs, "zero element",
      "The wrong sign was accepted in {}; --strict fails it.");
}

}  // namespace

Summary summarize(const Report& report) {
  Summary summary{
      .verdict = verdict(report), .is_final = !report.shard, .stale = stale_deviations(report)};
  summary.reason = reason_of(report, summary.verdict);
  summary.advice = advice_for(report);
  if (!report.complete || summary.verdict == Verdict::incomplete)
    summary.unfinished = why_incomplete(report);

  std::vector<Gap>& gaps = summary.gaps;
  if (!report.complete) {
    gaps.push_back(
        {"incomplete", "The run is incomplete: not all of the planned work was done.", true});
  }
  if (report.shard) {
    gaps.push_back({"shard",
                    fmt::format("This is shard {}/{} alone, without the work of any other shards.",
                                report.shard->index, report.shard->count),
                    true});
  }
  add_proof_gaps(report.results, gaps);
  if (report.level.starts_with(name(Level::quick)) && !is_all_proved(report.results))
    gaps.push_back({"reduced", "The level is quick, a reduced run."});
  add_conversion_gaps(report, summary);
  for (const Suite suite : {Suite::device, Suite::scalar, Suite::block})
    add_suite_gap(report.results, suite, gaps);
  add_block_gaps(report.results, gaps);
  const Counts all = all_counts(report.results);
  if (all.open > 0) {
    gaps.push_back(
        {"open", fmt::format("Any answer was accepted in {}.", counted(all.open, "open case"))});
  }
  add_deviation_gaps(report, gaps);
  add_origin_gaps(report, gaps);
  return summary;
}

std::string verdict_line(const Summary& summary) {
  if (summary.verdict == Verdict::pass)
    return summary.is_final ? "PASS" : "PASS, " + summary.reason;
  return (summary.verdict == Verdict::fail ? "FAIL: " : "INCOMPLETE: ") + summary.reason;
}

}  // namespace castcheck
