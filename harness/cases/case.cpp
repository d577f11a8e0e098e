#include "harness/cases/case.h"

#include <fmt/format.h>

#include <algorithm>

#include "harness/fuzzing/parsers.h"
#include "harness/os/file.h"
#include "harness/scripts/script.h"
#include "harness/targets/buffers.h"
#include "harness/text/toml_table.h"
#include "reports/text.h"

namespace castcheck {
namespace {

constexpr int kCaseVersion = 1;
constexpr std::array<std::string_view, 9> kCaseKeys = {
    "version", "from", "to", "round", "sat", "profile", "inputs", "offset", "variant"};
constexpr std::array<std::string_view, 2> kParserCaseKeys = {"version", "bytes"};
constexpr std::string_view kCheckComment = "# check: ";

std::string comment(const std::string& text) {
  return text.empty() ? "" : "# " + printable(text) + '\n';
}

}  // namespace

ScriptCase parse_script_case(std::string_view text) {
  ScriptCase saved{"script"};
  if (text.starts_with(kCheckComment)) {
    saved.check = text.substr(0, text.find_first_of("\r\n")).substr(kCheckComment.size());
  }
  Script script = parse_script(text);
  saved.scenario.setup = script.setup;
  for (ScriptLine& line : script.lines) saved.scenario.steps.push_back(std::move(line.step));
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

std::string check_of(const ParserCase& saved) {
  return fmt::format("parser of {}", fuzzed_parser_name(saved.bytes));
}

std::string parser_case_text(const ParserCase& saved) {
  std::string legible;
  std::vector<std::string> bytes;
  for (const std::uint8_t byte : saved.bytes) {
    legible += byte < 0x80 ? static_cast<char>(byte) : '?';
    bytes.push_back(hex_digits(byte, 2));
  }
  return comment(legible) + fmt::format("version = {}\n", kCaseVersion) + toml_line("bytes", bytes);
}

Case read_case(const std::string& path) {
  const std::string extension = extension_of(path);
  if (extension == ".input") return parse_file(path, kLargestTomlFile, parse_parser_case);
  if (extension == ".toml") return parse_file(path, kLargestTomlFile, parse_conversion_case);
  return parse_file(path, kMostScriptBytes, parse_script_case);
}

std::string case_file_name(const FindingKey& key) {
  if (key.suite == Suite::parser) return signature(key) + ".input";
  return signature(key) + (key.suite == Suite::conversion ? ".toml" : ".txt");
}

std::string case_file_text(const FindingKey& key, const Finding& finding) {
  const Witness& witness = finding.witness;
  // A message from a target need not be valid text, so only our own words go in.
  std::string notes = has_answer(key.fault)
                          ? comment(finding.cause.fits() ? finding.cause.text : "")
                          : comment(fmt::format("fault: {}", name(key.fault)));
  if (key.suite != Suite::conversion) {
    return std::string(kCheckComment) + printable(key.check) + '\n' + notes + witness.script;
  }
  const Conversion& cell = key.cell;
  notes += comment(fmt::format("{} ({}) must give {} ({}), flags {:02X}",
                               hex_code(cell.from, witness.answer.input), finding.input_text,
                               hex_code(cell.to, witness.expected), finding.expected_text,
                               witness.expected_flags));
  if (has_answer(key.fault)) {
    notes += comment(fmt::format(
        "the target gave {} ({}){}", hex_code(cell.to, witness.answer.got), finding.got_text,
        witness.answer.flags ? fmt::format(", flags {:02X}", *witness.answer.flags) : ""));
  }
  const CallShape call = witness.call.value_or(CallShape{{witness.answer.input}});
  std::vector<std::string> inputs;
  for (const std::uint64_t input : call.buffer) inputs.push_back(hex_code(cell.from, input));
  std::string text = fmt::format(
      "{}version = {}\nfrom = \"{}\"\nto = \"{}\"\nround = \"{}\"\nsat = \"{}\"\nprofile = "
      "\"{}\"\n",
      notes, kCaseVersion, name(cell.from), name(cell.to), name(cell.round), on_off(cell.saturate),
      name(cell.profile));
  if (!witness.variant.empty()) text += toml_line("variant", witness.variant);
  if (call.offset > 0) text += fmt::format("offset = {}\n", call.offset);
  return text + toml_line("inputs", inputs);
}

}  // namespace castcheck
