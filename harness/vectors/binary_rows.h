// Readers of .bin and .npy files.
#pragma once

#include "harness/vectors/rows.h"

namespace castcheck {

std::unique_ptr<RowReader> open_raw_rows(ByteSource& source, const FileSpec& spec);

// Elements come in C order, whatever the order of the file.
std::unique_ptr<RowReader> open_npy_rows(ByteSource& source, const FileSpec& spec);

}  // namespace castcheck
