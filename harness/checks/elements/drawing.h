// Under `stochastic`, calls a target with the same inputs over and over, to measure its bias.
#pragma once

#include <span>

#include "harness/checks/elements/trial.h"
#include "harness/judge/bias.h"

namespace castcheck {

enum class Drawing : std::uint8_t { brief, long_run };

// Every answer is judged by the trial too. `inputs` ascend, and are among the trial's own. The
// verdict is that of the first way of calling that has a bias.
BiasVerdict measure_bias(Trial& trial, const Target& target, const Policy& policy,
                         std::span<const Layout> ways, std::span<const std::uint64_t> inputs,
                         Drawing drawing);

}  // namespace castcheck
