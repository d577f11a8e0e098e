// The commands that read reports and run nothing.
#include <fmt/format.h>

#include <filesystem>

#include "harness/campaign/open_answers.h"
#include "harness/cli/output.h"
#include "harness/findings/report_folder.h"
#include "reports/diff.h"

namespace castcheck::cli {
namespace {

int compare_stored(const Arguments& arguments) {
  const Report before = read_report(arguments.text("OLD"));
  const Report after = read_report(arguments.text("NEW"));
  const std::vector<Difference> differences = diff_reports(before, after);
  fmt::print("{}", diff_to_text(differences, arguments.has("--all")));
  return has_regression(differences) ? 1 : 0;
}

Report read_to_render(const Arguments& arguments) {
  try {
    return read_report(arguments.text("DIR"));
  } catch (const std::exception&) {
    // They are still there if --out is the folder of the unreadable report itself.
    if (arguments.has("--out")) retire_rendered_forms(arguments.text("--out"));
    throw;
  }
}

int render_stored(const Arguments& arguments) {
  const std::filesystem::path file = report_file(arguments.text("DIR"));
  const std::string folder =
      arguments.text_or("--out", file.has_parent_path() ? file.parent_path() : ".");
  std::optional<FolderLock> lock;
  if (!arguments.has("--out") && std::filesystem::is_directory(folder)) lock.emplace(folder);
  Report report = read_to_render(arguments);
  add_builtin_open_answers(report.results);  // an older report lacks them
  write_and_print(report, [&] { write_rendered_forms(folder, report); });
  return exit_status(report);
}

}  // namespace

Command diff_command() {
  return {"diff",
          "List new, fixed and changed findings and lost coverage; exit 1 on a regression",
          "castcheck diff reports/main reports/branch",
          {{"OLD", "", "The earlier report's folder, or its report.json"},
           {"NEW", "", "The later one"},
           {"--all", "", "List every difference, not the first 20 of each kind"}},
          compare_stored};
}

Command report_command() {
  return {
      "report",
      "Render a stored report.json again, and exit with its verdict",
      "castcheck report reports/latest",
      {{"DIR", "", "A report's folder, or its report.json, which is left as it is",
        Role::stored_report},
       {"--out", "DIR", "Write the other files here instead of beside it", Role::report_folder}},
      render_stored};
}

}  // namespace castcheck::cli
