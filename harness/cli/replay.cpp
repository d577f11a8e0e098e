#include <fmt/format.h>

#include <algorithm>

#include "harness/campaign/campaign.h"
#include "harness/cli/options.h"
#include "harness/cli/output.h"
#include "harness/fuzzing/replay.h"
#include "model/text.h"

namespace castcheck::cli {
namespace {

void warn_of_missing_variants(const Plan& plan, const Report& report) {
  const std::vector<std::string>& variants = report.target.variants;
  for (const Case& saved : plan.cases) {
    const auto* const conversion = std::get_if<ConversionCase>(&saved);
    const auto* const block = std::get_if<BlockCase>(&saved);
    if (conversion == nullptr && block == nullptr) continue;
    const std::string& variant = block != nullptr ? block->variant : conversion->variant;
    if (variant.empty() || variants.empty()) continue;
    if (std::count(variants.begin(), variants.end(), variant) > 0) continue;
    fmt::print(stderr, "castcheck: warning: a case was found on {}, which this {} lacks\n",
               in_quotes(variant), report.target.flags.empty() ? "machine" : "target");
  }
}

int replay(const Arguments& arguments) {
  const TargetSpec target = read_target(arguments);
  std::optional<Suite> fuzzer;
  if (arguments.has("--fuzzer")) fuzzer = parse_suite(arguments.text("--fuzzer"));
  Plan plan = replay_plan(read_cases(arguments.given.at("CASE"), fuzzer, target),
                          read_policy(arguments, target));
  plan.shrink = arguments.has("--shrink");
  prepare_output(arguments);
  Report report = run_campaign(plan, target, {read_jobs(arguments)});
  warn_of_missing_variants(plan, report);
  for (auto& entry : report.results.findings) {
    Finding& finding = entry.second;
    Replayed& replayed = finding.witness.replayed;
    // This very command has just failed.
    if (replayed == Replayed::not_reproduced) replayed = Replayed::command_only;
    if (finding.witness.call || finding.replay.empty() || replayed == Replayed::command_only)
      finding.replay = arguments.command_line;
  }
  return publish(std::move(report), arguments);
}

}  // namespace

Command replay_command() {
  const Options own = {
      {"CASE...", "", "Saved cases, or folders of them"},
      {"--fuzzer", "SUITE",
       "The files are raw input of this fuzzer: conversion, device, scalar, block or parser"},
      {"--shrink", "", "Make each failing conversion as small as it can be"},
  };
  return {"replay", "Run saved cases again", "castcheck replay report/cases --plugin ./mine.so",
          joined({own,
                  jobs_options(),
                  target_options(),
                  policy_options(),
                  {profiles_option()},
                  output_options()}),
          replay};
}

}  // namespace castcheck::cli
