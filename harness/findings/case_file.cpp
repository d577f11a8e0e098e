#include "harness/findings/case_file.h"

#include <fmt/format.h>

#include "harness/text/profile_file.h"
#include "harness/text/toml_lines.h"
#include "model/names.h"
#include "model/profiles.h"
#include "model/stochastic.h"
#include "reports/group_text.h"
#include "reports/groups.h"

namespace castcheck {
namespace {

std::string comment(const std::string& text) {
  return text.empty() ? "" : "# " + printable(text) + '\n';
}

// What the first version of a case could not say.
std::string newer_lines(const SavedCall& call) {
  std::string text;
  if (call.output_offset != call.offset)
    text += fmt::format("output_offset = {}\n", call.output_offset);
  if (call.edge != Edge::none) text += toml_line("edge", std::string(name(call.edge)));
  if (call.flags_mode != FlagsMode::none)
    text += toml_line("flags", std::string(name(call.flags_mode)));
  if (call.host != HostMode::usual) text += toml_line("host", std::string(name(call.host)));
  if (call.length > 0 || call.inputs.empty()) text += fmt::format("length = {}\n", call.count());
  return text;
}

std::string call_lines(const SavedCall& call) {
  const Conversion& cell = call.cell;
  std::string text = fmt::format(
      "from = \"{}\"\nto = \"{}\"\nround = \"{}\"\nsat = \"{}\"\nprofile = \"{}\"\n",
      name(cell.from), name(cell.to), name(cell.round), on_off(cell.saturate), name(cell.profile));
  if (call.offset > 0) text += fmt::format("offset = {}\n", call.offset);
  return text + newer_lines(call) + toml_line("inputs", element_words(call)) +
         toml_line("randoms", random_words(call));
}

}  // namespace

std::string case_file_name(const FindingKey& key) {
  if (key.suite == Suite::parser) return signature(key) + ".input";
  return signature(key) +
         (key.suite == Suite::conversion || key.suite == Suite::block ? ".toml" : ".txt");
}

std::string case_file_text(const FindingKey& key, const Finding& finding) {
  const Witness& witness = finding.witness;
  // A message from a target need not be valid text, so only our own words go in.
  std::string notes = has_answer(key.fault)
                          ? comment(finding.cause.fits() ? finding.cause.text : "")
                          : comment(fmt::format("fault: {}", name(key.fault)));
  if (key.suite == Suite::block)
    return notes + (has_answer(key.fault) ? comment(witness.detail) : "") + witness.script;
  if (key.suite != Suite::conversion) {
    return std::string(kCheckComment) + printable(key.check) + '\n' + notes + witness.script;
  }
  if (is_failure_of_a_shape(key.fault, witness)) return notes + case_text(case_of(key, witness));
  if (key.fault == Fault::bias)
    return notes + comment(bias_text(witness.biases.front())) + case_text(case_of(key, witness));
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
  return notes + case_text(case_of(key, witness));
}

ConversionCase case_of(const FindingKey& key, const Witness& witness) {
  SavedCall alone{key.cell, {witness.answer.input}};
  if (takes_random_bits(key.cell.round)) alone.randoms = {witness.answer.random};
  return {witness.call.value_or(alone), witness.earlier, witness.variant};
}

std::string case_text(const ConversionCase& saved) {
  const bool first_version =
      saved.earlier.empty() && newer_lines(saved).empty() && saved.repeats.empty();
  std::vector<Profile> profiles = {saved.cell.profile};
  bool has_randoms = !saved.randoms.empty();
  for (const SavedCall& call : saved.earlier) {
    profiles.push_back(call.cell.profile);
    has_randoms = has_randoms || !call.randoms.empty();
  }
  const std::string definitions = profiles_to_toml(definitions_of(profiles), "profiles.");
  const int version = has_randoms || !definitions.empty() ? 3 : first_version ? 1 : 2;
  std::string text = fmt::format("version = {}\n", version);
  if (!saved.variant.empty()) text += toml_line("variant", saved.variant);
  text += call_lines(saved);
  for (const SavedCall& call : saved.earlier) {
    text += "\n[[earlier]]\n";
    if (call.times != 1) text += fmt::format("times = {}\n", call.times);
    text += call_lines(call);
  }
  return text + definitions;
}

std::string parser_case_text(const ParserCase& saved) {
  std::string legible;
  std::vector<std::string> bytes;
  for (const std::uint8_t byte : saved.bytes) {
    legible += byte < 0x80 ? static_cast<char>(byte) : '?';
    bytes.push_back(hex_digits(byte, 2));
  }
  return comment(legible) + "version = 1\n" + toml_line("bytes", bytes);
}

}  // namespace castcheck
