#include "harness/cli/target_options.h"

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "harness/campaign/pool.h"
#include "harness/targets/plugin/plugin.h"
#include "harness/targets/process/process.h"
#include "model/digest.h"
#include "model/names.h"

namespace castcheck::cli {
namespace {

std::uint64_t digest_of_file(const std::string& path, std::uint64_t hash) {
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(path, ignored)) return hash;
  std::ifstream file(path, std::ios::binary);
  std::array<char, 65536> block{};
  while (file.read(block.data(), block.size()).gcount() > 0) {
    hash = digest({block.data(), static_cast<std::size_t>(file.gcount())}, hash);
  }
  return hash;
}

// The command, and the files that its words name: the script, but not what that imports.
std::string digest_of_command(const std::string& command) {
  std::uint64_t hash = digest(command);
  std::istringstream words(command);
  for (std::string word; words >> word;) {
    std::erase_if(word, [](char c) { return c == '\'' || c == '"'; });
    hash = digest_of_file(word, hash);
  }
  return hex_digits(hash, 16);
}

std::string target_flags(const Arguments& arguments, const std::string& option) {
  const auto flag = [&](const std::string& name) {
    return name + ' ' + shell_quoted(arguments.text(name));
  };
  return arguments.has("--timeout") ? flag(option) + ' ' + flag("--timeout") : flag(option);
}

TargetSource read_process_target(const Arguments& arguments) {
  if (arguments.has("--plugin")) throw std::invalid_argument("give --plugin or --exec, not both");
  const std::string& command = arguments.text("--exec");
  if (command.find_first_not_of(" \t\n") == std::string::npos) {
    throw std::invalid_argument("--exec needs a command");
  }
  TargetSource source =
      process_target(command, read_timeout(arguments), target_flags(arguments, "--exec"));
  source.digest = digest_of_command(command);
  return source;
}

}  // namespace

Options target_options() {
  return {
      {"--plugin", "LIB.so", "Check a shared library: see docs/plugins.md"},
      {"--exec", "COMMAND", "Check a program, such as a Python script: see docs/python.md"},
      {"--timeout", "SECONDS", "How long one call into the target may take; 10 by default"},
  };
}

TargetSource read_target(const Arguments& arguments) {
  if (arguments.has("--exec")) return read_process_target(arguments);
  if (!arguments.has("--plugin")) return builtin_target();
  return {[path = arguments.text("--plugin")] { return open_plugin(path); },
          target_flags(arguments, "--plugin"), false,
          hex_digits(digest_of_file(arguments.text("--plugin"), 0), 16)};
}

double read_timeout(const Arguments& arguments) {
  constexpr double kLongest = 1e6;
  if (!arguments.has("--timeout")) return kDefaultTimeoutSeconds;
  const std::string& text = arguments.text("--timeout");
  char* end = nullptr;
  const double seconds = std::strtod(text.c_str(), &end);
  if (*end != '\0' || !(seconds > 0 && seconds <= kLongest)) {
    throw std::invalid_argument("--timeout takes seconds above 0 and up to 1000000, not " +
                                in_quotes(text));
  }
  return seconds;
}

}  // namespace castcheck::cli
