#include <fmt/format.h>

#include <filesystem>

#include "harness/campaign/campaign.h"
#include "harness/checks/files/verify.h"
#include "harness/cli/block_files.h"
#include "harness/cli/options.h"
#include "harness/cli/output.h"
#include "model/text.h"

namespace castcheck::cli {
namespace {

void verify_folder(const Arguments& arguments, const std::string& folder, Report& report) {
  refuse_options(arguments,
                 {"--from", "--to", "--round", "--sat", "--profile", "--ctrl", "--packed",
                  "--count", "--form", "--random", "--flags"},
                 "cannot go with a folder, whose manifest says that");
  const Manifest manifest = read_manifest(folder);
  if (!arguments.has("--tininess")) report.policy.tininess = manifest.tininess;
  if (!arguments.has("--exact") && manifest.notexact) report.policy.notexact = true;
  const std::vector<std::string> unanswered = judge_folder(
      folder, manifest, read_dump_layout(arguments), arguments.has("--offset"), report);
  if (unanswered.empty()) return;
  fmt::print(stderr, "castcheck: {} of {} not answered in full: {}{}\n", unanswered.size(),
             counted(manifest.cells.size() + manifest.scripts.size(), "file"),
             printable(unanswered[0]), unanswered.size() > 1 ? ", and so on" : "");
}

int verify(const Arguments& arguments) {
  const std::vector<std::string>& paths = arguments.given.at("FILES");
  const Policy policy = read_policy(arguments);
  prepare_output(arguments);
  if (arguments.has("--block"))
    return publish(report_on_block_files(arguments, paths, policy), arguments);
  refuse_options(arguments, {"--shape", "--tensor-scale", "--inverse-tensor-scale"},
                 "goes with --block");
  const auto judge_files = [&](Report& report) {
    if (paths.size() == 1 && paths[0] != kStandardStream && std::filesystem::is_directory(paths[0]))
      return verify_folder(arguments, paths[0], report);
    const Conversion cell = read_cell(arguments);
    if (arguments.has("--ctrl")) warn_if_instruction_departs_from(cell);
    Answers answers = read_answers(arguments, cell.from, cell.to, paths);
    if (const auto random = read_random_path(arguments, cell))
      answers.take_randoms(*random, cell.round);
    if (const auto flags = arguments.text_if_any("--flags")) answers.take_flags(*flags);
    SearchBudget budget;
    judge_answers(answers, cell, report.policy, report.results, budget);
    note_unreached_classes(cell, report.results.cells[cell]);
  };
  const std::string name = paths.back() == kStandardStream ? "standard input" : paths.back();
  return publish(report_on_files(name, policy, judge_files), arguments);
}

}  // namespace

Command verify_command() {
  const Options own = {
      block_option("Judge a quantizer or a dequantizer of this block format"),
      random_option(),
      {"--flags", "FILE", "A file of u8 with each result's flags"},
      {"FILES...", "",
       "INPUTS and RESULTS, where a .npz or .safetensors may have :TENSOR; one .txt or .csv with "
       "both; or a folder from `gen --out`. With --block: INPUTS SCALES ELEMENTS; with --to alone, "
       "SCALES ELEMENTS VALUES; or for fake quantization, INPUTS VALUES"},
  };
  return {"verify", "Judge the results that a device or a test bench wrote",
          "castcheck verify --from f32 --to f16 inputs.bin results.bin",
          joined({cell_options(), dump_options(), policy_options(), output_options(), own,
                  block_tensor_options()}),
          verify};
}

}  // namespace castcheck::cli
