// Every CTRL setting, times the instruction's argument, times every path and mode; and arithmetic
// under every setting.
#include <fmt/format.h>

#include <algorithm>

#include "castcheck/reference.h"
#include "harness/cases/scenarios/groups.h"
#include "model/device_names.h"
#include "model/paths.h"
#include "reference/device/ctrl.h"
#include "reference/device/device.h"

namespace castcheck {
namespace {

constexpr std::array<std::optional<bool>, 3> kArguments = {std::nullopt, false, true};
// Not core 0, which an operation that ignored its core would use.
constexpr std::uint32_t kCore = 1;

std::size_t inputs_per_setting(Level level) { return level == Level::quick ? 64 : 256; }

Scenario with_setting(std::size_t setting) { return {{.cores = 2}, setting_steps(setting, kCore)}; }

void add_state_reads(Scenario& scenario) {
  scenario.steps.push_back({GetCtrl{}, kCore});
  scenario.steps.push_back({PeekStatus{}, kCore});
  scenario.steps.push_back({PeekStatus{}, 0});
}

// Widening reads one element in r, so each input fills the r elements that any layout could read.
std::vector<Codes> registers_of(const Path& path, const Codes& inputs) {
  const std::size_t length = register_elements(path.from);
  const std::size_t ratio = std::max(info(path.to).bits / info(path.from).bits, 1);
  const std::size_t together = info(path.from).bits == 4 ? 2 : 1;
  std::vector<Codes> registers;
  for (std::size_t first = 0; first < inputs.size(); first += length / ratio) {
    Codes& codes = registers.emplace_back(length);
    for (std::size_t i = 0; i < length; ++i) {
      codes[i] = inputs[(first + i / (ratio * together) * together + i % together) % inputs.size()];
    }
  }
  return registers;
}

void check_path(ScenarioSink& sink, const SuiteOptions& options, const Path& path, bool is_astype) {
  const Codes inputs =
      thinned_inputs(path.from, path.to, inputs_per_setting(options.level), options.seed);
  const std::vector<Codes> registers =
      is_astype ? registers_of(path, inputs) : std::vector<Codes>();
  const std::size_t layouts = std::max(info(path.from).bits, info(path.to).bits) /
                              std::min(info(path.from).bits, info(path.to).bits);
  for (const DeviceRound mode : path.modes) {
    sink.begin(fmt::format("{} {} -> {} {}", is_astype ? "astype" : "vcast", name(path.from),
                           name(path.to), name(mode)));
    for (const std::optional<bool> argument : kArguments) {
      for (std::size_t setting = 0; setting < kSettingCount; ++setting) {
        Scenario scenario = with_setting(setting);
        for (const Codes& source : registers) {
          const auto layout = static_cast<int>(setting % layouts);
          scenario.steps.push_back({Astype{.from = path.from,
                                           .to = path.to,
                                           .source = source,
                                           .round = mode,
                                           .saturate = argument,
                                           .layout = layout},
                                    kCore});
        }
        if (!is_astype) {
          scenario.steps.push_back(
              {Vcast{vector_of(path.from, inputs), path.to, {inputs.size()}, mode, argument},
               kCore});
        }
        add_state_reads(scenario);
        sink.run_setting(scenario);
      }
    }
  }
}

// Every pair of a few boundary values.
Arithmetic operand_pairs(Operator op, Format format, const SuiteOptions& options) {
  Codes values =
      thinned_inputs(format, format, options.level == Level::quick ? 4 : 8, options.seed);
  // Saturating these gives the limits; not saturating gives infinity and NaN.
  for (const std::uint64_t f32 :
       {0x00000000U, 0x3F800000U, 0x7F800000U, 0xFF800000U, 0x7FC00000U}) {
    for (const bool saturate : {false, true}) {
      values.push_back(reference::convert({Format::f32, format, Round::rint, saturate}, f32).bits);
    }
  }
  sort_distinct(values);
  Arithmetic pairs{op, format};
  for (const std::uint64_t left : values) {
    pairs.left.insert(pairs.left.end(), values.size(), left);
    pairs.right.insert(pairs.right.end(), values.begin(), values.end());
  }
  return pairs;
}

// A product refuses the bits that it cannot write, and computes under the rest.
std::size_t setting_in_force(const Scenario& writes) {
  reference::Device device(writes.setup);
  for (const Step& step : writes.steps) device.execute(step);
  std::size_t setting = 0;
  for (std::size_t i = 0; i < kSettingBits.size(); ++i) {
    if (device.cores()[kCore].ctrl.bit(kSettingBits[i])) setting |= std::size_t{1} << i;
  }
  return setting;
}

void check_arithmetic(ScenarioSink& sink, const SuiteOptions& options, Format format) {
  for (const Operator op : {Operator::add, Operator::sub, Operator::mul}) {
    const Arithmetic pairs = operand_pairs(op, format, options);
    sink.begin(fmt::format("{} {}", name(op), name(format)));
    for (std::size_t product = 0; product < kProductCount; ++product) {
      for (std::size_t setting = 0; setting < kSettingCount; ++setting) {
        // Only the first product can write bits 50 and 53.
        if (product > 0 && (setting & 0b00110) != 0) continue;
        Scenario scenario = with_setting(setting);
        scenario.setup.product = static_cast<Product>(product);
        const std::size_t in_force = setting_in_force(scenario);
        scenario.steps.push_back({pairs, kCore});
        add_state_reads(scenario);
        sink.run_arithmetic(scenario, in_force);
      }
    }
  }
}

// An argument gives nothing that some setting does not give without one.
void add_cells(std::set<Conversion>& cells, Format from, Format to, const Path& path) {
  for (std::size_t setting = 0; setting < kSettingCount; ++setting) {
    reference::Ctrl ctrl;
    for (std::size_t i = 0; i < kSettingBits.size(); ++i)
      ctrl.set_bit(kSettingBits[i], ((setting >> i) & 1) != 0);
    for (const DeviceRound mode : path.modes) {
      cells.insert(reference::choose_saturation(ctrl, from, to, mode, std::nullopt).conversion);
    }
  }
}

}  // namespace

std::set<Conversion> device_cells() {
  std::set<Conversion> cells;
  for (const Path& path : astype_paths()) add_cells(cells, path.from, path.to, path);
  for (const Path& path : vcast_paths()) {
    for (const auto& [from, to] : vcast_readings(path)) add_cells(cells, from, to, path);
  }
  return cells;
}

std::vector<Step> setting_steps(std::size_t setting, std::uint32_t core) {
  std::vector<Step> steps;
  for (std::size_t i = 0; i < kSettingBits.size(); ++i) {
    steps.push_back({SetCtrl{kSettingBits[i], kSettingBits[i], (setting >> i) & 1}, core});
  }
  return steps;
}

void add_matrix_groups(std::vector<CheckGroup>& groups) {
  for (const bool is_astype : {true, false}) {
    for (const Path& path : is_astype ? astype_paths() : vcast_paths()) {
      groups.push_back({Suite::device, [&path, is_astype](ScenarioSink& sink, const auto& options) {
                          check_path(sink, options, path, is_astype);
                        }});
    }
  }
  using enum Format;
  for (const Format format : {f16, bf16, f32, i8, u8, i16, u16, i32, u32, i64, u64}) {
    groups.push_back({Suite::device, [format](ScenarioSink& sink, const auto& options) {
                        check_arithmetic(sink, options, format);
                      }});
  }
}

}  // namespace castcheck
