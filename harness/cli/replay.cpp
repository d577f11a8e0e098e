#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "harness/campaign/campaign.h"
#include "harness/cli/jobs_options.h"
#include "harness/cli/output.h"
#include "harness/cli/policy_options.h"
#include "harness/fuzzing/decode.h"
#include "harness/os/file.h"
#include "model/names.h"

namespace castcheck::cli {
namespace {

std::vector<std::string> case_files(const std::string& path, bool any_name) {
  if (!std::filesystem::is_directory(path)) return {path};
  std::vector<std::string> files;
  for (const auto& entry : std::filesystem::directory_iterator(path)) {
    const std::string extension = extension_of(entry.path());
    if (any_name || extension == ".toml" || extension == ".txt" || extension == ".input")
      files.push_back(entry.path());
  }
  if (files.empty()) throw std::runtime_error(in_quotes(path) + " holds no case");
  std::sort(files.begin(), files.end());
  return files;
}

std::vector<Case> read_cases(const Arguments& arguments, const TargetSource& target) {
  constexpr std::size_t kLargestArtifact = 1 << 20;
  const bool raw = arguments.has("--fuzzer");
  // A fuzzer's bytes choose among the cells that its target offers.
  std::vector<Conversion> cells;
  if (raw) cells = survey_target(target, all_cells(), read_timeout(arguments)).supported;
  if (cells.empty()) cells = all_cells();
  std::vector<Case> cases;
  for (const std::string& path : arguments.given.at("CASE")) {
    for (const std::string& file : case_files(path, raw)) {
      if (!raw) {
        cases.push_back(read_case(file));
        continue;
      }
      const std::string text = read_file(file, kLargestArtifact);
      cases.push_back(decode_case(parse_suite(arguments.text("--fuzzer")),
                                  Bytes(text.begin(), text.end()), cells));
    }
  }
  return cases;
}

void warn_of_missing_variants(const Plan& plan, const Report& report) {
  const std::vector<std::string>& variants = report.target.variants;
  for (const Case& saved : plan.cases) {
    const auto* const conversion = std::get_if<ConversionCase>(&saved);
    if (conversion == nullptr || conversion->variant.empty() || variants.empty()) continue;
    if (std::count(variants.begin(), variants.end(), conversion->variant) > 0) continue;
    fmt::print(stderr, "castcheck: warning: a case was found on {}, which this machine lacks\n",
               in_quotes(conversion->variant));
  }
}

int replay(const Arguments& arguments) {
  const TargetSource target = read_target(arguments);
  Plan plan = plan_of_cases(read_cases(arguments, target), read_policy(arguments, target));
  plan.shrink = arguments.has("--shrink");
  retire_earlier_output(arguments);  // only now, since the cases may be its own
  prepare_output(arguments);
  Report report = run_campaign(plan, target, {read_pool_options(arguments)});
  warn_of_missing_variants(plan, report);
  for (auto& entry : report.results.findings) {
    if (entry.second.witness.call || entry.second.replay.empty())
      entry.second.replay = arguments.command_line;
  }
  return publish(report, arguments);
}

}  // namespace

Command replay_command() {
  const Options own = {
      {"CASE...", "", "Saved cases, or folders of them"},
      {"--fuzzer", "SUITE",
       "The files are raw input of this fuzzer: conversion, device, scalar or parser"},
      {"--shrink", "", "Make each failing conversion as small as it can be"},
  };
  return {"replay", "Run saved cases again", "castcheck replay report/cases --plugin ./mine.so",
          joined({own, jobs_options(), target_options(), policy_options(), output_options()}),
          replay};
}

}  // namespace castcheck::cli
