// What the header of a typed array says, in whatever container it is.
#pragma once

#include "harness/vectors/rows.h"

namespace castcheck {

// Two four-bit elements to a byte, low first. The shape counts either the pairs or the elements.
enum class ArrayPacking : std::uint8_t { none, pairs, elements };

struct ArrayHeader {
  Shape shape;
  std::uint64_t count = 1;  // of stored elements, which are bytes if it is packed
  std::size_t element_size = 1;
  std::uint64_t data_offset = 0;
  std::uint64_t origin = 0;  // what messages count offsets from
  bool big_endian = false;
  bool fortran_order = false;
  bool is_followed = false;  // by other arrays
  ArrayPacking packing = ArrayPacking::none;
  std::optional<Format> values;  // the elements are values in this format, and no codes

  // False if that is beyond the limits of kShapeLimits.
  bool add_dimension(std::uint64_t size);
};

inline constexpr const char* kShapeLimits =
    "the shape is over the limit of 64 dimensions and 2^56 elements";

struct ElementType {
  std::string_view name;  // as its file spells it
  char kind = 0;          // NumPy's letter; 0 for a float that NumPy lacks
  std::size_t size = 0;
  std::optional<Format> format;  // of a float or a signed integer
};

// NumPy's letter for the format's own type, or `u` where it has none.
char numpy_kind(Format format);

// Notes how this type holds the spec's format. Returns why it cannot, or nothing.
std::optional<std::string> adopt_type(const ElementType& type, const FileSpec& spec,
                                      ArrayHeader& header);

// The one that `wanted` names, or else the only one. Otherwise throws, and lists some.
std::size_t choose_tensor(const ByteSource& file, const std::optional<std::string>& wanted,
                          const std::vector<std::string>& names);

// "(2, 3)"
std::string shape_text(const Shape& shape);

}  // namespace castcheck
