// A command as data. Only main.cpp knows the library that parses the command line.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace castcheck::cli {

// What claim_output() must know of a path before the command runs.
enum class Role : std::uint8_t { none, report_folder, stored_report };

// A name without dashes is a positional argument: required, unless written [NAME]; NAME... repeats.
struct Option {
  std::string name;
  std::string value;  // what it takes, for the help; empty for a switch or a positional argument
  std::string help;   // empty for an option that only the Python package may use
  Role role = Role::none;

  // Whether it takes every word up to the next option.
  bool repeats() const { return name.find("...") != std::string::npos || value == "FILE..."; }
};

using Options = std::vector<Option>;

struct Arguments {
  std::map<std::string, std::vector<std::string>> given;  // by name, without [] or ...
  std::string command_line;

  bool has(const std::string& name) const { return given.contains(name); }
  // Throws if it is missing, or was given twice.
  const std::string& text(const std::string& name) const;
  std::optional<std::string> text_if_any(const std::string& name) const;
  std::string text_or(const std::string& name, const std::string& otherwise) const;
  // Every value, split at commas.
  std::vector<std::string> list(const std::string& name) const;
  std::optional<std::uint64_t> number(const std::string& name, std::uint64_t least = 0,
                                      std::uint64_t most = ~std::uint64_t{0}) const;
};

struct Command {
  std::string name;
  std::string summary;
  std::string example;
  Options options;
  int (*run)(const Arguments&);  // returns the exit status; an exception means 2
};

Options joined(std::initializer_list<Options> groups);

Command run_command();
Command prove_command();
Command convert_command();
Command quantize_command();
Command dequantize_command();
Command gen_command();
Command verify_command();
Command explain_command();
Command device_command();
Command mlir_command();
Command identify_command();
Command replay_command();
Command fuzz_command();
Command merge_command();
Command diff_command();
Command report_command();
Command list_command();

}  // namespace castcheck::cli
