#include "impl/device/device.h"

#include <fmt/format.h>

#include <array>

#include "harness/campaign/pool.h"
#include "harness/campaign/survey.h"
#include "harness/checks/device/transcript.h"
#include "harness/cli/command.h"
#include "harness/cli/target_options.h"
#include "harness/judge/play.h"
#include "harness/os/file.h"
#include "harness/targets/guard.h"
#include "model/device_names.h"
#include "model/names.h"
#include "reports/text.h"

namespace castcheck::cli {
namespace {

Script read_script(const std::string& path) {
  const std::string text = read_file(path == "-" ? "/dev/stdin" : path, kMostScriptBytes);
  try {
    Script script = parse_script(text);
    if (script.lines.empty()) throw std::invalid_argument("the script has no operations");
    return script;
  } catch (const std::invalid_argument& error) {
    throw std::invalid_argument(fmt::format("{}: {}", path, error.what()));
  }
}

ScriptEngine read_engine(const Arguments& arguments, const DeviceSetup& setup) {
  constexpr std::array<std::string_view, 2> kChoices = {"reference", "impl"};
  if (parse_choice("engine", arguments.text_or("--engine", "reference"), kChoices) == 0) return {};
  return [device = impl::Device(setup)](const Step& step) mutable { return device.execute(step); };
}

// Runs in a worker. Returns the text to print, then the exit status as one digit.
std::string play_script_on(Target& target, const Script& script, const Policy& policy) {
  std::string text;
  std::size_t done = 0;
  bool started = false;
  const ScriptEngine engine = [&](const Step& step) {
    const CallGuard guard;
    if (!started && !is_scalar_helper(step.operation)) {
      started = target.start_device(script.setup, 0);
      if (!started) {
        throw std::invalid_argument(
            fmt::format("the target does not model {}", name(script.setup.product)));
      }
    }
    std::optional<Outcome> outcome = target.execute(step);
    if (outcome || only_reads(step.operation)) return outcome;
    throw std::invalid_argument(fmt::format("line {}: the target does not offer this operation",
                                            script.lines[done].number));
  };
  try {
    const ScriptTotals totals = run_script(script, policy, engine, [&](const std::string& rows) {
      text += rows;
      ++done;
    });
    if (totals.mismatched_lines > 0) return text + '\n' + summary_text(script, totals) + '1';
    const bool compared = totals.engine.passed > 0;
    return fmt::format("{}\n{}  the target and the reference agree on {}; {} open, {} skipped\n{}",
                       text, compared ? "PASS" : "INCOMPLETE",
                       counted(totals.engine.passed, "value"), with_commas(totals.engine.open),
                       counted(totals.skipped_lines, "line"), compared ? 0 : 2);
  } catch (const TargetFailure& failure) {
    const ScriptLine& line = script.lines[done];
    return fmt::format("{}line {}: {}\n\nFAIL  {}: {}\n1", text, line.number, step_text(line.step),
                       name(failure.fault), failure.what());
  }
}

int run_script_on_target(const Script& script, const TargetSource& source,
                         const Arguments& arguments) {
  if (arguments.has("--engine")) throw std::invalid_argument("give --engine or a target, not both");
  const double timeout = read_timeout(arguments);
  survey_target(source, {}, timeout);  // to refuse a target that does not start
  const std::string answer = run_in_worker(source.times_itself ? 0 : timeout, [&] {
    return play_script_on(*source.open(), script, {.strict = arguments.has("--strict")});
  });
  fmt::print("{}", answer.substr(0, answer.size() - 1));
  return answer.back() - '0';
}

int run_device_script(const Arguments& arguments) {
  const Script script = read_script(arguments.text("SCRIPT"));
  const TargetSource target = read_target(arguments);
  if (!target.flags.empty()) return run_script_on_target(script, target, arguments);
  const ScriptTotals totals = run_script(script, {.strict = arguments.has("--strict")},
                                         read_engine(arguments, script.setup),
                                         [](const std::string& text) { fmt::print("{}", text); });
  fmt::print("\n{}", summary_text(script, totals));
  return exit_status(totals);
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
