#include "harness/cli/output.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <functional>

#include "harness/campaign/open_answers.h"
#include "harness/findings/report_folder.h"
#include "harness/judge/known.h"
#include "harness/judge/known_file.h"
#include "harness/os/caller.h"
#include "harness/os/file.h"
#include "reports/deviations.h"
#include "reports/json.h"
#include "reports/text.h"

namespace castcheck::cli {
namespace {

void write_known(const std::string& path, const Report& report) {
  if (!report.complete) {
    fmt::print(stderr, "castcheck: {} is not written, since the run is incomplete\n",
               in_quotes(path));
    return;
  }
  if (report.calls.revision == 1)
    throw std::runtime_error(
        "--write-known needs digests, which an older release's shards lack; run them again");
  const std::vector<Deviation> deviations = deviations_for(report);
  const std::string text = deviations_to_toml(deviations);
  if (text.size() > kLargestDeviationFile)
    throw std::runtime_error(
        in_quotes(path) +
        " is not written, since it would be too large to read; record fewer cells at a time");
  write_file(path, text);
  if (!has_caller()) {
    fmt::print(stderr, "castcheck: wrote {} to {}\n", counted(deviations.size(), "known deviation"),
               in_quotes(path));
  }
  const auto& findings = report.results.findings;
  const auto has_state = [](const auto& entry) {
    return !entry.second.witness.earlier.empty() || entry.second.witness.right_when_repeated;
  };
  if (std::any_of(findings.begin(), findings.end(), has_state)) {
    fmt::print(stderr,
               "castcheck: warning: the target's answers depend on earlier calls, so {} holds only "
               "if it is recorded and used with --jobs 1\n",
               in_quotes(path));
  }
  const auto has_no_rule = [](const auto& entry) { return !entry.second.cause.predicts_all; };
  if (report.fuzz && std::any_of(findings.begin(), findings.end(), has_no_rule)) {
    fmt::print(stderr,
               "castcheck: warning: {} covers only the inputs that this campaign met; `castcheck "
               "run` records all of a level's\n",
               in_quotes(path));
  }
}

void warn_of_wide_deviations(const Report& report) {
  for (std::size_t i = 0; i < report.policy.known.size(); ++i) {
    const std::string why = why_wide(report.policy.known[i], report);
    if (!why.empty())
      fmt::print(stderr, "castcheck: warning: known deviation {} is wide: {}\n", i + 1, why);
  }
}

bool has_role(const Command& command, Role role) {
  return std::any_of(command.options.begin(), command.options.end(),
                     [&](const Option& option) { return option.role == role; });
}

void retire_unless_input(const std::string& folder, const Command& command,
                         const Arguments& arguments) {
  std::vector<std::string> inputs;
  for (const auto& [name, values] : arguments.given) {
    if (!name.starts_with("--")) inputs.insert(inputs.end(), values.begin(), values.end());
  }
  const auto is_its_report = [&](const std::string& input) {
    std::error_code missing;
    return std::filesystem::equivalent(report_file(input), report_file(folder), missing);
  };
  const bool reads_it = has_role(command, Role::stored_report) &&
                        std::any_of(inputs.begin(), inputs.end(), is_its_report);
  if (!reads_it) retire_report(folder, inputs);
}

}  // namespace

Options output_options() {
  return {{"--out", "DIR", "Write the report, and a saved case for each finding, into this folder",
           Role::report_folder},
          {"--write-known", "FILE", "Write known deviations that cover the findings"}};
}

std::unique_ptr<FolderLock> claim_output(const Command& command, const Arguments& arguments) {
  if (!arguments.has("--out")) return nullptr;
  const std::string& folder = arguments.text("--out");
  auto lock = std::make_unique<FolderLock>(folder);
  // `fuzz --minimize` checks nothing, and writes no report.
  if (has_role(command, Role::report_folder) && !arguments.has("--minimize")) {
    retire_unless_input(folder, command, arguments);
  }
  return lock;
}

void retire_refused_output(const Command& command, const Arguments& arguments) {
  if (!arguments.has("--out") || !has_role(command, Role::report_folder)) return;
  for (const std::string& folder : arguments.given.at("--out")) {
    std::error_code missing;
    if (!std::filesystem::is_directory(folder, missing)) continue;
    const FolderLock lock(folder);
    retire_unless_input(folder, command, arguments);
  }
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

void write_and_print(const Report& report, const std::function<void()>& write) {
  try {
    write();
  } catch (const std::exception&) {
    fmt::print("{}", report_to_text(report));
    throw;
  }
  fmt::print("{}", report_to_text(report));
}

int publish(Report report, const Arguments& arguments, const std::string& cases_otherwise) {
  report.command = arguments.command_line;
  add_builtin_open_answers(report.results);
  const std::string folder = arguments.text_or("--out", "");
  const std::string cases = arguments.has("--out") ? folder + "/cases" : cases_otherwise;
  warn_of_wide_deviations(report);
  if (!cases.empty()) point_replays_at_cases(cases, report);
  write_and_print(report, [&] {
    if (arguments.has("--out")) {
      drop_retired_cases(folder);
      write_report(folder, report);
    }
    if (!cases.empty()) write_cases(cases, report.results);
  });
  if (arguments.has("--write-known")) write_known(arguments.text("--write-known"), report);
  if (has_caller()) tell_caller(report_to_json(report));
  return exit_status(report);
}

}  // namespace castcheck::cli
