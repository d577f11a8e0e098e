// Answers that came as values which their format cannot hold.
#pragma once

#include "harness/targets/target.h"

namespace castcheck {

// Throws TargetFailure for the first of them whose result is not open.
void require_open(const BlockCell& cell, const BlockCodes& codes, const UncodedBlocks& uncoded,
                  bool strict);

}  // namespace castcheck
