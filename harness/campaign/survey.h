// What a target says of itself. It is asked in a worker, so that it cannot harm this process.
#pragma once

#include "harness/targets/target.h"
#include "reports/report.h"

namespace castcheck {

struct Survey {
  TargetDescription description;
  std::vector<Conversion> supported;  // those of the cells asked about
  bool has_device = false;
  bool has_scalar_helpers = false;
};

// Throws if the target cannot be opened.
Survey survey_target(const TargetSource& source, const std::vector<Conversion>& cells,
                     double timeout_seconds);

}  // namespace castcheck
