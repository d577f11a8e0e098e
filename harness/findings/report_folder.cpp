#include "harness/findings/report_folder.h"

#include <algorithm>
#include <array>
#include <filesystem>

#include "harness/findings/case_file.h"
#include "harness/findings/replay_commands.h"
#include "harness/os/file.h"
#include "harness/text/lines.h"
#include "model/definitions.h"
#include "reports/html.h"
#include "reports/json.h"
#include "reports/junit.h"
#include "reports/markdown.h"
#include "reports/prominent.h"

namespace castcheck {
namespace {

namespace fs = std::filesystem;

constexpr std::array kRenderedForms = {"junit.xml", "report.md", "report.html"};

// Those that exist. Only the report tells its cases from files that the user keeps beside them.
std::vector<fs::path> saved_cases_of(const fs::path& folder) {
  std::vector<fs::path> names;
  // The next run may define an earlier report's profiles differently.
  const TemporaryDefinitions of_that_report;
  try {
    const bool has_any = fs::is_directory(folder / "cases") && !fs::is_empty(folder / "cases");
    const Report report = has_any ? read_report(folder) : Report{};
    for (const auto& entry : report.results.findings) {
      const fs::path name = fs::path("cases") / case_file_name(entry.first);
      if (fs::is_regular_file(folder / name)) names.push_back(name);
    }
  } catch (const std::runtime_error&) {
    // A damaged report is set aside all the same.
  }
  return names;
}

// Those that exist.
std::vector<fs::path> forms_in(const fs::path& folder) {
  std::vector<fs::path> names(kRenderedForms.begin(), kRenderedForms.end());
  names.emplace_back("report.json");
  std::erase_if(names, [&](const fs::path& name) { return !fs::is_regular_file(folder / name); });
  return names;
}

bool has_any_of(const fs::path& folder, const std::vector<std::string>& paths) {
  std::error_code missing;
  return std::any_of(paths.begin(), paths.end(), [&](const std::string& path) {
    fs::path at = fs::canonical(path, missing);
    while (at.has_relative_path() && !fs::equivalent(at, folder, missing)) at = at.parent_path();
    return at.has_relative_path();
  });
}

// The last resort, which needs no room on the disk.
void rename_to_old(const fs::path& file) {
  std::error_code ignored;
  if (fs::is_regular_file(file, ignored)) fs::rename(file, file.string() + ".old", ignored);
}

void move_report(const fs::path& from, const fs::path& to, bool keep_cases) {
  const std::vector<fs::path> cases = saved_cases_of(from);
  fs::create_directories(cases.empty() ? to : to / "cases");
  for (const fs::path& name : saved_cases_of(to)) fs::remove(to / name);
  for (const fs::path& name : forms_in(to)) fs::remove(to / name);
  for (const fs::path& name : forms_in(from)) fs::rename(from / name, to / name);
  for (const fs::path& name : cases) {
    fs::remove(to / name);
    if (keep_cases) {
      std::error_code no_links;
      fs::create_hard_link(from / name, to / name, no_links);
      if (no_links) fs::copy_file(from / name, to / name);
    } else {
      fs::rename(from / name, to / name);
    }
  }
}

}  // namespace

void retire_report(const std::string& folder, const std::vector<std::string>& inputs) {
  const fs::path current = folder;
  try {
    if (forms_in(current).empty()) return;
    fs::path previous = current / "previous";
    for (int number = 2; has_any_of(previous, inputs); ++number) {
      previous = current / ("previous-" + std::to_string(number));
    }
    move_report(current, previous, has_any_of(current / "cases", inputs));
    sync_folder(folder);
  } catch (const fs::filesystem_error& error) {
    retire_rendered_forms(folder);
    rename_to_old(current / "report.json");
    throw std::runtime_error("cannot move the earlier report in " + in_quotes(folder) +
                             " into previous/: " + error.code().message());
  }
}

void drop_retired_cases(const std::string& folder) {
  const fs::path current = folder;
  std::error_code ignored;
  for (const auto& retired : fs::directory_iterator(current / "previous/cases", ignored)) {
    const fs::path kept = current / "cases" / retired.path().filename();
    if (retired.hard_link_count(ignored) > 1 && fs::equivalent(kept, retired, ignored)) {
      fs::remove(kept, ignored);
    }
  }
}

void retire_rendered_forms(const std::string& folder) {
  for (const char* name : kRenderedForms) rename_to_old(fs::path(folder) / name);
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
    Finding& finding = report.results.at(key);
    if (key.suite == Suite::conversion && !finding.witness.call) continue;
    if (finding.witness.replayed == Replayed::command_only) continue;
    finding.replay = case_command(report, key, folder + '/' + case_file_name(key));
    if (key.part == 1) report.results.at(whole_of(key)).replay = finding.replay;
  }
}

void write_cases(const std::string& folder, const Results& results) {
  if (!results.findings.empty()) prepare_folder(folder, 0);
  OutputBatch batch;
  for (const FindingKey& key : findings_to_save(results)) {
    write_file(folder + '/' + case_file_name(key), case_file_text(key, results.at(key)));
  }
  batch.commit();
}

std::string report_file(const std::string& path) {
  std::error_code ignored;
  return fs::is_directory(path, ignored) ? path + "/report.json" : path;
}

Report read_report(const std::string& path) {
  constexpr std::size_t kLargestReport = std::size_t{1} << 30;
  const std::string file = report_file(path);
  refuse_larger_file(file, kLargestReport);
  return parse_file(file, kLargestReport, report_from_json);
}

}  // namespace castcheck
