#include <fmt/format.h>

#include <random>

#include "harness/cli/options.h"
#include "harness/cli/output.h"
#include "harness/fuzzing/campaign.h"
#include "harness/os/machine.h"
#include "model/digest.h"

namespace castcheck::cli {
namespace {

// Each target has its own, since what is interesting for one is not for another.
std::string default_corpus(const std::string& target) {
  return fmt::format("{}/corpus/{}", cache_folder(),
                     target.empty() ? "built-in" : fmt::format("target-{:016x}", digest(target)));
}

FuzzPlan read_fuzz_plan(const Arguments& arguments, const TargetSpec& target) {
  if (arguments.has("--time") && arguments.has("--runs"))
    throw std::invalid_argument("give --time or --runs, not both");
  FuzzPlan plan;
  const Selection selection = read_selection(
      arguments, {Suite::conversion, Suite::device, Suite::scalar, Suite::parser, Suite::block},
      target);
  plan.suites = selection.suites;
  plan.cells = selection.cells;
  plan.named_cells = selection.named_cells;
  plan.blocks = selection.blocks.value_or(BlockFilter{});
  plan.policy = read_policy(arguments, target);
  plan.seed = arguments.number("--seed").value_or(std::random_device()());
  plan.seconds = static_cast<double>(arguments.number("--time", 1, 1U << 30).value_or(60));
  plan.runs = arguments.number("--runs", 1, 1U << 30);
  plan.corpus =
      arguments.has("--corpus") ? arguments.text("--corpus") : default_corpus(target.argument);
  if (plan.corpus.empty()) throw std::invalid_argument("--corpus needs a folder");
  // `run` sets no limit on a user's target either. Our own code has no use for more than this.
  plan.memory_limit_mb =
      arguments.number("--memory-limit", 0, 1U << 30).value_or(target.is_builtin() ? 2048 : 0);
  plan.use_seeds = !arguments.has("--no-seeds");
  plan.stop_at_first = arguments.has("--stop-at-first");
  return plan;
}

int fuzz(const Arguments& arguments) {
  const TargetSpec target = read_target(arguments);
  const FuzzPlan plan = read_fuzz_plan(arguments, target);
  const CampaignOptions options{.jobs = read_jobs(arguments),
                                .show_progress = true,
                                .folder = arguments.text_or("--out", ""),
                                .command = arguments.command_line};
  if (arguments.has("--minimize")) {
    fmt::print("{}", minimize_corpus(plan, target));
    return 0;
  }
  prepare_output(arguments);
  // No level or seed brings a fuzzer's buffer or script back, so such a case is always saved.
  return publish(run_fuzz_campaign(plan, target, options), arguments, plan.corpus + "/cases");
}

}  // namespace

Command fuzz_command() {
  const Options own = {
      {"--time", "SECONDS", "How long to fuzz; 60 by default"},
      {"--runs", "N", "In place of a time, this many executions of each fuzzer"},
      {"--suite", "SUITES",
       "conversion, device, scalar, block, parser, platform; all that the target has by default"},
      block_option("Only these scaled or block formats"),
      {"--seed", "N", "A new one for each campaign by default"},
      {"--corpus", "DIR", "The working corpus; under ~/.cache/castcheck by default"},
      {"--no-seeds", "", "Do not start from the shipped corpus"},
      {"--stop-at-first", "", "End the campaign at its first finding"},
      {"--memory-limit", "MB",
       "A fuzzer that uses more is a finding; 0 is no limit, the default for a user's target"},
      {"--minimize", "", "Do not fuzz; drop the corpus files that add no coverage"},
  };
  return {"fuzz", "Run a libFuzzer campaign on all cores, and triage what it finds",
          "castcheck fuzz --time 600 --plugin ./mine.so --out report",
          joined({own, filter_options(), jobs_options(), target_options(), verilog_options(),
                  policy_options(), output_options()}),
          fuzz};
}

}  // namespace castcheck::cli
