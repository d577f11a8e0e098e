// Quantizes and dequantizes files of any size, a run at a time. Each output file is written whole,
// or not at all.
#pragma once

#include "harness/checks/files/block_files.h"
#include "harness/targets/engine.h"

namespace castcheck {

// Returns the format that dequantizes the result: that with the tensor scale which `t=amax` found.
BlockFormat quantize_file(const BlockCell& cell, Engine engine, const BlockPaths& paths,
                          const BlockFileOptions& options);

void dequantize_file(const BlockCell& cell, Engine engine, const BlockPaths& paths,
                     const BlockFileOptions& options);

}  // namespace castcheck
