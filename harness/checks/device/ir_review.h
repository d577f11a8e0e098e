// Says what a vcast from an IR dump will do in a compiled kernel.
#pragma once

#include "harness/scripts/mlir.h"

namespace castcheck {

struct IrReview {
  bool refused = false;
  std::size_t warnings = 0;
  std::string text;  // a heading, which lacks the place, and rows
};

// `inputs` are values as people write them. One that the source format lacks is said to be so.
IrReview review_ir_cast(const IrCast& found, Product product,
                        const std::vector<std::string>& inputs);

}  // namespace castcheck
