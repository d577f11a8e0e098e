#include "harness/files/report_folder.h"

#include <filesystem>

#include "harness/files/file.h"
#include "reports/json.h"

namespace castcheck {

void write_report(const std::string& folder, const Report& report) {
  write_file(folder + "/report.json", report_to_json(report));
}

Report read_report(const std::string& path) {
  constexpr std::size_t kLargestReport = std::size_t{2} << 30;
  const std::string file = std::filesystem::is_directory(path) ? path + "/report.json" : path;
  return parse_file(file, kLargestReport, report_from_json);
}

}  // namespace castcheck
