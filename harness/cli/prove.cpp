#include <fmt/format.h>

#include "harness/checks/proof/circuit.h"
#include "harness/cli/campaign_options.h"
#include "harness/cli/options.h"
#include "harness/cli/output.h"

namespace castcheck::cli {
namespace {

constexpr double kUsualSecondsForAProof = 600;

Plan read_proof_plan(const Arguments& arguments, const TargetSpec& target) {
  Plan plan{.cells = select_cells(filter_for_module(*target.design, read_filter(arguments))),
            .level = parse_level(arguments.text_or("--level", "standard")),
            .seed = arguments.number("--seed").value_or(kDefaultSeed),
            .policy = read_policy(arguments, target)};
  if (plan.level == Level::exhaustive)
    throw std::invalid_argument("a proof covers every input, so --level takes quick or standard");
  for (const Conversion& cell : plan.cells) {
    if (!is_stochastic(cell.round)) continue;
    throw std::invalid_argument(fmt::format(
        "the stochastic mode {} cannot be proved; `castcheck run` checks it", name(cell.round)));
  }
  return plan;
}

int prove_module(const Arguments& arguments) {
  const double seconds = read_timeout(arguments, kUsualSecondsForAProof);
  const CampaignOptions options = read_campaign_options(arguments);
  const std::optional<TargetSpec> target = read_verilog_target(arguments);
  if (!target) throw std::invalid_argument("prove needs --verilog FILE; see --help");
  Plan plan = read_proof_plan(arguments, *target);
  plan.circuit = std::make_shared<Circuit>(target->design, seconds);
  prepare_output(arguments);
  return publish(run_campaign(plan, *target, options), arguments);
}

}  // namespace

Command prove_command() {
  const Options cells = {
      {"--from", "FORMAT", "The source format"},
      {"--to", "FORMAT", "The target format"},
      {"--round", "MODES", "By default rint, or with a round port every mode that has a code"},
      {"--sat", "on|off", "Saturation; off by default"},
      {"--profile", "PROFILES", "Such as riscv or arm+fz; ieee by default"},
      profiles_option(),
  };
  const Options own = {
      {"--timeout", "SECONDS", "How long the solver may take for one cell; 600 by default"},
      {"--level", "LEVEL", "Of the simulation beside the proof: quick or standard (the default)"},
  };
  return {"prove", "Prove that a Verilog module equals the reference on every input",
          "castcheck prove --from f64 --to f32 --verilog cvt.v --top cvt --port in=a --port out=y",
          joined({cells, verilog_options(), own, campaign_options(), policy_options(),
                  output_options()}),
          prove_module};
}

}  // namespace castcheck::cli
