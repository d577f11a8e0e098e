#include <fmt/format.h>

#include <algorithm>

#include "harness/campaign/campaign.h"
#include "harness/cli/options.h"
#include "harness/cli/output.h"
#include "harness/fuzzing/replay.h"
#include "harness/targets/verilog/design.h"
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

std::vector<Case> cases_to_replay(const Arguments& arguments, const TargetSpec& target) {
  if (target.design) refuse_options(arguments, {"--fuzzer"}, "cannot go with --verilog");
  std::optional<Suite> fuzzer;
  if (arguments.has("--fuzzer")) fuzzer = parse_suite(arguments.text("--fuzzer"));
  std::vector<Case> cases = read_cases(arguments.given.at("CASE"), fuzzer, target);
  const CellFilter filter = read_filter(arguments);
  if (filter.empty() && !target.design) return cases;
  std::erase_if(cases, [&](const Case& saved) {
    const auto* const conversion = std::get_if<ConversionCase>(&saved);
    return conversion == nullptr || !filter.admits(conversion->cell);
  });
  if (cases.empty()) throw std::invalid_argument("no case is of the selected cells");
  return cases;
}

// The cases say what a module converts, so they must agree.
void require_cells_of_one_module(const Design& design, const std::vector<Conversion>& cells) {
  const Conversion& first = cells.front();
  for (const Conversion& cell : cells) {
    if (cell.from != first.from || cell.to != first.to ||
        (cell.round != first.round && !design.has(PortRole::round))) {
      throw std::invalid_argument(
          "the cases are of more cells than the module serves; choose with --from, --to and "
          "--round");
    }
    design.require_fit(cell);
  }
}

int replay(const Arguments& arguments) {
  const TargetSpec target = read_target(arguments);
  Plan plan = replay_plan(cases_to_replay(arguments, target), read_policy(arguments, target));
  if (target.design) require_cells_of_one_module(*target.design, plan.cells);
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
          joined({own, jobs_options(), filter_options(), target_options(), verilog_options(),
                  policy_options(), output_options()}),
          replay};
}

}  // namespace castcheck::cli
