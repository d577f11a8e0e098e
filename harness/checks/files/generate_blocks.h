// What a quantizer or a dequantizer is to be given, as files.
#pragma once

#include "harness/checks/files/block_files.h"
#include "reports/report.h"

namespace castcheck {

// Inputs, or else scales and elements. Returns the tensor's shape, which has a block to a row, or
// tiles one below the other.
Shape write_block_questions(const BlockCell& cell, Level level, std::uint64_t seed,
                            const BlockPaths& paths, const BlockFileOptions& options);

}  // namespace castcheck
