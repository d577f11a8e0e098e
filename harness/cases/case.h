// A saved case: all that is needed to meet one fault again. A conversion is saved as TOML, and a
// device or scalar case as a script.
#pragma once

#include <string>
#include <variant>

#include "harness/cases/boundary.h"
#include "model/device.h"
#include "reports/results.h"

namespace castcheck {

struct ConversionCase {
  Conversion cell;
  Codes inputs;            // one call's buffer
  std::size_t offset = 0;  // from a 64-byte boundary, in elements
  std::string variant;     // the instruction set on which it showed, if any
};

struct ScriptCase {
  std::string check;  // under which it is reported
  Scenario scenario;
};

// Input for one of our own parsers, which its first byte selects.
struct ParserCase {
  std::vector<std::uint8_t> bytes;
};

using Case = std::variant<ConversionCase, ScriptCase, ParserCase>;

Suite suite_of(const Case& saved);
std::string check_of(const ParserCase& saved);
std::string parser_case_text(const ParserCase& saved);

// These throw with the line and the cause.
ConversionCase parse_conversion_case(std::string_view text);
ScriptCase parse_script_case(std::string_view text);
ParserCase parse_parser_case(std::string_view text);

// A .toml file is a conversion; .input, bytes for a parser in hex; any other, a script.
Case read_case(const std::string& path);

// The finding's signature, with the extension of its form.
std::string case_file_name(const FindingKey& key);
// With the finding in words, as comments.
std::string case_file_text(const FindingKey& key, const Finding& finding);

}  // namespace castcheck
