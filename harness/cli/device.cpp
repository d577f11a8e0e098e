#include "impl/device/device.h"

#include <fmt/core.h>

#include <array>

#include "harness/cli/command.h"
#include "harness/device/run_script.h"
#include "harness/files/file.h"
#include "model/names.h"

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

int run_device_script(const Arguments& arguments) {
  const Script script = read_script(arguments.text("SCRIPT"));
  const ScriptTotals totals = run_script(script, {.strict = arguments.has("--strict")},
                                         read_engine(arguments, script.setup),
                                         [](const std::string& text) { fmt::print("{}", text); });
  fmt::print("\n{}", summary_text(script, totals));
  return totals.mismatched_lines == 0 ? 0 : 1;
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
          "echo 'astype f32 i16 [40000 1.5] => [32767 0 2 0]' | castcheck device -", options,
          run_device_script};
}

}  // namespace castcheck::cli
