#include "harness/findings/report_folder.h"

#include <filesystem>

#include "harness/findings/case_file.h"
#include "harness/findings/describe.h"
#include "harness/os/file.h"
#include "harness/text/lines.h"
#include "reports/html.h"
#include "reports/json.h"
#include "reports/junit.h"
#include "reports/markdown.h"
#include "reports/prominent.h"

namespace castcheck {
namespace {

namespace fs = std::filesystem;

// Those that exist. Only the report tells its cases from files that the user keeps beside them.
std::vector<std::string> files_of_report(const fs::path& folder) {
  std::vector<std::string> names = {"report.json", "report.html", "report.md", "junit.xml"};
  try {
    const Report report = fs::is_directory(folder / "cases") ? read_report(folder) : Report{};
    for (const auto& entry : report.results.findings) {
      names.push_back("cases/" + case_file_name(entry.first));
    }
  } catch (const std::runtime_error&) {
    // A damaged report is set aside all the same.
  }
  std::erase_if(names,
                [&](const std::string& name) { return !fs::is_regular_file(folder / name); });
  return names;
}

}  // namespace

void retire_report(const std::string& folder) {
  const fs::path current = folder;
  const fs::path previous = current / "previous";
  try {
    if (!fs::is_regular_file(current / "report.json")) return;
    for (const std::string& name : files_of_report(previous)) fs::remove(previous / name);
    for (const std::string& name : files_of_report(current)) {
      fs::create_directories((previous / name).parent_path());
      fs::rename(current / name, previous / name);
    }
  } catch (const fs::filesystem_error& error) {
    throw std::runtime_error("cannot write to " + in_quotes(folder) + ": " +
                             error.code().message());
  }
}

void write_rendered_forms(const std::string& folder, const Report& report) {
  write_file(folder + "/report.html", report_to_html(report));
  write_file(folder + "/junit.xml", report_to_junit(report));
  write_file(folder + "/report.md", report_to_markdown(report));
}

void write_report(const std::string& folder, const Report& report) {
  write_file(folder + "/report.json", report_to_json(report));
  write_rendered_forms(folder, report);
}

void point_replays_at_cases(const std::string& folder, Report& report) {
  if (report.target.from_files) return;
  for (const FindingKey& key : findings_to_save(report.results)) {
    Finding& finding = report.results.findings.at(key);
    if (key.suite == Suite::conversion && !finding.witness.call) continue;
    finding.replay = "castcheck replay " + shell_quoted(folder + '/' + case_file_name(key)) +
                     target_and_policy_flags(report);
  }
}

void write_cases(const std::string& folder, const Results& results) {
  if (!results.findings.empty()) prepare_folder(folder, 0);
  for (const FindingKey& key : findings_to_save(results)) {
    write_file(folder + '/' + case_file_name(key), case_file_text(key, results.findings.at(key)));
  }
}

Report read_report(const std::string& path) {
  constexpr std::size_t kLargestReport = std::size_t{2} << 30;
  const std::string file = std::filesystem::is_directory(path) ? path + "/report.json" : path;
  return parse_file(file, kLargestReport, report_from_json);
}

}  // namespace castcheck
