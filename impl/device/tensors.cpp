#include "impl/device/tensors.h"

#include <algorithm>

#include "impl/device/refusal.h"
#include "model/elements.h"
#include "model/format.h"

namespace castcheck::impl {

Computed convert_codes(const Conversion& conversion, std::span<const std::uint64_t> codes,
                       InstructionSet set) {
  if (codes.empty()) return {vector_of(conversion.to, {})};
  const Bytes input = to_bytes(conversion.from, codes);
  Bytes output(codes.size() * element_size(conversion.to));
  const Flags flags =
      convert_accumulating_flags(conversion, input.data(), output.data(), codes.size(), set);
  return {vector_of(conversion.to, to_codes(conversion.to, output)), (flags & kOverflow) != 0};
}

std::vector<std::uint64_t> without_stray_bits(const Tensor& tensor) {
  std::vector<std::uint64_t> codes = tensor.codes;
  for (std::uint64_t& code : codes) code &= code_mask(tensor.format);
  return codes;
}

std::size_t element_count(std::span<const std::size_t> shape) {
  if (std::find(shape.begin(), shape.end(), 0) != shape.end()) return 0;
  std::size_t count = 1;
  for (const std::size_t size : shape) {
    if (size > kLargestTensor / count) {
      refuse("shape ", bracketed(shape), " is too large; a tensor has at most ", kLargestTensor,
             " elements");
    }
    count *= size;
  }
  return count;
}

void require_well_formed(const Tensor& tensor) {
  require_known(tensor.format);
  const std::size_t count = element_count(tensor.shape);
  if (tensor.codes.size() != count) {
    refuse("a tensor of shape ", bracketed(tensor.shape), " needs ", count, " elements, not ",
           tensor.codes.size());
  }
}

std::string bracketed(std::span<const std::size_t> numbers) {
  std::string text;
  for (const std::size_t number : numbers) {
    text.append(text.empty() ? "" : ", ").append(std::to_string(number));
  }
  return std::string("[").append(text).append("]");
}

}  // namespace castcheck::impl
