// Device scripts: one operation a line, under the vendor's names.
#pragma once

#include <string>

#include "model/device.h"

namespace castcheck {

// Each line reads back as the same step. With `answers`, one for each step, a line also carries
// its answer as an observed result.
std::string write_script(const Scenario& scenario, const std::vector<Outcome>& answers = {});

// As a script line shows it after the arrow.
std::string outcome_text(const Outcome& outcome);

}  // namespace castcheck
