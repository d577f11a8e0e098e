#include "reports/html_verdict.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cctype>

#include "model/names.h"
#include "model/text.h"
#include "reports/block_text.h"
#include "reports/html_markup.h"
#include "reports/proof_text.h"

namespace castcheck {
namespace {

// A bare pass is followed by its limits, as in the terminal, and by no praise.
std::string banner_reason(const Summary& summary) {
  std::string html;
  if (summary.verdict != Verdict::pass || !summary.is_final) {
    std::string sentence = summary.reason + ". ";
    sentence[0] = static_cast<char>(std::toupper(sentence[0]));
    html = html_prose(sentence);
  }
  if (!summary.advice.empty()) html += html_prose(summary.advice + ' ');
  for (const Gap& gap : summary.gaps) {
    if (gap.kind == "known") html += html_prose(gap.text + ' ');
  }
  if (summary.gaps.empty()) return html;
  return html + fmt::format("<a href=\"#scope\">{} in what was checked</a>.",
                            counted(summary.gaps.size(), "gap"));
}

std::string start_text(const std::string& started) {
  constexpr std::size_t kDay = 10;
  constexpr std::size_t kMinute = 5;
  if (started.size() <= kDay) return "not recorded";
  return fmt::format("{} {} UTC", started.substr(0, kDay), started.substr(kDay + 1, kMinute));
}

std::string instruction_sets_text(const TargetDescription& target) {
  if (target.from_files) return "not known: the answers came from files";
  if (target.variants.empty() && target.partly_checked_variants.empty())
    return "not stated by the target";
  std::string text = fmt::format("{}", fmt::join(target.variants, ", "));
  if (target.partly_checked_variants.empty()) return text;
  return fmt::format("{}{}only in part: {}", text, text.empty() ? "" : "; ",
                     fmt::join(target.partly_checked_variants, ", "));
}

std::string banner_facts(const Report& report) {
  const auto fact = [](std::string_view label, const std::string& text) {
    return fmt::format("<div><dt>{}</dt> <dd>{}</dd></div>\n", label, html_text(text));
  };
  return fact("Date", start_text(report.started)) +
         fact(report.target.has_named_functions() ? "Functions" : "Instruction sets",
              instruction_sets_text(report.target)) +
         (report.has_seed() ? fact("Level", fmt::format("{}, seed {}", report.level, report.seed))
                            : fact("Inputs", report.level)) +
         (report.solver.empty() ? "" : fact("Proof", proof_text(report)));
}

std::string suite_row(Suite suite, const std::string& checked, std::uint64_t failing,
                      const Counts& counts) {
  return html_row({std::string(name(suite)), checked, with_commas(failing),
                   with_commas(counts.passed), with_commas(counts.mismatched),
                   with_commas(counts.open), with_commas(counts.known),
                   with_commas(counts.unchecked)});
}

// A suite that did not run is among the gaps.
std::string overview_table(const Results& results, const Summary& summary) {
  std::string rows;
  if (const Totals sum = totals(results); !results.cells.empty()) {
    const std::uint64_t proved = sum.cells(Coverage::proved);
    rows =
        suite_row(Suite::conversion,
                  fmt::format("{} of {} cells, {} exhaustively", with_commas(sum.checked_cells()),
                              with_commas(results.cells.size() + summary.unselected_cells),
                              with_commas(sum.cells(Coverage::exhaustive))) +
                      (proved > 0 ? fmt::format(", {} proved", with_commas(proved)) : ""),
                  sum.failing_cells, sum.inputs);
  }
  for (const Suite suite : {Suite::device, Suite::scalar, Suite::parser, Suite::block}) {
    const SuiteTotals sum = suite_totals(results, suite);
    if (sum.checks == 0) continue;
    std::string checked = counted(sum.checks, "check");
    if (sum.checks_not_run > 0)
      checked += fmt::format(", {} not run", with_commas(sum.checks_not_run));
    if (sum.combinations > 0) checked += "; " + counted(sum.combinations, "CTRL combination");
    if (suite == Suite::block) {
      const BlockTotals blocks = block_totals(results);
      checked += fmt::format(", {} exhaustively; {}",
                             with_commas(blocks.swept_quantizers + blocks.swept_dequantizers),
                             counted(blocks.blocks, "block"));
    }
    rows += suite_row(suite, checked, sum.failing_checks, sum.counts);
  }
  if (rows.empty()) return "";
  return html_table(
             "overview counts",
             {"Suite", "Checked", "Failing", "Passed", "Mismatched", "Open", "Known", "Unchecked"},
             rows) +
         "<p class=\"quiet\">Failing counts cells or checks. The counts after it, and those of "
         "inputs below, are summed over all cells or checks, so an input counts once in each cell "
         "that it ran in.</p>\n";
}

std::string open_answers_text(const Results& results) {
  for (const auto& [cell, result] : results.cells) {
    for (const ClassResult& of_class : result.classes) {
      if (!of_class.open_example || !of_class.open_builtin) continue;
      return fmt::format(
          "Open answers that differ from the built-in one: {}. In {}, the target turns `{}` into "
          "`{}`, and the built-in implementation into `{}`.",
          with_commas(totals(results).open_differing), describe(cell),
          hex_code(cell.from, of_class.open_example->input),
          hex_code(cell.to, of_class.open_example->got), hex_code(cell.to, *of_class.open_builtin));
    }
  }
  return "";
}

}  // namespace

std::string verdict_banner(const Report& report, const Summary& summary) {
  // Only the merge can turn a shard's pass green.
  const bool provisional = summary.verdict == Verdict::pass && !summary.is_final;
  return fmt::format(
      "<header id=\"verdict\" class=\"verdict-{}\">\n<h1><strong>{}</strong> <bdi>{}</bdi></h1>\n"
      "<p>{}</p>\n<dl>\n{}</dl>\n</header>",
      provisional ? "provisional" : name(summary.verdict), name(summary.verdict),
      html_text(report.target.name), banner_reason(summary), banner_facts(report));
}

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

std::string verdict_scope(const Report& report, const Summary& summary) {
  std::string html = overview_table(report.results, summary);
  if (!summary.gaps.empty()) {
    html += "<ul id=\"gaps\">\n";
    for (const Gap& gap : summary.gaps) html += fmt::format("<li>{}</li>\n", html_prose(gap.text));
    html += "</ul>\n";
  }
  if (const std::string open = open_answers_text(report.results); !open.empty())
    html += fmt::format("<p>{}</p>\n", html_prose(open));
  const std::string settings = policy_text(report.policy);
  return html + fmt::format("<p>Policy: {}{}.</p>\n", settings.empty() ? "the default" : settings,
                            report.policy.strict ? "" : "; any NaN matches any NaN");
}

}  // namespace castcheck
