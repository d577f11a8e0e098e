// A question as a circuit around the design and the golden one. It applies the rules of judge.h.
#pragma once

#include "harness/checks/proof/question.h"
#include "harness/targets/verilog/design.h"

namespace castcheck {

// The module castcheck_miter, and the golden ones that it needs. Once the latency has passed, its
// output `found` tells whether the first cycle's input `x` is one that the question looks for, and
// `answer` has the bits that must not be x.
std::string miter_modules(const Design& design, const Conversion& cell, const Policy& policy,
                          const Question& question);

}  // namespace castcheck
