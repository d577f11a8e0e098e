// Device scripts: one operation a line, under the vendor's names. See docs/device-scripts.md.
#pragma once

#include <string>
#include <string_view>

#include "model/device.h"

namespace castcheck {

inline constexpr int kScriptVersion = 1;

// Each line reads back as the same step. With `answers`, one for each step, a line also carries
// its answer as an observed result.
std::string write_script(const Scenario& scenario, const std::vector<Outcome>& answers = {});

// One line of a script, without its end.
std::string step_text(const Step& step);

// As a script line shows it after the arrow.
std::string outcome_text(const Outcome& outcome);

// The format in which a script writes the operation's result.
Format result_format(const Operation& operation);

}  // namespace castcheck
