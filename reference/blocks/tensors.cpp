// The public functions: a tensor, block by block.
#include <vector>

#include "castcheck/reference.h"
#include "model/elements.h"
#include "reference/blocks/rules.h"
#include "reference/decode.h"
#include "reference/encode.h"
#include "reference/placement.h"

namespace castcheck::reference {
namespace {

BlockFormat with_scale_of_tensor(Format from, const BlockFormat& format, const void* input,
                                 std::size_t count) {
  if (!derives_tensor_scale(format)) return format;
  std::uint64_t largest = 0;
  for (std::size_t i = 0; i < count; ++i) {
    const std::uint64_t magnitude =
        load_element(input, element_size(from), i) & code_mask(from) >> 1;
    if (magnitude < infinity_code(from, false)) largest = std::max(largest, magnitude);
  }
  return with_tensor_scale(format, decode(from, largest).magnitude);
}

}  // namespace

BlockFormat quantize(Format from, const BlockFormat& format, TensorShape shape, const void* input,
                     void* scales, void* elements, Packing packing) {
  require_quantizes(from, format, packing);
  const BlockFormat given = with_scale_of_tensor(from, format, input, shape.count());
  auto* const bytes = static_cast<std::uint8_t*>(elements);
  std::fill_n(bytes, element_bytes(shape.count(), packing), 0);
  std::vector<std::uint32_t> inputs;
  for (std::size_t block = 0; block < scale_shape(given, shape).count(); ++block) {
    const BlockSpan span = block_span(given, shape, block);
    inputs.resize(span.count());
    for (std::size_t lane = 0; lane < inputs.size(); ++lane)
      inputs[lane] = load_element(input, element_size(from), span.index(lane));
    const std::uint32_t scale = block_scale(from, given, inputs);
    store_element(scales, scale_size(given), block, scale);
    for (std::size_t lane = 0; lane < inputs.size(); ++lane) {
      const std::uint8_t code = element_for(given, scale, lane, decode(from, inputs[lane]));
      const std::size_t i = span.index(lane);
      if (packing == Packing::nibbles) {
        bytes[i / 2] |= code << (4 * (i % 2));
      } else {
        bytes[i] = code;
      }
    }
  }
  return given;
}

void dequantize(Format to, const BlockFormat& format, TensorShape shape, const void* scales,
                const void* elements, void* output, Packing packing) {
  require_dequantizes(to, format, packing);
  const auto* const bytes = static_cast<const std::uint8_t*>(elements);
  for (std::size_t block = 0; block < scale_shape(format, shape).count(); ++block) {
    const BlockSpan span = block_span(format, shape, block);
    const std::uint32_t scale = load_element(scales, scale_size(format), block);
    for (std::size_t lane = 0; lane < span.count(); ++lane) {
      const std::size_t i = span.index(lane);
      const std::uint8_t code =
          packing == Packing::nibbles ? bytes[i / 2] >> (4 * (i % 2)) : bytes[i];
      store_element(output, element_size(to), i,
                    round_into(to, dequantized(format, scale, lane, code), Round::rint, false));
    }
  }
}

}  // namespace castcheck::reference
