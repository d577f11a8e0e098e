#include "harness/cli/target_options.h"

#include <cstdlib>

#include "harness/campaign/pool.h"
#include "harness/target/plugin.h"
#include "harness/target/process.h"
#include "model/names.h"

namespace castcheck::cli {
namespace {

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
  return process_target(command, read_timeout(arguments), target_flags(arguments, "--exec"));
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
          target_flags(arguments, "--plugin")};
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
