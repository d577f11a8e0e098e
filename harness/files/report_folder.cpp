#include "harness/files/report_folder.h"

#include <filesystem>

#include "harness/files/file.h"
#include "reports/html.h"
#include "reports/json.h"
#include "reports/junit.h"
#include "reports/markdown.h"

namespace castcheck {

void write_rendered_forms(const std::string& folder, const Report& report) {
  write_file(folder + "/report.html", report_to_html(report));
  write_file(folder + "/junit.xml", report_to_junit(report));
  write_file(folder + "/report.md", report_to_markdown(report));
}

void write_report(const std::string& folder, const Report& report) {
  write_file(folder + "/report.json", report_to_json(report));
  write_rendered_forms(folder, report);
}

Report read_report(const std::string& path) {
  constexpr std::size_t kLargestReport = std::size_t{2} << 30;
  const std::string file = std::filesystem::is_directory(path) ? path + "/report.json" : path;
  return parse_file(file, kLargestReport, report_from_json);
}

}  // namespace castcheck
