// The commands that read reports and run nothing.
#include <fmt/format.h>

#include <filesystem>

#include "harness/cli/command.h"
#include "harness/findings/report_folder.h"
#include "harness/os/file.h"
#include "reports/diff.h"
#include "reports/text.h"

namespace castcheck::cli {
namespace {

int compare_stored(const Arguments& arguments) {
  const Report before = read_report(arguments.text("OLD"));
  const Report after = read_report(arguments.text("NEW"));
  const std::vector<Difference> differences = diff_reports(before, after);
  fmt::print("{}", diff_to_text(differences, arguments.has("--all")));
  return has_regression(differences) ? 1 : 0;
}

int render_stored(const Arguments& arguments) {
  const std::filesystem::path path = arguments.text("DIR");
  const Report report = read_report(path);
  const std::string folder = arguments.text_or(
      "--out", std::filesystem::is_directory(path) ? path : absolute(path).parent_path());
  fmt::print("{}", report_to_text(report));
  prepare_folder(folder, 0);
  write_rendered_forms(folder, report);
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
  return {"report",
          "Render a stored report.json again, and exit with its verdict",
          "castcheck report reports/latest",
          {{"DIR", "", "A report's folder, or its report.json, which is left as it is"},
           {"--out", "DIR", "Write the other files here instead of beside it"}},
          render_stored};
}

}  // namespace castcheck::cli
