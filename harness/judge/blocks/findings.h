// From a cell's wrong blocks to the parts of its findings, each with a cause and a witness.
#pragma once

#include "harness/judge/blocks/tally.h"

namespace castcheck {

// The finding has its count. `of_tensor_scales` has those of it that are of no block, if any.
void diagnose_blocks(const BlockEvidence& evidence, Fault fault, const AskForBlocks& ask,
                     Finding of_tensor_scales, Finding& finding);

// Where another format would make all of the cell's findings right, says so in their causes.
void find_remedy(const BlockCell& cell, std::span<Finding* const> findings);

Witness failure_witness(const TargetFailure& failure, const BlockCase& call);

}  // namespace castcheck
