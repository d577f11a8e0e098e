// What the operations on tensors have in common.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "castcheck/convert.h"
#include "model/device.h"

namespace castcheck::impl {

struct Computed {
  Tensor result;
  bool overflowed = false;  // some element raised the overflow flag
};

// A vector of `conversion.to`.
Computed convert_codes(const Conversion& conversion, std::span<const std::uint64_t> codes,
                       InstructionSet set);

std::vector<std::uint64_t> without_stray_bits(const Tensor& tensor);

// These refuse more than kLargestTensor elements; the second also a count that is not the shape's.
std::size_t element_count(std::span<const std::size_t> shape);
void require_well_formed(const Tensor& tensor);

// "[2, 3]"
std::string bracketed(std::span<const std::size_t> numbers);

}  // namespace castcheck::impl
