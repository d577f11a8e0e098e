#include "reports/merge.h"

#include <filesystem>

#include "harness/cli/output.h"
#include "harness/findings/describe.h"
#include "harness/findings/report_folder.h"
#include "model/text.h"

namespace castcheck::cli {
namespace {

int merge_shards(const Arguments& arguments) {
  const std::string& out = arguments.text("--out");
  const std::vector<std::string>& folders = arguments.given.at("DIR");
  for (const std::string& folder : folders) {
    std::error_code ignored;
    if (std::filesystem::equivalent(report_file(folder), report_file(out), ignored)) {
      throw std::invalid_argument("--out would overwrite the shard in " + in_quotes(folder));
    }
  }
  ShardMerger merger;
  for (const std::string& folder : folders) merger.add(folder, read_report(folder));
  Report report = merger.finish();
  prepare_output(arguments);
  describe_findings(report);
  return publish(std::move(report), arguments);
}

}  // namespace

Command merge_command() {
  const Options own = {{"DIR...", "", "The --out folder of every shard", Role::stored_report}};
  return {"merge", "Join the shards of a campaign into one report",
          "castcheck merge shard-* --out report", joined({own, output_options()}), merge_shards};
}

}  // namespace castcheck::cli
