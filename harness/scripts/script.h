// Device scripts: one operation a line, under the vendor's names. See docs/device-scripts.md.
#pragma once

#include <functional>
#include <string_view>

#include "model/device.h"

namespace castcheck {

namespace reference {
class Device;
}

inline constexpr int kScriptVersion = 1;

// These bound the memory, and still let a line spell out the largest tensor.
inline constexpr std::size_t kMostScriptBytes = 64 << 20;
inline constexpr std::size_t kMostScriptLineBytes = 48 << 20;
inline constexpr std::size_t kMostScriptSteps = 1 << 18;
inline constexpr std::size_t kMostScriptElements = 1 << 23;  // repeats and implied zeros count
inline constexpr std::uint32_t kMostScriptCores = 4096;
inline constexpr std::size_t kLongestScriptName = 64;

// What a line says that a device gave. A part left out is not verified.
struct Observed {
  bool refused = false;
  std::optional<std::vector<std::uint64_t>> result;  // of a register, maybe its leading elements
  std::optional<std::vector<std::uint64_t>> addr;
};

struct ScriptLine {
  std::size_t number = 0;
  Step step;
  std::optional<Observed> observed;
  std::string name;                // of its result, if it has one
  std::vector<std::string> notes;  // on how it was read
};

struct Script {
  DeviceSetup setup;
  std::vector<ScriptLine> lines;
};

enum class Column : std::uint8_t { inputs, results };

// For a list in a vector file, whose inputs are of `from` and whose results are of `to`.
struct ListRequest {
  std::string path;
  Format from = Format::f32;
  Format to = Format::f32;
  Column column = Column::inputs;
  std::size_t most = 0;
};

// Throws std::invalid_argument.
using ListReader = std::function<Tensor(const ListRequest&)>;

struct ScriptContext {
  ListReader read_list;        // without one, a script cannot name a file
  std::optional<Start> start;  // in place of the script's own
};

// Throws std::invalid_argument: "line 7: ...". What a device must refuse is no error here.
// Names and files are replaced by their elements.
Script parse_script(std::string_view text, const ScriptContext& context = {});

// A word that can begin a line.
bool is_script_keyword(std::string_view word);

// Runs the line, and refuses a disputed one if the line says that the device did.
Outcome follow_line(reference::Device& device, const ScriptLine& line);

// Its steps, without their observed results.
Scenario scenario_of(const Script& script);

// Each line reads back as the same step. With `answers`, one for each step, a line also carries
// its answer as an observed result.
std::string write_script(const Scenario& scenario, const std::vector<Outcome>& answers = {});

// One line of a script, without its end.
std::string step_text(const Step& step);

// As a script line shows it after the arrow.
std::string outcome_text(const Outcome& outcome);

}  // namespace castcheck
