// Writes what must be readable without scripts: the verdict, its limits, the causes and the run.
#include "reports/html.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <numeric>

#include "model/names.h"
#include "reports/html_data.h"
#include "reports/markup.h"
#include "reports/prominent.h"
#include "reports/summary.h"
#include "reports/text.h"

namespace castcheck {

extern const char* const kHtmlPage;
extern const char* const kHtmlStyle;
extern const char* const kHtmlElements;
extern const char* const kHtmlBits;
extern const char* const kHtmlPlot;
extern const char* const kHtmlFindings;
extern const char* const kHtmlConversions;
extern const char* const kHtmlSuites;

namespace {

constexpr std::size_t kPageBytes = 4'500'000;
// Of the causes, and of the known deviations.
constexpr std::size_t kSectionBytes = 400'000;

std::string html_text(std::string_view text) { return markup_escaped(page_text(text)); }

std::string html_notice(std::string_view text) {
  return fmt::format("<p class=\"notice\">{}</p>\n", html_text(text));
}

std::string html_row(const std::vector<std::string>& cells, std::string_view tag = "td") {
  std::string row = "<tr>";
  for (const std::string& cell : cells) row += fmt::format("<{0}>{1}</{0}>", tag, html_text(cell));
  return row + "</tr>\n";
}

std::string html_table(std::string_view style, const std::vector<std::string>& head,
                       std::string_view rows) {
  return fmt::format(
      "<div class=\"scroll\" tabindex=\"0\"><table class=\"{}\"><thead>{}</thead><tbody>{}</tbody>"
      "</table></div>\n",
      style, html_row(head, "th"), rows);
}

std::string html_section(std::string_view id, std::string_view title, std::string_view body) {
  return fmt::format("<section id=\"{}\"><h2>{}</h2>\n{}</section>\n", id, title, body);
}

// A shard that found nothing has not passed yet.
std::string_view shown_verdict(const Summary& summary) {
  return name(summary.verdict == Verdict::pass && !summary.is_final ? Verdict::incomplete
                                                                    : summary.verdict);
}

std::string verdict_reason(const Summary& summary) {
  const bool of_shard = summary.verdict == Verdict::pass && !summary.is_final;
  std::string sentence = (of_shard ? "nothing is wrong " : "") + summary.reason + '.';
  sentence[0] = static_cast<char>(std::toupper(sentence[0]));
  return sentence;
}

// What a reader must know before trusting the verdict.
std::string verdict_notices(const Summary& summary) {
  std::string html;
  for (const Gap& gap : summary.gaps) {
    if (gap.leads) html += html_notice(gap.text);
  }
  if (summary.stale.empty()) return html;
  return html + html_notice(fmt::format(
                    "Stale: {} did not show as recorded, and must be removed or recorded again.",
                    counted(summary.stale.size(), "known deviation")));
}

std::string verdict_limits(const Summary& summary, const Policy& policy) {
  std::string html;
  for (const Gap& gap : summary.gaps) {
    if (!gap.leads) html += fmt::format("<li>{}</li>\n", html_text(gap.text));
  }
  const std::string settings = policy_text(policy);
  return html + fmt::format("<li>Policy: {}{}.</li>\n", settings.empty() ? "the default" : settings,
                            policy.strict ? "" : "; any NaN matches any NaN");
}

std::string suite_row(std::string_view suite, const std::string& checked, std::uint64_t failing,
                      const std::string& not_checked, const Counts& counts) {
  return html_row({std::string(suite), checked, not_checked, with_commas(failing),
                   with_commas(counts.passed), with_commas(counts.mismatched),
                   with_commas(counts.open), with_commas(counts.known)});
}

std::string overview_table(const Results& results, const Summary& summary) {
  const Totals sum = totals(results);
  std::string gaps;
  const auto add_gap = [&](std::uint64_t cells, std::string_view why) {
    if (cells > 0)
      gaps += fmt::format("{}{} {}", gaps.empty() ? "" : ", ", with_commas(cells), why);
  };
  add_gap(summary.unselected_cells, "not in this run");
  add_gap(sum.cells(Coverage::unsupported), "unsupported");
  add_gap(sum.cells(Coverage::not_run), "not run");
  std::string rows =
      suite_row("conversion",
                fmt::format("{} of {} cells, {} exhaustively", with_commas(sum.checked_cells()),
                            with_commas(results.cells.size() + summary.unselected_cells),
                            with_commas(sum.cells(Coverage::exhaustive))),
                sum.failing_cells, gaps.empty() ? "none" : gaps, sum.inputs);
  for (const Suite suite : {Suite::device, Suite::scalar, Suite::parser}) {
    const SuiteTotals checks = suite_totals(results, suite);
    if (suite == Suite::parser && checks.checks == 0) continue;
    std::string missing =
        checks.checks_not_run > 0 ? counted(checks.checks_not_run, "check") : "none";
    if (checks.checks == 0) missing = "the whole suite";
    rows += suite_row(name(suite), counted(checks.checks, "check"), checks.failing_checks, missing,
                      checks.counts);
  }
  return html_table(
      "overview",
      {"Suite", "Checked", "Not checked", "Failing", "Passed", "Mismatched", "Open", "Known"},
      rows);
}

// The scripts replace each <pre> by the finding of the same index: see by_prominence.
std::string causes_section(const Results& results, const std::vector<FindingGroup>& groups) {
  if (groups.empty()) return "";
  std::string html;
  std::size_t shown = 0;
  for (; shown < std::min(groups.size(), kLeadingGroups) && html.size() < kSectionBytes; ++shown) {
    const FindingGroup& group = groups[shown];
    const auto& [key, finding] = *group.front();
    std::string title = finding.cause.text;
    if (!finding.cause.fits()) {
      title = (has_answer(key.fault) ? "cause unknown: " : "") + headline(results, key, finding);
    }
    const std::string rest = rest_of_group_text(group);
    html += fmt::format(
        "<details class=\"cause\"{}><summary><b>{}</b> <span>{}</span></summary><pre>{}</pre>"
        "</details>\n",
        shown == 0 ? " open" : "", html_text(title),
        html_text(subject_of(key) + (rest.empty() ? "" : ", and " + rest)),
        html_text(group_to_text(results, group)));
  }
  if (shown < groups.size()) {
    html +=
        html_notice(fmt::format("Not listed here: {} of finding. The pairs and checks below "
                                "show where they are.",
                                counted(groups.size() - shown, "more kind")));
  }
  return html_section("causes", "Causes", html);
}

std::string deviation_scope(const Deviation& deviation) {
  std::string text = deviation.check;
  const auto add = [&](std::string_view label, const auto& items, auto text_of) {
    for (std::size_t i = 0; i < items.size(); ++i) {
      text += i > 0 ? "," : fmt::format("{}{} ", text.empty() ? "" : "; ", label);
      text += text_of(items[i]);
    }
  };
  const auto named = [](auto item) { return name(item); };
  add("from", deviation.cells.from, named);
  add("to", deviation.cells.to, named);
  add("round", deviation.cells.round, named);
  add("sat", deviation.cells.saturate, on_off);
  add("profile", deviation.cells.profile, named);
  add("class", deviation.classes, named);
  add("inputs", deviation.inputs,
      [](const Interval& inputs) { return fmt::format("{:X}..{:X}", inputs.first, inputs.last); });
  return text;
}

std::string deviations_section(const Report& report, const std::vector<std::size_t>& stale) {
  const std::vector<Deviation>& known = report.policy.known;
  if (known.empty()) return "";
  const auto is_stale = [&](std::size_t i) {
    return std::binary_search(stale.begin(), stale.end(), i);
  };
  std::vector<std::size_t> order(known.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_partition(order.begin(), order.end(), is_stale);

  std::string rows;
  std::size_t shown = 0;
  for (; shown < order.size() && rows.size() < kSectionBytes; ++shown) {
    const std::size_t i = order[shown];
    const auto found = report.results.deviations.find(i);
    const DeviationUse use =
        found == report.results.deviations.end() ? DeviationUse{} : found->second;
    std::string state = use.exercised ? "no match so far" : "not exercised";
    if (use.from_elsewhere) state = "from another level, seed or policy";
    if (use.matched > 0) state = "covers " + counted(use.matched, "wrong answer");
    if (is_stale(i)) state = "✕ stale";
    rows += html_row({std::to_string(i + 1), state, known[i].reason, deviation_scope(known[i]),
                      std::string(name(known[i].fault)), known[i].cause});
  }
  std::string html = html_table("", {"Entry", "State", "Reason", "Scope", "Fault", "Cause"}, rows);
  if (shown < order.size()) {
    html += html_notice(fmt::format("Not listed here: {}. report.json has them all.",
                                    counted(order.size() - shown, "more deviation")));
  }
  return html_section("known", "Known deviations", html);
}

std::string fuzz_statistics(const Report& report) {
  if (!report.fuzz) return "<p class=\"absent\">Not checked: this run did not fuzz.</p>";
  const FuzzStatistics& fuzz = *report.fuzz;
  std::string rows;
  for (const FuzzerRow& fuzzer : fuzz.fuzzers) {
    rows += html_row({std::string(name(fuzzer.suite)), with_commas(fuzzer.executions),
                      fmt::format("{:.1f}", fuzzer.seconds), with_commas(fuzzer.edges),
                      with_commas(fuzzer.corpus_files), with_commas(fuzzer.crashes)});
  }
  std::string text = fmt::format(
      "Reached {} and {}: {} of (cell, class), and {} of (mode, saturation, class).",
      counted(fuzz.reach.pairs, "format pair"), counted(fuzz.reach.cells, "cell"),
      counted(fuzz.reach.cell_classes, "combination"), with_commas(fuzz.reach.combinations));
  if (fuzz.first_finding_seconds) {
    text += fmt::format(" The first finding came after {:.1f} s.", *fuzz.first_finding_seconds);
  }
  return html_table("numbers",
                    {"Fuzzer", "Executions", "Core seconds", "Edges", "Corpus files", "Crashes"},
                    rows) +
         "<p>" + text + "</p>";
}

std::string run_facts(const Report& report) {
  std::string html;
  const auto add = [&](std::string_view label, const std::string& text) {
    if (!text.empty()) html += fmt::format("<dt>{}</dt><dd>{}</dd>\n", label, html_text(text));
  };
  std::string variants;
  for (const std::string& variant : report.target.variants) {
    variants += (variants.empty() ? "" : ", ") + variant;
  }
  add("command", report.command);
  add("target", report.target.name);
  add("target digest", report.target.digest);
  add("instruction sets", variants);
  add("level", report.level);
  add("seed", std::to_string(report.seed));
  add("curated vectors", with_commas(report.results.curated_vectors));
  add("time", fmt::format("{:.1f} s", report.seconds));
  add("machine", report.machine);
  add("castcheck", report.castcheck_version);
  return html;
}

using PageSlots = std::map<std::string_view, std::string>;

// In one pass, so that text from a target is never taken for a slot.
std::string filled_page(const PageSlots& slots) {
  std::string html;
  std::string_view rest = kHtmlPage;
  for (std::size_t open = rest.find("{{"); open != std::string_view::npos; open = rest.find("{{")) {
    const std::size_t close = rest.find("}}", open);
    html.append(rest.substr(0, open)).append(slots.at(rest.substr(open + 2, close - open - 2)));
    rest.remove_prefix(close + 2);
  }
  return html.append(rest);
}

}  // namespace

std::string report_to_html(const Report& report) {
  const Results& results = report.results;
  const std::vector<FindingGroup> groups = group_findings(results);
  const Summary summary = summarize(report);
  PageSlots slots = {{"style", kHtmlStyle},
                     {"strict", std::string(on_off(report.policy.strict))},
                     {"verdict", std::string(shown_verdict(summary))},
                     {"target", html_text(report.target.name)},
                     {"reason", html_text(verdict_reason(summary))},
                     {"notices", verdict_notices(summary)},
                     {"overview", overview_table(results, summary)},
                     {"limits", verdict_limits(summary, report.policy)},
                     {"causes", causes_section(results, groups)},
                     {"known", deviations_section(report, summary.stale)},
                     {"fuzz", fuzz_statistics(report)},
                     {"run", run_facts(report)},
                     {"scripts", std::string(kHtmlElements) + kHtmlBits + kHtmlPlot +
                                     kHtmlFindings + kHtmlConversions + kHtmlSuites},
                     {"omitted", ""},
                     {"data", ""}};
  const std::size_t room = kPageBytes - std::min(kPageBytes, filled_page(slots).size());
  PageData data = page_data(results, groups, room);
  if (data.findings < results.findings.size()) {
    slots["omitted"] = html_notice(
        fmt::format("To stay small, this page details {} of the {} findings. Its counts and its "
                    "maps include them all, and report.json has each one.",
                    with_commas(data.findings), with_commas(results.findings.size())));
  }
  slots["data"] = std::move(data.json);
  return filled_page(slots);
}

}  // namespace castcheck
