#include "harness/targets/engine.h"

#include <array>

#include "castcheck/convert.h"
#include "castcheck/quantize.h"
#include "castcheck/reference.h"
#include "harness/targets/bits_in_use.h"
#include "harness/targets/declared.h"
#include "model/elements.h"
#include "model/format.h"
#include "model/text.h"

namespace castcheck {

Engine parse_engine(std::string_view text) {
  constexpr std::array<std::string_view, 2> kEngines = {"impl", "reference"};
  return static_cast<Engine>(parse_choice("engine", text, kEngines));
}

void convert_by(Engine engine, const Conversion& cell, const void* input,
                const std::uint32_t* random, void* output, Flags* flags, std::size_t count) {
  if (engine == Engine::impl) {
    return random != nullptr ? convert_stochastic(cell, input, random, output, flags, count)
                             : convert_with_flags(cell, input, output, flags, count);
  }
  for (std::size_t i = 0; i < count; ++i) {
    const std::uint64_t code = load_element(input, element_size(cell.from), i);
    const reference::Result result = random != nullptr
                                         ? reference::convert_stochastic(cell, code, random[i])
                                         : reference::convert(cell, code);
    store_element(output, element_size(cell.to), i, result.bits);
    if (flags != nullptr) flags[i] = result.flags;
  }
}

BlockFormat quantize_by(Engine engine, Format from, const BlockFormat& format, TensorShape shape,
                        const void* input, void* scales, void* elements, Packing packing) {
  return engine == Engine::impl
             ? quantize(from, format, shape, input, scales, elements, packing)
             : reference::quantize(from, format, shape, input, scales, elements, packing);
}

void dequantize_by(Engine engine, Format to, const BlockFormat& format, TensorShape shape,
                   const void* scales, const void* elements, void* output, Packing packing) {
  if (engine == Engine::impl)
    return dequantize(to, format, shape, scales, elements, output, packing);
  reference::dequantize(to, format, shape, scales, elements, output, packing);
}

std::size_t find_stray_bits(Format format, const void* elements, std::size_t count) {
  if (fills_its_element(format)) return count;
  const std::size_t size = element_size(format);
  const std::uint64_t mask = code_mask(format);
  if (bits_in_use(elements, size, count) <= mask) return count;
  std::size_t i = 0;
  while (i < count && without_sign_extension(format, size, load_element(elements, size, i)) <= mask)
    ++i;
  return i;
}

}  // namespace castcheck
