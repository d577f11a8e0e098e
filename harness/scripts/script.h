// Device scripts: one operation a line, under the vendor's names. See docs/device-scripts.md.
#pragma once

#include <string_view>

#include "model/device.h"

namespace castcheck {

inline constexpr int kScriptVersion = 1;

// These bound the memory, and still let a line spell out the largest tensor.
inline constexpr std::size_t kMostScriptBytes = 64 << 20;
inline constexpr std::size_t kMostScriptLineBytes = 48 << 20;
inline constexpr std::size_t kMostScriptSteps = 1 << 18;
inline constexpr std::size_t kMostScriptElements = 1 << 23;  // repeats and implied zeros count
inline constexpr std::uint32_t kMostScriptCores = 4096;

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
  std::string note;  // names the first operand that had to be rounded
};

struct Script {
  DeviceSetup setup;
  std::vector<ScriptLine> lines;
};

// Throws std::invalid_argument: "line 7: ...". What a device must refuse is no error here.
Script parse_script(std::string_view text);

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
