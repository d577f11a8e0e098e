// What is asked of a target outside a campaign: in a worker, so that it cannot harm this process.
// Each throws if the target does not start.
#pragma once

#include "harness/checks/device/transcript.h"
#include "harness/checks/elements/black_box.h"
#include "harness/targets/offers.h"
#include "harness/targets/spec.h"

namespace castcheck {

struct Survey : Offers {
  TargetDescription description;
};

Survey survey_target(const TargetSpec& spec, const std::vector<Conversion>& cells,
                     Probing probing = Probing::suites);

BlackBox ask_for_answers(const TargetSpec& spec, const Conversion& cell);

// What each line gave, and the end.
std::pair<std::string, ScriptEnd> ask_to_run_script(const TargetSpec& spec, const Script& script,
                                                    const Policy& policy);

}  // namespace castcheck
