#include "reports/markdown.h"

#include <fmt/format.h>

#include <algorithm>

#include "model/names.h"
#include "reports/markup.h"
#include "reports/summary.h"
#include "reports/text.h"

namespace castcheck {
namespace {

constexpr std::size_t kMarkdownItems = 12;
constexpr std::size_t kMarkdownExamples = 3;

// Longer than any run of backticks in the text, which therefore cannot close it.
std::string fence_for(const std::string& text, std::size_t least) {
  std::string fence(least, '`');
  while (text.find(fence) != std::string::npos) fence += '`';
  return fence;
}

// A report's strings appear only as code: there, no markup, link or @mention has any effect.
std::string code_span(std::string_view text, std::size_t longest = 200) {
  const std::string line = printable(text, longest);
  const std::string fence = fence_for(line, 1);
  return fmt::format("{0}{1}{2}{1}{0}", fence, fence.size() > 1 || line.empty() ? " " : "", line);
}

std::string code_block(const std::string& text) {
  const std::string lines = abridged_lines(text);
  return fmt::format("{0}text\n{1}{0}\n\n", fence_for(lines, 3), lines);
}

std::string markdown_list(std::string_view title, const std::vector<std::string>& items,
                          std::size_t most = kMarkdownItems) {
  if (items.empty()) return "";
  std::string text = fmt::format("### {}\n\n", title);
  for (std::size_t i = 0; i < std::min(items.size(), most); ++i) {
    text += "- " + items[i] + '\n';
  }
  if (items.size() > most) {
    text += fmt::format("- and {} more, in `report.html`\n", with_commas(items.size() - most));
  }
  return text + '\n';
}

std::string cause_item(const Results& results, const FindingGroup& group) {
  const FindingEntry& first = group.front();
  return fmt::format("{}: {}{} {}", code_span(title_of(results, group), 300),
                     first.finding->cause.fits() ? code_span(headline(results, group)) + ", " : "",
                     group.size() > 1 ? "such as in" : "in", code_span(subject_of(first.key)));
}

std::string causes_section(const Results& results) {
  const std::vector<FindingGroup> groups = group_findings(results);
  if (groups.empty()) return "";
  std::vector<std::string> items;
  std::string examples;
  // A GitHub comment holds 65,536 characters.
  constexpr std::size_t kMostListBytes = 40'000;
  std::size_t bytes = 0;
  std::size_t with_room = 0;
  for (const FindingGroup& group : groups) {
    items.push_back(cause_item(results, group));
    bytes += items.back().size();
    with_room += bytes <= kMostListBytes ? 1 : 0;
    if (items.size() <= kMarkdownExamples) examples += code_block(group_to_text(results, group));
  }
  return markdown_list("Causes", items, with_room) +
         "<details><summary>Examples, and how to replay them</summary>\n\n" + examples +
         "</details>\n\n";
}

std::vector<std::string> stale_items(const Report& report, const Summary& summary) {
  std::vector<std::string> items;
  for (const std::size_t index : summary.stale) {
    items.push_back(fmt::format("Number {} {}: {}", index + 1, stale_text(report, index),
                                code_span(report.policy.known[index].reason)));
  }
  return items;
}

// All of them, however many.
std::string gaps_section(const Summary& summary) {
  std::string text;
  for (const Gap& gap : summary.gaps)
    text += fmt::format("- {0}{1}{0}\n", gap.leads ? "**" : "", gap.text);
  return text.empty() ? text : "### Not checked\n\n" + text + '\n';
}

}  // namespace

std::string report_to_markdown(const Report& report) {
  const Summary summary = summarize(report);
  return fmt::format("## castcheck {}\n\nTarget {}, level {}.\n\n", verdict_line(summary),
                     code_span(report.target.name), code_span(report.level)) +
         (summary.advice.empty() ? "" : code_span(summary.advice) + "\n\n") +
         causes_section(report.results) +
         markdown_list("Stale known deviations", stale_items(report, summary)) +
         gaps_section(summary) + "### Summary\n\n" + code_block(fact_rows(report));
}

}  // namespace castcheck
