#include "harness/cases/case.h"

#include <algorithm>
#include <filesystem>

#include "harness/os/file.h"
#include "harness/scripts/script.h"
#include "harness/text/lines.h"
#include "harness/text/toml_table.h"
#include "harness/text/values.h"
#include "model/names.h"

namespace castcheck {
namespace {

constexpr std::array<std::string_view, 9> kCaseKeys = {
    "version", "from", "to", "round", "sat", "profile", "inputs", "offset", "variant"};
constexpr std::array<std::string_view, 2> kParserCaseKeys = {"version", "bytes"};

}  // namespace

ScriptCase parse_script_case(std::string_view text) {
  ScriptCase saved{"script", scenario_of(parse_script(text))};
  if (text.starts_with(kCheckComment)) {
    saved.check = text.substr(0, text.find_first_of("\r\n")).substr(kCheckComment.size());
  }
  return saved;
}

ParserCase parse_parser_case(std::string_view text) {
  const toml::table root = parse_toml(text, kCaseVersion);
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
  const TomlTable table(root, kCaseKeys);
  ConversionCase saved{{table.one("from", parse_format), table.one("to", parse_format),
                        table.one("round", parse_round), table.one("sat", parse_on_off),
                        table.one("profile", parse_profile)}};
  require_exists(saved.cell);
  saved.inputs = table.list(
      "inputs", [&](const std::string& code) { return parse_code(saved.cell.from, code); });
  if (saved.inputs.empty()) throw table.error("inputs", "`inputs` must be given");
  saved.offset = table.number("offset", kOffsetLimit - 1);
  if (table.has("variant")) saved.variant = table.text("variant");
  return saved;
}

Suite suite_of(const Case& saved) {
  if (std::holds_alternative<ConversionCase>(saved)) return Suite::conversion;
  if (std::holds_alternative<ParserCase>(saved)) return Suite::parser;
  const std::vector<Step>& steps = std::get<ScriptCase>(saved).scenario.steps;
  const auto is_scalar = [](const Step& step) { return is_scalar_helper(step.operation); };
  return std::all_of(steps.begin(), steps.end(), is_scalar) ? Suite::scalar : Suite::device;
}

Case read_case(const std::string& path) {
  const std::string extension = extension_of(path);
  if (extension == ".input") return parse_file(path, kLargestTomlFile, parse_parser_case);
  if (extension == ".toml") return parse_file(path, kLargestTomlFile, parse_conversion_case);
  return parse_file(path, kMostScriptBytes, parse_script_case);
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
