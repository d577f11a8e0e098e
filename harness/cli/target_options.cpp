#include "harness/cli/target_options.h"

#include <cstdlib>

#include "harness/campaign/pool.h"
#include "harness/target/process.h"
#include "model/names.h"

namespace castcheck::cli {
namespace {

TargetSource read_process_target(const Arguments& arguments) {
  if (arguments.has("--plugin")) throw std::invalid_argument("give --plugin or --exec, not both");
  const std::string& command = arguments.text("--exec");
  if (command.find_first_not_of(" \t\n") == std::string::npos) {
    throw std::invalid_argument("--exec needs a command");
  }
  std::string flags = "--exec " + shell_quoted(command);
  if (arguments.has("--timeout"))
    flags += " --timeout " + shell_quoted(arguments.text("--timeout"));
  return process_target(command, read_timeout(arguments), flags);
}

}  // namespace

Options target_options() {
  return {
      {"--exec", "COMMAND", "Check a program, such as a Python script: see docs/python.md"},
      {"--timeout", "SECONDS", "How long one call into the target may take; 10 by default"},
  };
}

TargetSource read_target(const Arguments& arguments) {
  if (arguments.has("--exec")) return read_process_target(arguments);
  return builtin_target();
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
