// The model's operations in the terms of castcheck/plugin.h.
#pragma once

#include "castcheck/plugin.h"
#include "model/device.h"

namespace castcheck {

inline constexpr int kPluginOperationCount = CASTCHECK_START + 1;

// `raw` points into this object and into the step, which must outlive it.
struct PluginStep {
  explicit PluginStep(const Step& step);
  PluginStep(const PluginStep&) = delete;
  PluginStep& operator=(const PluginStep&) = delete;

  castcheck_step raw{};
  std::size_t result_capacity = 8;
  std::array<std::uint8_t, kRegisterBytes> mask;
};

}  // namespace castcheck
