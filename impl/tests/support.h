// Inputs and calls that the library's tests have in common.
#pragma once

#include <algorithm>
#include <cstring>
#include <random>
#include <vector>

#include "castcheck/convert.h"
#include "model/cells.h"
#include "model/elements.h"
#include "model/format.h"

namespace castcheck::impl_tests {

// What all three entry points make of one buffer.
struct Outputs {
  Bytes plain;
  Bytes flagged;
  Bytes flags;
  Bytes accumulating;
  Flags accumulated = 0;

  friend bool operator==(const Outputs&, const Outputs&) = default;
};

inline Outputs convert_every_way(const Conversion& cell, const Bytes& input, InstructionSet set) {
  const std::size_t count = input.size() / element_size(cell.from);
  const Bytes unwritten(count * element_size(cell.to), 0xA5);
  Outputs outputs{unwritten, unwritten, Bytes(count, 0xA5), unwritten};
  convert(cell, input.data(), outputs.plain.data(), count, set);
  convert_with_flags(cell, input.data(), outputs.flagged.data(), outputs.flags.data(), count, set);
  outputs.accumulated =
      convert_accumulating_flags(cell, input.data(), outputs.accumulating.data(), count, set);
  return outputs;
}

// Seeded inputs that are often ties, specials, or within the range of the small formats. A source
// of one byte gets every byte in turn, stray upper bits included.
inline Bytes sample_inputs(Format format, std::size_t count) {
  const FormatInfo& source = info(format);
  const int low_bits = is_float(format) ? source.mantissa_bits : source.bits;
  std::mt19937_64 random(static_cast<unsigned>(format));
  std::vector<std::uint64_t> codes(count);
  for (std::size_t i = 0; i < count; ++i) {
    if (source.bits <= 8) {
      codes[i] = i * 37;
      continue;
    }
    std::uint64_t code = random() >> (64 - low_bits);
    code &= ~std::uint64_t{1} << random() % low_bits;
    if (is_float(format)) {
      const std::uint64_t top = (1 << source.exponent_bits) - 1;
      const std::uint64_t exponents[] = {0, top, random(), source.bias + random() % 8,
                                         source.bias + random() % 44 - 26};
      code |= (exponents[random() % 5] & top) << low_bits | random() << (source.bits - 1);
    } else {
      code >>= random() % low_bits;
      if (random() % 2 == 0) code = -code;
    }
    codes[i] = code;
  }
  return to_bytes(format, codes);
}

// Every kernel in both lane widths, every shortcut, and every element size on either side.
inline std::vector<Conversion> cells_on_every_path() {
  using enum Format;
  return {{f32, e4m3fn},
          {f32, f16},
          {f32, bf16},
          {f16, f32},
          {bf16, f32},
          {f64, f32},
          {f64, e5m2},
          {f32, f16, Round::ceil},
          {f32, f64},
          {e2m1, f32},
          {f16, bf16},
          {f16, f16},
          {f64, f64},
          {f32, hif8},
          {f64, hif8},
          {i16, hif8},
          {u64, hif8},
          {f32, e8m0},
          {f64, e8m0},
          {f16, hif8, Round::hybrid, false, Profile::ascend},
          {hif8, f16},
          {e8m0, f64},
          {e4m3fn, i64},
          {f32, i8},
          {f32, u32},
          {f64, i16},
          {i32, f32},
          {i64, f64},
          {i32, e8m0},
          {i8, u16},
          {i64, i4},
          {f16, boolean},
          {u64, boolean},
          // The batch kernels that are not above.
          {f32, hif8, Round::hybrid, false, Profile::ascend},
          {f32, f32, Round::odd},
          {f32, i16, Round::round},
          {f32, i64},
          {f32, boolean},
          {i32, e4m3fn},
          {u32, f64},
          {u32, i8},
          {i32, u64},
          // The general kernels, and the shortcuts to user floats.
          {f32, tf32},
          {f32, dlfloat16},
          {f32, ue5m3, Round::ceil},
          {f32, parse_format("e9m6:nan=ieee")},
          {f32, parse_format("e6m9:nan=ieee")},
          {f64, dlfloat16},
          {e3m4, f64},
          {dlfloat16, i8},
          {tf32, boolean},
          {f64, i32, Round::rint, false, parse_profile("x86+daz")}};
}

}  // namespace castcheck::impl_tests
