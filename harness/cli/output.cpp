#include "harness/cli/output.h"

#include <fmt/core.h>

#include "harness/files/file.h"
#include "reports/json.h"
#include "reports/text.h"

namespace castcheck::cli {

Options output_options() { return {{"--out", "DIR", "Write the report into this folder"}}; }

void prepare_output(const Arguments& arguments) {
  constexpr std::size_t kUsualReportBytes = 8 << 20;
  if (arguments.has("--out")) prepare_folder(arguments.text("--out"), kUsualReportBytes);
}

int publish(Report& report, const Arguments& arguments) {
  report.command = arguments.command_line;
  fmt::print("{}", report_to_text(report));
  if (arguments.has("--out")) {
    write_file(arguments.text("--out") + "/report.json", report_to_json(report));
  }
  return exit_status(report);
}

}  // namespace castcheck::cli
