#include <CLI/CLI.hpp>
#include <algorithm>
#include <climits>
#include <cstdio>

#include "harness/campaign/campaign.h"
#include "harness/cli/output.h"
#include "harness/cli/testfloat.h"
#include "harness/os/caller.h"
#include "harness/os/file.h"
#include "harness/os/startup.h"
#include "harness/text/profile_file.h"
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
  CLI::Option* const declared = app.add_option(name, store, option.help)
                                    ->type_name(option.value.substr(0, option.value.find("...")));
  declared->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
  if (option.help.empty()) declared->group("");
  if (positional) declared->required(!option.name.starts_with('['));
  if (option.repeats()) declared->expected(1, -1)->allow_extra_args();
}

// The socket to the interpreter, and its call as Python text.
Options caller_options() { return {{"--caller", "FD"}, {"--called", "TEXT"}}; }

// As much as can be told from a command line that the parser refused.
Arguments guess_arguments(const Command& command, const std::vector<std::string>& words) {
  Arguments arguments;
  for (std::size_t i = 0; i < words.size(); ++i) {
    const std::string& word = words[i];
    const std::string name = word.substr(0, word.find('='));
    const bool takes_value = std::any_of(
        command.options.begin(), command.options.end(),
        [&](const Option& option) { return option.name == name && !option.value.empty(); });
    if (!word.starts_with("--")) {
      if (word != command.name) arguments.given["WORDS"].push_back(word);
    } else if (name != word) {
      arguments.given[name].push_back(word.substr(name.size() + 1));
    } else if (takes_value && i + 1 < words.size() && !words[i + 1].starts_with("--")) {
      // An empty shell variable leaves an option without its value, and --out may come next.
      arguments.given[name].push_back(words[++i]);
    }
  }
  return arguments;
}

[[noreturn]] void refuse_command_line(std::string message, const std::vector<Command>& commands,
                                      const std::vector<std::string>& words) {
  const auto named = std::find_first_of(
      words.begin(), words.end(), commands.begin(), commands.end(),
      [](const std::string& word, const Command& command) { return word == command.name; });
  // A misspelt command may be one that reads a report.
  Command command = report_command();
  for (const Command& each : commands) {
    if (named != words.end() && each.name == *named) command = each;
  }
  const bool wants_help = std::any_of(words.begin(), words.end(), [](const std::string& word) {
    return word == "--help" || word == "-h";
  });
  try {
    if (!wants_help) retire_refused_output(command, guess_arguments(command, words));
  } catch (const std::exception& error) {
    message.append("; also, ").append(error.what());
  }
  throw std::invalid_argument(message);
}

// The parser gives an option the next word whatever it is, so `--plugin $UNSET --out DIR` can hide
// the folder.
void require_plain_out(const Arguments& arguments) {
  for (const auto& [name, values] : arguments.given) {
    for (const std::string& value : values) {
      if (name.starts_with("--") && (value == "--out" || value.starts_with("--out="))) {
        throw std::invalid_argument(name + " needs a value before --out");
      }
    }
  }
  if (arguments.has("--out") && arguments.text("--out").empty()) {
    throw std::invalid_argument("--out needs a folder");
  }
}

int dispatch(const std::vector<std::string>& words) {
  const std::vector<Command> commands = {
      run_command(),     prove_command(),    gen_command(),        verify_command(),
      convert_command(), quantize_command(), dequantize_command(), explain_command(),
      device_command(),  mlir_command(),     identify_command(),   replay_command(),
      fuzz_command(),    merge_command(),    diff_command(),       report_command(),
      list_command(),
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
    subcommand->footer("Example:\n  " + command.example + testfloat_help(command));
    for (const Option& option : command.options) declare(*subcommand, option, arguments);
    for (const Option& option : caller_options()) declare(*subcommand, option, arguments);
    names.emplace_back(command.name);
  }
  if (words.empty()) {
    std::fputs(app.help().c_str(), stderr);
    return kBadUsage;
  }

  for (const std::string& word : words) arguments.command_line += ' ' + shell_quoted(word);
  try {
    const std::vector<std::string> own_words =
        words[0].starts_with('-')
            ? words
            : without_testfloat_words(commands[parse_choice("command", words[0], names)], words);
    std::vector<std::string> reversed;
    for (const std::string& word : own_words) reversed.insert(reversed.begin(), marked(word));
    app.parse(reversed);
    require_plain_out(arguments);
  } catch (const CLI::Success& help) {
    return app.exit(help);
  } catch (const CLI::ParseError& error) {
    std::string message = error.what();
    std::erase(message, kValueMark);
    refuse_command_line(message + "; see --help", commands, words);
  } catch (const std::invalid_argument& error) {
    refuse_command_line(error.what(), commands, words);
  }
  const Command& command =
      commands[parse_choice("command", app.get_subcommands().at(0)->get_name(), names)];
  if (const auto socket = arguments.number("--caller", 0, INT_MAX)) {
    connect_caller(static_cast<int>(*socket));
    arguments.command_line = arguments.text("--called");
  }
  const auto lock = claim_output(command, arguments);
  if (arguments.has("--profiles")) {
    for (const std::string& path : arguments.given.at("--profiles")) load_profile_file(path);
  }
  if (command.name != "gen" || !lock) return command.run(arguments);
  OutputBatch batch;
  const int status = command.run(arguments);
  batch.commit();
  return status;
}

}  // namespace
}  // namespace castcheck::cli

int main(int argc, char** argv) {
  try {
    castcheck::settle_inherited_state();
    const int status = castcheck::cli::dispatch({argv + 1, argv + argc});
    if (std::fflush(stdout) != 0) throw std::runtime_error("cannot write to standard output");
    return status;
  } catch (const std::exception& error) {
    std::fflush(stdout);
    std::fprintf(stderr, "castcheck: %s\n", castcheck::printable(error.what()).c_str());
    return castcheck::cli::kBadUsage;
  }
}
