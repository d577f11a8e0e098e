#include "harness/cli/output.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "harness/cases/case.h"
#include "harness/findings/describe.h"
#include "harness/findings/report_folder.h"
#include "harness/judge/known.h"
#include "harness/judge/known_file.h"
#include "harness/os/file.h"
#include "reports/text.h"

namespace castcheck::cli {
namespace {

constexpr std::size_t kMostSavedCases = 1000;

// The first finding of each group, then the second of each, and so on up to the limit.
std::vector<FindingKey> findings_to_save(const Results& results) {
  std::vector<FindingGroup> groups = group_findings(results);
  std::vector<FindingKey> keys;
  for (std::size_t place = 0; !groups.empty() && keys.size() < kMostSavedCases; ++place) {
    std::erase_if(groups, [&](const FindingGroup& group) { return group.size() <= place; });
    for (const FindingGroup& group : groups) keys.push_back(group[place]->first);
  }
  keys.resize(std::min(keys.size(), kMostSavedCases));
  return keys;
}

// Where an input alone does not show the fault, the saved case becomes the way to replay it.
void point_replays_at_cases(Report& report, const std::vector<FindingKey>& keys,
                            const std::string& folder) {
  for (const FindingKey& key : keys) {
    Finding& finding = report.results.findings.at(key);
    if (report.target.from_files || (key.suite == Suite::conversion && !finding.witness.call))
      continue;
    finding.replay = "castcheck replay " + shell_quoted(folder + '/' + case_file_name(key)) +
                     target_and_policy_flags(report);
  }
}

void write_known(const std::string& path, const Report& report) {
  if (!report.complete) {
    fmt::print(stderr, "castcheck: {} is not written, since the run is incomplete\n",
               in_quotes(path));
    return;
  }
  const std::vector<Deviation> deviations = deviations_for(report);
  write_file(path, deviations_to_toml(deviations));
  const auto wide = std::count_if(deviations.begin(), deviations.end(), is_wide);
  if (wide == 0) return;
  fmt::print(stderr,
             "castcheck: warning: {} has {} with no cause or inputs, where a new fault would pass; "
             "narrow by hand, or gate with `castcheck diff` too\n",
             in_quotes(path), counted(wide, "deviation"));
}

}  // namespace

Options output_options() {
  return {{"--out", "DIR", "Write the report, and a saved case for each finding, into this folder"},
          {"--write-known", "FILE", "Write known deviations that cover the findings"}};
}

void retire_earlier_output(const Arguments& arguments) {
  if (arguments.has("--out")) retire_report(arguments.text("--out"));
}

void prepare_output(const Arguments& arguments) {
  constexpr std::size_t kUsualReportBytes = 8 << 20;
  if (arguments.has("--out")) prepare_folder(arguments.text("--out"), kUsualReportBytes);
  if (!arguments.has("--write-known")) return;
  const std::string& path = arguments.text("--write-known");
  std::error_code ignored;
  if (std::filesystem::is_regular_file(path, ignored) &&
      !std::filesystem::equivalent(path, arguments.text_or("--known", ""), ignored)) {
    throw std::invalid_argument(in_quotes(path) +
                                " exists; to add to it give it as --known too, or else remove it");
  }
  const OutputFile trial(path);
}

int publish(Report& report, const Arguments& arguments, const std::string& cases_otherwise) {
  report.command = arguments.command_line;
  const std::string folder = arguments.text_or("--out", "");
  const std::string cases = arguments.has("--out") ? folder + "/cases" : cases_otherwise;
  const auto saved = !cases.empty() ? findings_to_save(report.results) : std::vector<FindingKey>();
  point_replays_at_cases(report, saved, cases);
  // The verdict is printed first, so that a failed write does not lose it.
  fmt::print("{}", report_to_text(report));

  if (arguments.has("--out")) write_report(folder, report);
  if (!saved.empty()) prepare_folder(cases, 0);
  for (const FindingKey& key : saved) {
    write_file(cases + '/' + case_file_name(key),
               case_file_text(key, report.results.findings.at(key)));
  }
  if (arguments.has("--write-known")) write_known(arguments.text("--write-known"), report);
  return exit_status(report);
}

}  // namespace castcheck::cli
