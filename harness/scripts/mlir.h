// Finds the hivm.hir.vcast operations in a dump of AscendNPU IR. See docs/mlir.md.
#pragma once

#include <functional>

#include "harness/os/source.h"
#include "model/device.h"

namespace castcheck {

// A shape's `?`.
inline constexpr std::size_t kUnknownSize = ~std::size_t{0};

struct IrCast {
  std::uint64_t line = 0;             // of the operation's name
  std::string unreadable;             // why, if it is; then the rest says nothing
  Vcast cast;                         // with no codes
  std::optional<Tensor> result_type;  // after the arrow
};

// Holds one line at a time. Throws for what is not text, and for a line over the limit.
void for_each_ir_cast(ByteSource& source, const std::function<void(const IrCast&)>& visit);

}  // namespace castcheck
