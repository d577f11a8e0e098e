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

// Each cell of either list once, ascending.
std::vector<Conversion> united(const std::vector<Conversion>& ascending,
                               std::vector<Conversion> more);

// With `named`, it also asks about the cells that the target names and that this filter admits.
Survey survey_target(const TargetSpec& spec, const std::vector<Conversion>& cells,
                     Probing probing = Probing::suites,
                     const std::optional<CellFilter>& named = std::nullopt);

BlackBox ask_for_answers(const TargetSpec& spec, const Conversion& cell, std::size_t variant = 0);

// Nothing if the call fails.
std::optional<BlockCodes> ask_for_blocks(const TargetSpec& spec, const BlockCell& cell,
                                         const BlockCodes& question);

// What each line gave, and the end.
std::pair<std::string, ScriptEnd> ask_to_run_script(const TargetSpec& spec, const Script& script,
                                                    const Policy& policy);

}  // namespace castcheck
