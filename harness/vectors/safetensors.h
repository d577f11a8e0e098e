// The header of .safetensors files.
#pragma once

#include "harness/vectors/array_header.h"

namespace castcheck {

// Leaves the source at that tensor's data. Throws unless the tensors fill the file exactly, and
// this one's type can hold the spec's format.
ArrayHeader read_safetensors_header(ByteSource& source, const std::optional<std::string>& tensor,
                                    const FileSpec& spec);

}  // namespace castcheck
