// A saved case: all that is needed to meet one fault again. A conversion or a block is saved as
// TOML, and a device or scalar case as a script.
#pragma once

#include "harness/cases/blocks/block_case.h"
#include "harness/cases/boundary.h"
#include "harness/scripts/script.h"
#include "reports/results.h"

namespace castcheck {

// The second adds all of a call but its inputs and offset; the third, random bits and profiles; the
// fourth, blocks. A case is written in the least version that it needs.
inline constexpr int kCaseVersion = 4;

// Begins the first line of a saved script.
inline constexpr std::string_view kCheckComment = "# check: ";

struct ConversionCase : SavedCall {
  std::vector<SavedCall> earlier;
  std::string variant;  // the instruction set on which it showed, if any

  // Then it stands for the input, and not for one call.
  bool is_lone_input() const {
    return count() == 1 && earlier.empty() && edge == Edge::none && host == HostMode::usual &&
           offset == output_offset;
  }
};

struct ScriptCase {
  std::string check;  // under which it is reported
  Scenario scenario;
};

// Input for one of our own parsers, which its first byte selects.
struct ParserCase {
  std::vector<std::uint8_t> bytes;
};

using Case = std::variant<ConversionCase, ScriptCase, ParserCase, BlockCase>;

Suite suite_of(const Case& saved);
// These throw with the line and the cause.
ConversionCase parse_conversion_case(std::string_view text);
ScriptCase parse_script_case(std::string_view text, const ListReader& read_list = {});
ParserCase parse_parser_case(std::string_view text);

// A .toml file is a conversion or a block; .input, bytes for a parser in hex; any other, a script.
Case read_case(const std::string& path, const ListReader& read_list = {});

// The path itself, or the cases in that folder. With `any_name`, every file in it is one.
std::vector<std::string> case_files(const std::string& path, bool any_name);

}  // namespace castcheck
