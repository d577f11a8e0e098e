#include <fmt/format.h>

#include <tuple>

#include "harness/campaign/questions.h"
#include "harness/cli/options.h"
#include "harness/judge/causes/other_start.h"
#include "harness/text/lines.h"
#include "harness/vectors/script_file.h"

namespace castcheck::cli {
namespace {

Script parse_script_of(const std::string& path, const std::string& text,
                       std::optional<Start> start = {}) try {
  Script script = parse_script(text, {lists_beside(path), start});
  if (script.lines.empty()) throw std::invalid_argument("the script has no operations");
  return script;
} catch (const std::invalid_argument& error) {
  throw std::invalid_argument(fmt::format("{}: {}", path, error.what()));
}

int run_device_script(const Arguments& arguments) {
  // First, since a sanitized plug-in starts the program again, and standard input reads only once.
  const TargetSpec target = read_target(arguments);
  const std::string& path = arguments.text("SCRIPT");
  const std::string source = read_text(path == "-" ? "/dev/stdin" : path, kMostScriptBytes);
  const Script script = parse_script_of(path, source);
  const Policy policy{.strict = arguments.has("--strict")};
  const auto print = [](const std::string& text) { fmt::print("{}", text); };
  ScriptEnd end;
  if (target.is_builtin()) {
    const bool simd = read_engine(arguments, "reference") == Engine::impl;
    end = run_script(script, policy, simd ? open_target(target).get() : nullptr, print);
  } else if (arguments.has("--engine")) {
    throw std::invalid_argument("give --engine or a target, not both");
  } else {
    std::string text;
    std::tie(text, end) = ask_to_run_script(target, script, policy);
    print(text);
  }
  if (end.mismatched_lines > 0) {
    const std::string note = other_start_note(
        policy, script, [&](Start start) { return parse_script_of(path, source, start); });
    if (!note.empty()) fmt::print("\nnote: {}\n", note);
  }
  fmt::print("\n{}\n", printable(end.summary));
  return end.exit_status;
}

}  // namespace

Command device_command() {
  const Options options = {
      {"--engine", "reference|impl",
       "The exact model (the default), or the SIMD one, judged by it"},
      {"--strict", "", "Bind open results and NaN codes too"},
      {"SCRIPT", "",
       "One operation a line, each with an optional `=> result`; - is standard input"},
  };
  return {"device", "Run device operations, and verify the results that a device gave",
          "echo 'astype f32 i16 [40000 1.5] => [32767 0 2 0]' | castcheck device -",
          joined({options, target_options()}), run_device_script};
}

}  // namespace castcheck::cli
