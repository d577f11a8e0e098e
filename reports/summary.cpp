#include "reports/summary.h"

#include <fmt/format.h>

#include <algorithm>

#include "model/format.h"
#include "model/text.h"

namespace castcheck {
namespace {

Counts all_counts(const Results& results) {
  Counts all = totals(results).inputs;
  for (const auto& entry : results.checks) all += entry.second.counts;
  return all;
}

std::string reason_of(const Report& report, Verdict verdict) {
  const std::size_t findings = report.results.findings.size();
  if (verdict == Verdict::incomplete) return std::string(why_incomplete(report));
  if (verdict == Verdict::fail) {
    if (findings == 0) return "the known deviations are out of date";
    return counted(findings, "finding") + (report.complete ? "" : ", and the run is incomplete");
  }
  if (report.shard) {
    return fmt::format("in shard {}/{} alone; `castcheck merge` gives the verdict",
                       report.shard->index, report.shard->count);
  }
  return all_counts(report.results).known > 0
             ? "every answer that was checked conforms, or is a known deviation"
             : "every answer that was checked conforms";
}

void add_conversion_gaps(const Report& report, Summary& summary) {
  const auto& cells = report.results.cells;
  const auto add = [&](std::string_view kind, std::uint64_t count, std::string_view noun,
                       const char* sentence) {
    if (count > 0)
      summary.gaps.push_back({kind, fmt::format(fmt::runtime(sentence), counted(count, noun))});
  };
  const auto is_unselected = [&](const Conversion& cell) { return !cells.contains(cell); };
  summary.unselected_cells =
      std::count_if(standard_cells().begin(), standard_cells().end(), is_unselected);
  if (cells.empty())
    return summary.gaps.push_back({"suite", "The conversion suite was not checked."});

  const Totals sum = totals(report.results);
  const auto has_sampled_flags = [&](const auto& entry) {
    return report.level == name(Level::exhaustive) && info(entry.first.from).bits == 32 &&
           entry.second.flags_checked;
  };
  add("unselected", summary.unselected_cells, "standard cell", "The run left out {}.");
  add("unsupported", sum.cells(Coverage::unsupported), "cell", "The target does not offer {}.");
  add("not-run", sum.cells(Coverage::not_run), "cell", "No input was answered in {}.");
  add("sampled", sum.cells(Coverage::sampled), "cell", "Only a sample of the inputs ran in {}.");
  add("unanswered", sum.inputs.unchecked, "input", "A failing call left {} with no answer.");
  add("flags", sum.cells_without_flags, "cell", "Flags were not checked in {}.");
  add("sampled-flags", std::count_if(cells.begin(), cells.end(), has_sampled_flags), "cell",
      "Flags were checked on the boundary inputs alone in {} with a 32-bit source.");
}

void add_suite_gap(const Results& results, Suite suite, std::vector<Gap>& gaps) {
  const SuiteTotals sum = suite_totals(results, suite);
  if (sum.checks == 0) {
    gaps.push_back({"suite", fmt::format("The {} suite was not checked.", name(suite))});
  } else if (sum.counts.unchecked > 0 || sum.checks_not_run > 0) {
    gaps.push_back(
        {"part-of-suite", fmt::format("In the {} suite, {} and {} did not run.", name(suite),
                                      counted(sum.checks_not_run, "whole check"),
                                      counted(sum.counts.unchecked, "scenario"))});
  }
}

}  // namespace

Summary summarize(const Report& report) {
  Summary summary{
      .verdict = verdict(report), .is_final = !report.shard, .stale = stale_deviations(report)};
  summary.reason = reason_of(report, summary.verdict);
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
  if (report.level.starts_with(name(Level::quick)))
    gaps.push_back({"reduced", "The level is quick, a reduced run."});
  add_conversion_gaps(report, summary);
  for (const Suite suite : {Suite::device, Suite::scalar})
    add_suite_gap(report.results, suite, gaps);
  const Counts all = all_counts(report.results);
  if (all.open > 0) {
    gaps.push_back(
        {"open", fmt::format("Any answer was accepted in {}.", counted(all.open, "open case"))});
  }
  if (all.known > 0) {
    gaps.push_back(
        {"known", fmt::format("Known deviations excuse {}.", counted(all.known, "result"))});
  }
  return summary;
}

std::string verdict_line(const Summary& summary) {
  if (summary.verdict == Verdict::pass)
    return summary.is_final ? "PASS" : "PASS, " + summary.reason;
  return (summary.verdict == Verdict::fail ? "FAIL: " : "INCOMPLETE: ") + summary.reason;
}

}  // namespace castcheck
