// The header of NumPy's .npy files, versions 1 to 3.
#pragma once

#include "harness/vectors/rows.h"

namespace castcheck {

inline constexpr std::string_view kNpyMagic = "\x93NUMPY";
inline constexpr std::size_t kMostNpyHeaderBytes = 65535;

struct NpyHeader {
  Shape shape;
  std::uint64_t count = 1;
  std::uint64_t data_offset = 0;
  bool big_endian = false;
  bool fortran_order = false;
};

// Leaves the source at the data. Throws unless the type can hold the format's codes.
NpyHeader read_npy_header(ByteSource& source, Format format);

// Of the same length for every one-dimensional shape.
std::string npy_header(Format format, const Shape& shape);

// "(2, 3)"
std::string shape_text(const Shape& shape);

}  // namespace castcheck
