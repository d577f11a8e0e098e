// Puts the page together. All but the maps and the lists of checks reads without scripts.
#include "reports/html.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "model/names.h"
#include "model/text.h"
#include "reports/block_text.h"
#include "reports/html_causes.h"
#include "reports/html_data.h"
#include "reports/html_markup.h"
#include "reports/html_verdict.h"

namespace castcheck {

extern const char* const kHtmlPage;
extern const char* const kHtmlStyle;
extern const char* const kHtmlPrint;
extern const char* const kHtmlElements;
extern const char* const kHtmlAddress;
extern const char* const kHtmlControls;
extern const char* const kHtmlBits;
extern const char* const kHtmlPlot;
extern const char* const kHtmlFindings;
extern const char* const kHtmlCauses;
extern const char* const kHtmlConversions;
extern const char* const kHtmlDevice;
extern const char* const kHtmlSuites;
extern const char* const kHtmlBlockPlot;
extern const char* const kHtmlBlocks;

namespace {

constexpr std::size_t kPageBytes = 4'500'000;
constexpr std::size_t kDeviationBytes = 400'000;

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

std::string deviations_table(const Report& report, const std::vector<std::size_t>& stale) {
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
  for (; shown < order.size() && rows.size() < kDeviationBytes; ++shown) {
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
  return html;
}

// Against what the fuzzer could have reached: the selected cells that the target offers.
std::string reach_table(const FuzzReach& reach, const Results& results) {
  std::uint64_t cells = 0;
  std::set<std::pair<Format, Format>> pairs;
  std::set<std::pair<Round, bool>> modes;
  for (const auto& [cell, result] : results.cells) {
    if (!result.supported) continue;
    ++cells;
    pairs.emplace(cell.from, cell.to);
    modes.emplace(cell.round, cell.saturate);
  }
  if (cells == 0) return "";
  const auto row = [](const char* what, std::uint64_t reached, std::uint64_t total) {
    return html_row({what, fmt::format("{} of {}", with_commas(reached), with_commas(total))});
  };
  return html_table("reach numbers", {"Conversions", "Reached"},
                    row("format pairs", reach.pairs, pairs.size()) +
                        row("cells", reach.cells, cells) +
                        row("cell and class", reach.cell_classes, cells * kCaseClassCount) +
                        row("mode, saturation and class", reach.combinations,
                            modes.size() * kCaseClassCount)) +
         fmt::format(
             "<p class=\"quiet\">The totals are of the selected cells that the target offers. They "
             "count all {} classes for each, though not every class can occur in every cell.</p>\n",
             kCaseClassCount);
}

std::string fuzz_statistics(const Report& report) {
  if (!report.fuzz) return "";
  const FuzzStatistics& fuzz = *report.fuzz;
  std::string rows;
  for (const FuzzerRow& fuzzer : fuzz.fuzzers) {
    rows += html_row({std::string(name(fuzzer.suite)), with_commas(fuzzer.executions),
                      fmt::format("{:.1f}", fuzzer.seconds), with_commas(fuzzer.edges),
                      with_commas(fuzzer.corpus_files), with_commas(fuzzer.crashes)});
  }
  std::string html = html_table(
      "numbers", {"Fuzzer", "Executions", "Core seconds", "Edges", "Corpus files", "Crashes"},
      rows);
  if (fuzz.first_finding_seconds) {
    html +=
        fmt::format("<p>The first finding came after {:.1f} s.</p>\n", *fuzz.first_finding_seconds);
  }
  return html + reach_table(fuzz.reach, report.results);
}

std::string run_facts(const Report& report) {
  std::string html;
  const auto add = [&](std::string_view label, const std::string& text) {
    if (!text.empty()) html += fmt::format("<dt>{}</dt><dd>{}</dd>\n", label, html_text(text));
  };
  if (!report.command.empty())
    html = fmt::format("<dt>command</dt><dd id=\"command\">{}</dd>\n", html_text(report.command));
  add("target", report.target.name);
  add("target digest", report.target.digest);
  if (report.results.curated_vectors > 0)
    add("curated vectors", with_commas(report.results.curated_vectors));
  add("time", fmt::format("{:.1f} s", report.seconds));
  add("machine", report.machine);
  add("castcheck", report.castcheck_version);
  return "<dl>\n" + html + "</dl>\n";
}

// For a section that the scripts fill.
std::string drawn_if(bool has_results) {
  if (!has_results) return "";
  return "<noscript><p class=\"notice\">This needs JavaScript. report.json has the same results."
         "</p></noscript>\n";
}

// The scripts add the checks.
std::string blocks_summary(const Results& results) {
  if (suite_totals(results, Suite::block).checks == 0) return "";
  const BlockTotals sum = block_totals(results);
  std::string html =
      fmt::format("<p>Judged: {}. The other counts are of their scales and elements.",
                  counted(sum.blocks, "block"));
  if (sum.zero_signs > 0) {
    html += fmt::format(" Those that passed include {} of the wrong sign.",
                        counted(sum.zero_signs, "zero"));
  }
  const std::string exhaustive = exhaustive_blocks_text(results);
  return html +
         fmt::format(" {} {}.</p>\n", exhaustive.empty() ? "No check was" : "What was",
                     exhaustive.empty() ? "exhaustive" : exhaustive) +
         drawn_if(true);
}

struct PageSections {
  std::string links;
  std::string html;

  // One with no body is left out.
  void add(std::string_view id, std::string_view title, std::string_view body) {
    if (body.empty()) return;
    links += fmt::format("<a href=\"#{}\">{}</a>\n", id, title);
    html += fmt::format("<section id=\"{}\"><h2>{}</h2>\n{}</section>\n", id, title, body);
  }
};

PageSections page_sections(const Report& report, const Summary& summary, const CauseList& causes) {
  const Results& results = report.results;
  PageSections sections;
  sections.add("causes", "Causes", causes.html);
  sections.add("scope", "What the verdict covers", verdict_scope(report, summary));
  sections.add("known", "Known deviations", deviations_table(report, summary.stale));
  sections.add("conversions", "Conversions", drawn_if(totals(results).inputs.total() > 0));
  sections.add("device", "Device", drawn_if(suite_totals(results, Suite::device).checks > 0));
  sections.add("scalar", "Scalar helpers",
               drawn_if(suite_totals(results, Suite::scalar).checks > 0));
  sections.add("blocks", "Blocks", blocks_summary(results));
  sections.add("fuzz", "Fuzzing", fuzz_statistics(report));
  sections.add("run", "Run", run_facts(report));
  return sections;
}

std::string page_scripts() {
  return std::string(kHtmlElements) + kHtmlAddress + kHtmlControls + kHtmlBits + kHtmlPlot +
         kHtmlFindings + kHtmlCauses + kHtmlConversions + kHtmlDevice + kHtmlSuites +
         kHtmlBlockPlot + kHtmlBlocks;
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
  const CauseList causes = list_causes(results, groups);
  PageSections sections = page_sections(report, summary, causes);
  const std::string shard =
      report.shard ? fmt::format(" in shard {}/{}", report.shard->index, report.shard->count) : "";
  PageSlots slots = {{"style", std::string(kHtmlStyle) + kHtmlPrint},
                     {"verdict", std::string(name(summary.verdict)) + shard},
                     {"target", html_text(report.target.name)},
                     {"banner", verdict_banner(report, summary)},
                     {"links", std::move(sections.links)},
                     {"notices", verdict_notices(summary)},
                     {"sections", std::move(sections.html)},
                     {"scripts", page_scripts()},
                     {"data", ""}};
  const std::size_t room = kPageBytes - std::min(kPageBytes, filled_page(slots).size());
  PageData data = page_data(report, groups, causes.listed, room);
  std::size_t findings = 0;
  for (const FindingGroup& group : groups) findings += group.size();
  if (data.findings < findings) {
    slots["notices"] += html_notice(
        fmt::format("To stay small, this page details {} of the {} findings. Its counts and its "
                    "maps include them all, and report.json has each one.",
                    with_commas(data.findings), with_commas(findings)));
  }
  slots["data"] = std::move(data.json);
  return filled_page(slots);
}

}  // namespace castcheck
