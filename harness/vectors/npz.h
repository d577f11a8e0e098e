// NumPy's .npz files: ZIP archives of .npy files.
#pragma once

#include <optional>

#include "harness/os/source.h"

namespace castcheck {

// That array's .npy file, under the archive's name. Its checksum is tested with its last byte.
// The archive must outlive it.
Source open_npz_member(ByteSource& archive, const std::optional<std::string>& array);

}  // namespace castcheck
