#include "harness/findings/replay_commands.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "model/block_cells.h"
#include "model/cells.h"
#include "model/names.h"
#include "reports/calls.h"

namespace castcheck {
namespace {

// A flag without its dashes. A switch has no value.
struct Setting {
  std::string name;
  std::string value;
};

using Settings = std::vector<Setting>;

Settings profile_file_settings(const Report& report) {
  Settings settings;
  for (const std::string& path : report.profile_files) settings.push_back({"profiles", path});
  return settings;
}

Settings convention_settings(const Policy& policy) {
  Settings settings;
  if (policy.tininess) settings.push_back({"tininess", std::string(name(*policy.tininess))});
  if (policy.notexact) settings.push_back({"notexact"});
  return settings;
}

Settings policy_settings(const Report& report) {
  const Policy& policy = report.policy;
  Settings settings;
  if (policy.strict && !report.target.flags.empty()) settings.push_back({"strict"});
  if (policy.ignore_flags) settings.push_back({"ignore-flags"});
  for (Setting& convention : convention_settings(policy)) settings.push_back(std::move(convention));
  if (policy.bias_bits != kDefaultBiasBits)
    settings.push_back({"bias-bits", std::to_string(policy.bias_bits)});
  for (Setting& file : profile_file_settings(report)) settings.push_back(std::move(file));
  return settings;
}

Settings rerun_settings(const Report& report, const FindingKey& key, const Rerun& rerun) {
  std::vector<std::string> inputs;
  for (const std::uint64_t input : rerun.inputs)
    inputs.push_back("0x" + hex_code(key.cell.from, input));
  Settings settings = {{"input", fmt::to_string(fmt::join(inputs, ","))}};
  if (inputs.empty())
    settings = {{"level", std::string(name(rerun.level))}, {"seed", std::to_string(report.seed)}};
  if (rerun.shard)
    settings.push_back({"shard", fmt::format("{}/{}", rerun.shard->index, rerun.shard->count)});
  std::vector<std::string_view> extras;
  for (const ExtraCall extra : report.calls.extras) extras.push_back(name(extra));
  if (key.suite == Suite::conversion && !extras.empty())
    settings.push_back({"also", fmt::to_string(fmt::join(extras, ","))});
  if (rerun.one_job && !report.target.in_python) settings.push_back({"jobs", "1"});
  return settings;
}

std::string as_flags(const Settings& settings) {
  std::string text;
  for (const auto& [name, value] : settings)
    text.append(" --").append(name).append(value.empty() ? "" : ' ' + shell_quoted(value));
  return text;
}

std::string target_and_policy_flags(const Report& report) {
  const std::string& target = report.target.flags;
  return (target.empty() ? "" : ' ' + target) + as_flags(policy_settings(report));
}

std::string python_string(std::string_view text) {
  std::string literal = "'";
  for (const char c : text) literal.append(c == '\'' || c == '\\' ? "\\" : "").push_back(c);
  return literal + '\'';
}

std::string as_keywords(const Settings& settings) {
  std::string text;
  for (const Setting& setting : settings) {
    std::string keyword = setting.name == "input" ? "inputs" : setting.name;
    std::replace(keyword.begin(), keyword.end(), '-', '_');
    const bool is_number = keyword == "seed" || keyword == "bias_bits";
    const std::string value = is_number ? setting.value : python_string(setting.value);
    text += fmt::format(", {}={}", keyword, setting.value.empty() ? "True" : value);
  }
  return text;
}

// The target's flags are the call's start, with a line break where the cell goes.
std::string python_call(const Report& report, const FindingKey& key, const Settings& settings) {
  const Conversion& cell = key.cell;
  std::string arguments;
  if (key.suite == Suite::conversion) {
    arguments = fmt::format(", '{}', '{}'", name(cell.from), name(cell.to));
    if (cell.round != Round::rint) arguments += fmt::format(", round='{}'", name(cell.round));
    if (cell.saturate) arguments += ", saturate=True";
    if (cell.profile != Profile::ieee)
      arguments += fmt::format(", profile='{}'", name(cell.profile));
  }
  if (key.suite == Suite::block) {
    const BlockCell block = parse_block_cell(key.check);
    // The operation and the way of calling are in the target's own text.
    arguments = fmt::format(
        ", {}, {}, block='{}'", block.has_inputs() ? python_string(name(block.from)) : "None",
        block.has_values() ? python_string(name(block.to)) : "None", name(block.format));
  }
  std::string call = report.target.flags;
  call.replace(std::min(call.find('\n'), call.size()), 1, arguments);
  return call + as_keywords(policy_settings(report)) + as_keywords(settings) + ')';
}

}  // namespace

std::string rerun_command(const Report& report, const FindingKey& key, const Rerun& rerun) {
  const Settings settings = rerun_settings(report, key, rerun);
  if (report.target.in_python) return python_call(report, key, settings);
  std::string subject = fmt::format("--suite {}", name(key.suite));
  if (key.suite == Suite::conversion) subject = command_line_flags(key.cell);
  if (key.suite == Suite::block) subject = command_line_flags(parse_block_cell(key.check));
  return fmt::format("castcheck run{} {}{}", target_and_policy_flags(report), subject,
                     as_flags(settings));
}

std::string case_command(const Report& report, const FindingKey& key, const std::string& path) {
  if (report.target.in_python) return python_call(report, key, {{"cases", path}});
  return "castcheck replay " + shell_quoted(path) + target_and_policy_flags(report);
}

std::string explanation_command(const Report& report, const Conversion& cell,
                                const Sample& answer) {
  const std::string random =
      takes_random_bits(cell.round) ? " --random 0x" + random_text(cell.round, answer.random) : "";
  return fmt::format("castcheck explain{}{} {}{} 0x{}",
                     as_flags(convention_settings(report.policy)),
                     as_flags(profile_file_settings(report)), command_line_flags(cell), random,
                     hex_code(cell.from, answer.input));
}

std::string explanation_command(const BlockCase& saved) {
  BlockCell cell = saved.cell;
  // A quantizer's explanation has the values too.
  if (cell.has_inputs()) cell.operation = BlockOperation::quantize;
  const BlockCodes codes = saved.question();
  std::string command = "castcheck explain " + command_line_flags(cell);
  const auto append = [&](Format format, const auto& list) {
    for (const std::uint64_t code : list) command.append(" 0x").append(hex_code(format, code));
  };
  append(cell.from, codes.inputs);
  append(scale_format(cell.format), codes.scales);
  append(cell.format.element, codes.elements);
  return command;
}

}  // namespace castcheck
