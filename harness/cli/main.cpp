#include <CLI/CLI.hpp>
#include <cstdio>

#include "harness/campaign/campaign.h"
#include "harness/cli/command.h"
#include "model/text.h"

namespace castcheck::cli {
namespace {

constexpr int kBadUsage = 2;

// There are no one-letter options but -h, so -inf or -.5 is a value. A leading tab hides it from
// the parser.
constexpr char kValueMark = '\t';

std::string marked(const std::string& word) {
  const bool is_value = word.size() > 1 && word[0] == '-' && word[1] != '-' && word != "-h";
  return is_value ? kValueMark + word : word;
}

std::string bare_name(const Option& option) {
  std::string name = option.name;
  std::erase_if(name, [](char c) { return c == '[' || c == ']' || c == '.'; });
  return name;
}

void declare(CLI::App& app, const Option& option, Arguments& arguments) {
  const std::string name = bare_name(option);
  const bool positional = !name.starts_with("--");
  if (!positional && option.value.empty()) {
    app.add_flag_callback(
           name, [&arguments, name] { arguments.given[name]; }, option.help)
        ->disable_flag_override();
    return;
  }
  const auto store = [&arguments, name](const CLI::results_t& words) {
    for (const std::string& word : words) {
      arguments.given[name].push_back(word.substr(word.starts_with(kValueMark) ? 1 : 0));
    }
    return true;
  };
  CLI::Option* const declared = app.add_option(name, store, option.help)->type_name(option.value);
  declared->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
  if (positional) declared->required(!option.name.starts_with('['));
  if (option.name.find("...") != std::string::npos) declared->expected(1, -1)->allow_extra_args();
}

int dispatch(const std::vector<std::string>& words) {
  const std::vector<Command> commands = {
      run_command(),    gen_command(),      verify_command(), convert_command(), explain_command(),
      device_command(), identify_command(), replay_command(), fuzz_command(),    merge_command(),
      diff_command(),   report_command(),   list_command(),
  };
  CLI::App app("Checks number conversions against an exact reference.", "castcheck");
  app.set_version_flag("--version", "castcheck " + new_report().castcheck_version);
  app.require_subcommand(1);
  app.footer(
      "Exit status: 0 conforms, 1 does not, 2 bad usage or input.\n"
      "`castcheck COMMAND --help` shows a command's options and an example.");
  Arguments arguments{.command_line = "castcheck"};
  std::vector<std::string_view> names;
  for (const Command& command : commands) {
    CLI::App* const subcommand = app.add_subcommand(command.name, command.summary);
    subcommand->footer("Example:\n  " + command.example);
    for (const Option& option : command.options) declare(*subcommand, option, arguments);
    names.emplace_back(command.name);
  }
  if (words.empty()) {
    std::fputs(app.help().c_str(), stderr);
    return kBadUsage;
  }
  if (!words[0].starts_with('-')) parse_choice("command", words[0], names);

  std::vector<std::string> reversed;
  for (const std::string& word : words) {
    arguments.command_line += ' ' + shell_quoted(word);
    reversed.insert(reversed.begin(), marked(word));
  }
  try {
    app.parse(reversed);
  } catch (const CLI::Success& help) {
    return app.exit(help);
  } catch (const CLI::ParseError& error) {
    std::string message = error.what();
    std::erase(message, kValueMark);
    throw std::invalid_argument(message + "; see --help");
  }
  return commands[parse_choice("command", app.get_subcommands().at(0)->get_name(), names)].run(
      arguments);
}

}  // namespace
}  // namespace castcheck::cli

int main(int argc, char** argv) {
  try {
    const int status = castcheck::cli::dispatch({argv + 1, argv + argc});
    if (std::fflush(stdout) != 0) throw std::runtime_error("cannot write to standard output");
    return status;
  } catch (const std::exception& error) {
    std::fflush(stdout);
    std::fprintf(stderr, "castcheck: %s\n", castcheck::printable(error.what()).c_str());
    return castcheck::cli::kBadUsage;
  }
}
