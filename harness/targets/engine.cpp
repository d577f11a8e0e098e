#include "harness/targets/engine.h"

#include <array>

#include "castcheck/convert.h"
#include "castcheck/reference.h"
#include "harness/targets/declared.h"
#include "model/elements.h"
#include "model/format.h"
#include "model/text.h"

namespace castcheck {
namespace {

// The union of all elements. It takes a small part of the time that converting them does.
std::uint64_t bits_in_use(const std::uint8_t* bytes, std::size_t size, std::size_t count) {
  using Words = std::uint64_t __attribute__((vector_size(16)));
  Words columns[4] = {};
  std::size_t done = 0;
  for (; done + sizeof columns <= count * size; done += sizeof columns) {
#pragma GCC unroll 4
    for (std::size_t i = 0; i < 4; ++i) {
      Words words;
      std::memcpy(&words, bytes + done + i * sizeof words, sizeof words);
      columns[i] |= words;
    }
  }
  const Words folded = columns[0] | columns[1] | columns[2] | columns[3];
  const std::uint64_t word = folded[0] | folded[1];
  std::uint64_t all = 0;
  for (std::size_t i = 0; i < sizeof word / size; ++i) all |= load_element(&word, size, i);
  for (std::size_t i = done / size; i < count; ++i) all |= load_element(bytes, size, i);
  return all;
}

}  // namespace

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

std::size_t find_stray_bits(Format format, const void* elements, std::size_t count) {
  if (fills_its_element(format)) return count;
  const std::size_t size = element_size(format);
  const std::uint64_t mask = code_mask(format);
  if (bits_in_use(static_cast<const std::uint8_t*>(elements), size, count) <= mask) return count;
  std::size_t i = 0;
  while (i < count && without_sign_extension(format, size, load_element(elements, size, i)) <= mask)
    ++i;
  return i;
}

}  // namespace castcheck
