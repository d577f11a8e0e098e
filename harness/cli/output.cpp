#include "harness/cli/output.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <functional>

#include "harness/findings/report_folder.h"
#include "harness/judge/known_file.h"
#include "harness/os/file.h"
#include "reports/deviations.h"
#include "reports/text.h"

namespace castcheck::cli {
namespace {

void write_known(const std::string& path, const Report& report) {
  if (!report.complete) {
    fmt::print(stderr, "castcheck: {} is not written, since the run is incomplete\n",
               in_quotes(path));
    return;
  }
  const std::vector<Deviation> deviations = deviations_for(report);
  write_file(path, deviations_to_toml(deviations));
  const auto wide =
      std::count_if(deviations.begin(), deviations.end(), std::mem_fn(&Deviation::is_wide));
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

int publish(Report report, const Arguments& arguments, const std::string& cases_otherwise) {
  report.command = arguments.command_line;
  const std::string folder = arguments.text_or("--out", "");
  const std::string cases = arguments.has("--out") ? folder + "/cases" : cases_otherwise;
  if (!cases.empty()) point_replays_at_cases(cases, report);
  // The verdict is printed first, so that a failed write does not lose it.
  fmt::print("{}", report_to_text(report));

  if (arguments.has("--out")) write_report(folder, report);
  if (!cases.empty()) write_cases(cases, report.results);
  if (arguments.has("--write-known")) write_known(arguments.text("--write-known"), report);
  return exit_status(report);
}

}  // namespace castcheck::cli
