// A user's Verilog as one text. Verilator and Yosys both read that, so they see the same code, and
// none of the user's paths.
#pragma once

#include <map>
#include <string>
#include <vector>

namespace castcheck {

struct VerilogFiles {
  std::vector<std::string> paths;
  std::vector<std::string> include_folders;
  std::map<std::string, std::string> defines;
};

// What the tools call the text.
inline constexpr const char* kFlatFile = "castcheck_sources.sv";

struct FlatSource {
  std::string text;
  std::vector<std::string> origins;  // of each line, as "file:line"

  // The errors among what a tool printed, in one line, with the user's files in place of ours.
  std::string errors_in(const std::string& output) const;
  std::string with_origins(const std::string& message) const;
};

// Resolves includes and macros as a synthesis tool would: SYNTHESIS is defined, and VERILATOR is
// not. Throws std::runtime_error with the cause.
FlatSource flatten(const VerilogFiles& files);

}  // namespace castcheck
