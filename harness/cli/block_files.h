// What `quantize`, `dequantize`, `gen`, `verify` and `identify` share, for block formats on files.
#pragma once

#include "harness/checks/files/verify_blocks.h"
#include "harness/cli/command.h"

namespace castcheck::cli {

// --shape, --tensor-scale and --inverse-tensor-scale.
Options block_tensor_options();

// A command on one tensor, as its arguments give it.
struct BlockFileJob {
  BlockCell cell;  // its format has the stored tensor scale, unless that is to be judged
  BlockPaths paths;
  BlockFileOptions options;
  std::optional<StoredTensorScale> stored;
};

// Which of a job's files it writes.
enum class Writes : std::uint8_t { nothing, questions, answers };

// Refuses options that do not apply, and an output that would replace another file of the command.
BlockFileJob read_block_file_job(const Arguments& arguments, BlockOperation operation,
                                 const BlockPaths& paths, Writes writes);

// All of `verify --block` but its output. With --from, `paths` is INPUTS SCALES ELEMENTS or INPUTS
// VALUES; with --to alone, it is SCALES ELEMENTS VALUES.
Report report_on_block_files(const Arguments& arguments, const std::vector<std::string>& paths,
                             const Policy& policy);

int generate_block_files(const Arguments& arguments, Level level, std::uint64_t seed);

}  // namespace castcheck::cli
