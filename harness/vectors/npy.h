// The header of NumPy's .npy files, versions 1 to 3.
#pragma once

#include "harness/vectors/array_header.h"

namespace castcheck {

inline constexpr std::string_view kNpyMagic = "\x93NUMPY";
inline constexpr std::size_t kMostNpyHeaderBytes = 65535;

// Leaves the source at the data. Throws unless the type can hold the spec's format.
ArrayHeader read_npy_header(ByteSource& source, const FileSpec& spec);

// Of the same length for every one-dimensional shape.
std::string npy_header(Format format, const Shape& shape);

}  // namespace castcheck
