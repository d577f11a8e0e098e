#include "harness/findings/case_file.h"

#include <fmt/format.h>

#include "harness/text/toml_lines.h"
#include "model/names.h"
#include "reports/groups.h"

namespace castcheck {
namespace {

std::string comment(const std::string& text) {
  return text.empty() ? "" : "# " + printable(text) + '\n';
}

}  // namespace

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

std::string parser_case_text(const ParserCase& saved) {
  std::string legible;
  std::vector<std::string> bytes;
  for (const std::uint8_t byte : saved.bytes) {
    legible += byte < 0x80 ? static_cast<char>(byte) : '?';
    bytes.push_back(hex_digits(byte, 2));
  }
  return comment(legible) + fmt::format("version = {}\n", kCaseVersion) + toml_line("bytes", bytes);
}

}  // namespace castcheck
