#include "harness/cases/case.h"

#include <algorithm>
#include <filesystem>

#include "harness/os/file.h"
#include "harness/text/lines.h"
#include "harness/text/profile_file.h"
#include "harness/text/toml_table.h"
#include "harness/text/values.h"
#include "model/names.h"

namespace castcheck {
namespace {

constexpr std::array<std::string_view, 2> kParserCaseKeys = {"version", "bytes"};

std::vector<std::string_view> call_keys(bool first_version,
                                        std::initializer_list<std::string_view> more) {
  std::vector<std::string_view> keys = {"from",    "to",     "round", "sat",
                                        "profile", "inputs", "offset"};
  if (!first_version)
    keys.insert(keys.end(), {"output_offset", "edge", "flags", "host", "length", "randoms"});
  keys.insert(keys.end(), more);
  return keys;
}

SavedCall read_saved_call(const TomlTable& table) {
  SavedCall call{{table.one("from", parse_format), table.one("to", parse_format),
                  table.one("round", parse_round), table.one("sat", parse_on_off),
                  table.one("profile", parse_profile)}};
  require_exists(call.cell);
  try {
    read_element_words(call, table.texts("inputs"));
  } catch (const std::invalid_argument& cause) {
    throw table.error("inputs", cause.what());
  }
  try {
    read_random_words(call, table.texts("randoms"));
  } catch (const std::invalid_argument& cause) {
    throw table.error("randoms", cause.what());
  }
  call.length = table.number("length", kLongestSavedCall);
  const bool is_empty = table.has("length") && call.length == 0;
  if (call.inputs.empty() != is_empty)
    throw table.error("inputs", "`inputs` must be given, unless `length` is 0");
  call.offset = table.number("offset", kOffsetLimit - 1);
  call.output_offset =
      table.has("output_offset") ? table.number("output_offset", kOffsetLimit - 1) : call.offset;
  if (table.has("edge")) call.edge = table.one("edge", parse_edge);
  if (table.has("flags")) call.flags_mode = table.one("flags", parse_flags_mode);
  if (table.has("host")) call.host = table.one("host", parse_host_mode);
  return call;
}

}  // namespace

ScriptCase parse_script_case(std::string_view text, const ListReader& read_list) {
  ScriptCase saved{"script", scenario_of(parse_script(text, {read_list}))};
  if (text.starts_with(kCheckComment)) {
    saved.check = text.substr(0, text.find_first_of("\r\n")).substr(kCheckComment.size());
  }
  return saved;
}

ParserCase parse_parser_case(std::string_view text) {
  const toml::table root = parse_toml(text, 1);
  const TomlTable table(root, kParserCaseKeys);
  ParserCase saved;
  for (const std::uint64_t byte :
       table.list("bytes", [](const std::string& hex) { return parse_code(Format::u8, hex); })) {
    saved.bytes.push_back(byte);
  }
  return saved;
}

ConversionCase parse_conversion_case(std::string_view text) {
  const toml::table root = parse_toml(text, kCaseVersion);
  const bool first_version = root["version"] == 1;
  const TomlTable table(
      root, first_version ? call_keys(true, {"version", "variant"})
                          : call_keys(false, {"version", "variant", "earlier", "profiles"}));
  adopt_embedded_profiles(root);
  ConversionCase saved{read_saved_call(table)};
  for (const toml::table* entry : table.tables("earlier")) {
    const TomlTable earlier(*entry, call_keys(false, {"times"}));
    saved.earlier.push_back(read_saved_call(earlier));
    if (earlier.has("times"))
      saved.earlier.back().times = earlier.number("times", kLongestSavedCall);
  }
  if (table.has("variant")) saved.variant = table.text("variant");
  return saved;
}

Suite suite_of(const Case& saved) {
  if (std::holds_alternative<ConversionCase>(saved)) return Suite::conversion;
  if (std::holds_alternative<ParserCase>(saved)) return Suite::parser;
  if (std::holds_alternative<BlockCase>(saved)) return Suite::block;
  const std::vector<Step>& steps = std::get<ScriptCase>(saved).scenario.steps;
  const auto is_scalar = [](const Step& step) { return is_scalar_helper(step.operation); };
  return std::all_of(steps.begin(), steps.end(), is_scalar) ? Suite::scalar : Suite::device;
}

Case read_case(const std::string& path, const ListReader& read_list) {
  const std::string extension = extension_of(path);
  if (extension == ".input") return parse_file(path, kLargestTomlFile, parse_parser_case);
  if (extension == ".toml") {
    return parse_file(path, kLargestTomlFile, [](std::string_view text) -> Case {
      if (parse_toml(text, kCaseVersion).contains("block")) return parse_block_case(text);
      return parse_conversion_case(text);
    });
  }
  return parse_file(path, kMostScriptBytes,
                    [&](std::string_view text) { return parse_script_case(text, read_list); });
}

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

}  // namespace castcheck
