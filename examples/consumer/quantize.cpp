// Converts a buffer with the optimized library, and asks the reference about each element.
#include <castcheck/convert.h>
#include <castcheck/reference.h>

#include <array>
#include <bit>
#include <cstdint>
#include <cstdio>

int main() {
  const castcheck::Conversion cell = {
      .from = castcheck::Format::f32, .to = castcheck::Format::e4m3fn, .saturate = true};
  const std::array<float, 4> weights = {0.3F, -1.0625F, 1e-3F, 1000.0F};
  std::array<std::uint8_t, weights.size()> codes{};
  castcheck::convert(cell, weights.data(), codes.data(), weights.size());

  for (std::size_t i = 0; i < weights.size(); ++i) {
    std::printf("%g -> %02X\n", weights[i], codes[i]);
    const auto bits = std::bit_cast<std::uint32_t>(weights[i]);
    if (codes[i] != castcheck::reference::convert(cell, bits).bits) return 1;
  }
  return 0;
}
