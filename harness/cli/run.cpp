#include <fmt/format.h>

#include <set>

#include "harness/campaign/questions.h"
#include "harness/cases/blocks/calls.h"
#include "harness/cases/scenarios/groups.h"
#include "harness/cli/campaign_options.h"
#include "harness/cli/options.h"
#include "harness/cli/output.h"
#include "harness/text/values.h"
#include "model/names.h"

namespace castcheck::cli {
namespace {

// Where the filter leaves several sources, the target may offer only one of them.
void keep_one_source(const TargetSpec& target, CellFilter& filter, std::vector<Conversion>& cells) {
  if (filter.from.size() == 1) return;
  std::set<Format, StableOrder> sources;
  for (const Conversion& cell : survey_target(target, cells, Probing::suites, filter).cells) {
    sources.insert(cell.from);
  }
  if (sources.empty()) throw std::invalid_argument("the target offers none of these cells");
  if (sources.size() > 1) {
    std::string message = "--input needs --from with one format; choose from";
    for (const Format source : sources) message.append(" ").append(name(source));
    throw std::invalid_argument(message);
  }
  filter.from = {*sources.begin()};
  std::erase_if(cells, [&](const Conversion& cell) { return !sources.contains(cell.from); });
}

Codes read_inputs(const Arguments& arguments, Format source) {
  Codes inputs;
  for (const std::string& text : arguments.list("--input")) {
    const ParsedValue value = parse_value(source, text);
    if (value.rounded) {
      fmt::print(stderr, "castcheck: warning: {} is not a value of {}; read as 0x{} ({})\n",
                 in_quotes(text), name(source), hex_code(source, value.code),
                 value_text(source, value.code));
    }
    inputs.push_back(value.code);
  }
  sort_distinct(inputs);
  return inputs;
}

// The options get the filters on what the target names, if that counts.
void select_work(const Arguments& arguments, const TargetSpec& target, Plan& plan,
                 CampaignOptions& options) {
  auto [suites, cells, named, blocks] = read_selection(
      arguments, {Suite::conversion, Suite::device, Suite::scalar, Suite::block}, target);
  if (blocks && target.is_builtin()) plan.block_cells = builtin_block_cells(*blocks, plan.level);
  if (!target.is_builtin()) options.named_blocks = blocks;
  plan.cells = std::move(cells);
  if (arguments.has("--device-paths")) {
    const std::set<Conversion> computed = device_cells();
    std::erase_if(plan.cells, [&](const Conversion& cell) { return !computed.contains(cell); });
    if (plan.cells.empty())
      throw std::invalid_argument(
          "the filter matches no cell of a device path; see `castcheck list paths`");
  }
  plan.device_suite = suites.contains(Suite::device);
  plan.scalar_suite = suites.contains(Suite::scalar);
  if (arguments.has("--input")) {
    keep_one_source(target, named.value(), plan.cells);
    plan.inputs = read_inputs(arguments, named->from.front());
  }
  if (!arguments.has("--device-paths")) options.named_cells = named;
}

std::set<ExtraCall> read_extra_calls(const Arguments& arguments, const TargetSpec& target) {
  std::set<ExtraCall> extras;
  for (const std::string& text : arguments.list("--also")) {
    const ExtraCall extra = *extras.insert(parse_extra_call(text)).first;
    if (extra != ExtraCall::empty && !target.shares_our_memory())
      throw std::invalid_argument(
          fmt::format("--also {} reaches only a library; it needs --plugin", name(extra)));
  }
  return extras;
}

int check(const Arguments& arguments) {
  const TargetSpec target = read_target(arguments);
  Plan plan;
  plan.level = parse_level(arguments.text_or("--level", "standard"));
  CampaignOptions options = read_campaign_options(arguments);
  select_work(arguments, target, plan, options);
  plan.seed = arguments.number("--seed").value_or(kDefaultSeed);
  plan.policy = read_policy(arguments, target);
  plan.extra_calls = read_extra_calls(arguments, target);
  prepare_output(arguments);
  return publish(run_campaign(plan, target, options), arguments);
}

}  // namespace

Command run_command() {
  const Options own = {
      {"--level", "LEVEL", "quick, standard (the default) or exhaustive"},
      {"--suite", "SUITES",
       "conversion, device, scalar, block, platform; all by default, unless cells are filtered"},
      block_option("Only these scaled or block formats"),
      {"--device-paths", "", "Only the cells that astype and vcast compute under some CTRL"},
      {"--input", "VALUES", "Check only these inputs: decimals, hex floats or 0x bits"},
      {"--also", "CALLS",
       "Calls that the contract does not promise: empty, host-rounding, host-flushing"},
  };
  return {"run", "Check a target against the exact reference",
          "castcheck run --from f32 --to e4m3fn,e5m2 --level quick --out report",
          joined({filter_options(), own, campaign_options(), target_options(), verilog_options(),
                  policy_options(), output_options()}),
          check};
}

}  // namespace castcheck::cli
