#include "harness/cli/options.h"

#include <cstdlib>

#include "harness/os/caller.h"
#include "harness/os/machine.h"
#include "harness/targets/plugin/load.h"
#include "model/text.h"

namespace castcheck::cli {

double read_timeout(const Arguments& arguments, double otherwise) {
  constexpr double kLongest = 1e6;
  if (!arguments.has("--timeout")) return otherwise;
  const std::string& text = arguments.text("--timeout");
  char* end = nullptr;
  const double seconds = std::strtod(text.c_str(), &end);
  if (*end != '\0' || !(seconds > 0 && seconds <= kLongest)) {
    throw std::invalid_argument("--timeout takes seconds above 0 and up to 1000000, not " +
                                in_quotes(text));
  }
  return seconds;
}

Options target_options() {
  return {
      {"--plugin", "LIB.so", "Check a shared library: see docs/plugins.md"},
      {"--exec", "COMMAND", "Check a program, such as a Python script: see docs/python.md"},
      {"--timeout", "SECONDS", "How long one call into the target may take; 10 by default"},
      {"--function", "TEXT"},
  };
}

TargetSpec read_target(const Arguments& arguments) {
  using Kind = TargetSpec::Kind;
  const double timeout = read_timeout(arguments, kDefaultTimeoutSeconds);
  if (has_caller() && arguments.has("--function")) {
    return {.kind = Kind::process,
            .argument = arguments.text("--function"),
            .timeout_seconds = timeout,
            .in_caller = true};
  }
  refuse_options(arguments, {"--function"}, "is for the Python package alone");
  if (std::optional<TargetSpec> module = read_verilog_target(arguments)) {
    module->timeout_seconds = timeout;
    return std::move(*module);
  }
  if (!arguments.has("--exec")) {
    if (!arguments.has("--plugin")) return {Kind::builtin, "", timeout};
    prepare_program_for_plugin(arguments.text("--plugin"));
    return {Kind::plugin, arguments.text("--plugin"), timeout};
  }
  if (arguments.has("--plugin")) throw std::invalid_argument("give --plugin or --exec, not both");
  const std::string& command = arguments.text("--exec");
  if (command.find_first_not_of(" \t\n") == std::string::npos)
    throw std::invalid_argument("--exec needs a command");
  return {Kind::process, command, timeout};
}

Options jobs_options() {
  return {{"--jobs", "N", "Worker processes; one for each core by default"}};
}

unsigned read_jobs(const Arguments& arguments) {
  constexpr std::uint64_t kMostJobs = 1000;
  return arguments.number("--jobs", 1, kMostJobs).value_or(available_cores());
}

Engine read_engine(const Arguments& arguments, const std::string& otherwise) {
  return parse_engine(arguments.text_or("--engine", otherwise));
}

}  // namespace castcheck::cli
