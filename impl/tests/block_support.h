// Block formats, tensors and calls for the tests of quantizing.
#pragma once

#include <bit>
#include <cmath>
#include <functional>
#include <random>
#include <string>
#include <vector>

#include "castcheck/quantize.h"
#include "model/blocks.h"
#include "model/elements.h"

namespace castcheck::impl_tests {

struct Quantized {
  BlockFormat format;
  Bytes scales;
  Bytes elements;

  friend bool operator==(const Quantized&, const Quantized&) = default;
};

// Exactly sized, and pre-filled.
inline Quantized room_for(const BlockFormat& format, TensorShape shape, Packing packing) {
  return {format, Bytes(scale_shape(format, shape).count() * scale_size(format), 0xA5),
          Bytes(element_bytes(shape.count(), packing), 0xA5)};
}

inline Quantized quantized(Format from, const BlockFormat& format, TensorShape shape,
                           const Bytes& input, Packing packing, InstructionSet set) {
  Quantized result = room_for(format, shape, packing);
  result.format = quantize(from, format, shape, input.data(), result.scales.data(),
                           result.elements.data(), packing, set);
  return result;
}

inline Bytes dequantized(Format to, const Quantized& tensor, TensorShape shape, Packing packing,
                         InstructionSet set) {
  Bytes output(shape.count() * element_size(to), 0xA5);
  dequantize(to, tensor.format, shape, tensor.scales.data(), tensor.elements.data(), output.data(),
             packing, set);
  return output;
}

inline Bytes floats_as(Format format, const std::vector<float>& values) {
  Bytes bytes(values.size() * element_size(format));
  if (format != Format::f32) {
    convert({Format::f32, format, Round::rint, false}, values.data(), bytes.data(), values.size());
  } else if (!values.empty()) {
    std::memcpy(bytes.data(), values.data(), bytes.size());
  }
  return bytes;
}

// Few leading mantissa bits, as thresholds and ties have, in a binade that may be subnormal.
inline float short_float(std::mt19937& random, int exponent) {
  const auto bits = static_cast<std::uint32_t>(random());
  const int kept = bits % 4 == 0 ? 23 : static_cast<int>(bits / 4 % 9);
  const auto significand = static_cast<float>((random() >> 9 | 1U << 23) >> (23 - kept));
  return std::ldexp(significand, std::clamp(exponent, -149, 127) - kept);
}

// Stretches of very different size, zeros among them, and in some tensors NaNs and infinities.
// Under nvfp4 they lie around the thresholds of its scale.
inline std::vector<float> uneven_values(Format from, const BlockFormat& format, std::size_t count,
                                        std::mt19937& random) {
  const auto below = [&](int bound) { return static_cast<int>(random() % bound); };
  const bool nvfp4 = format.family == BlockFamily::nvfp4 && format.scale != 0 && below(4) != 0;
  const double t = format.source == ScaleSource::inverse ? 1.0 / format.scale : format.scale;
  const int range = nvfp4 ? 0 : from == Format::f16 ? 12 : 140;
  const int middle = below(2) == 0 ? 0 : below(2 * range + 1) - range;
  const int spread = below(3) == 0 && !nvfp4 ? range : 12;
  const bool has_specials = below(4) == 0;
  std::vector<float> values(count);
  int top = 0;
  int depth = 0;
  for (std::size_t i = 0; i < count; ++i) {
    if (i % 32 == 0) {
      top = middle + below(2 * spread + 1) - spread;
      depth = below(10) == 0 ? 0 : below(8) == 0 ? 300 : 1 + below(36);
    }
    double value = depth == 0 || below(16) == 0 ? 0 : short_float(random, top - below(depth));
    if (nvfp4) value = std::min(value * 6 * t, 0x1p127);
    if (has_specials && below(200) == 0) value = below(2) == 0 ? INFINITY : NAN;
    values[i] = std::copysign(static_cast<float>(value), below(2) == 0 ? -1.0F : 1.0F);
  }
  return values;
}

// Many of those are then moved to a tie under their block's scale, or one step beside a value.
inline Bytes hard_tensor(Format from, const BlockFormat& format, TensorShape shape,
                         std::uint32_t seed) {
  std::mt19937 random(seed);
  std::vector<float> values = uneven_values(from, format, shape.count(), random);
  constexpr InstructionSet kSet = InstructionSet::portable;
  Quantized tensor = quantized(from, format, shape, floats_as(from, values), Packing::bytes, kSet);
  const Bytes nearest = dequantized(Format::f32, tensor, shape, Packing::bytes, kSet);
  for (std::uint8_t& code : tensor.elements) code += random() % 2 == 0 ? 1 : -1;
  const Bytes neighbours = dequantized(Format::f32, tensor, shape, Packing::bytes, kSet);
  for (std::size_t i = 0; i < values.size(); ++i) {
    const auto half_of = [i](const Bytes& floats) {
      return std::bit_cast<float>(static_cast<std::uint32_t>(load_element(floats.data(), 4, i))) /
             2;
    };
    const float tie = half_of(nearest) + half_of(neighbours);
    if (std::isfinite(tie) && std::isfinite(values[i]) && random() % 2 == 0) values[i] = tie;
  }
  Bytes input = floats_as(from, values);
  const std::size_t size = element_size(from);
  for (std::size_t i = 0; i < values.size(); ++i) {
    const std::uint64_t code = load_element(input.data(), size, i);
    const bool is_zero = (code & code_mask(from) >> 1) == 0;
    if (!is_zero && random() % 2 == 0)
      store_element(input.data(), size, i, random() % 2 == 0 ? code + 1 : code - 1);
  }
  return input;
}

// Uniform below the bound. RapidCheck can supply it, and then shrinks toward the first choices.
using Pick = std::function<std::size_t(std::size_t bound)>;

template <class T>
T pick_of(const Pick& pick, std::initializer_list<T> choices) {
  return choices.begin()[pick(choices.size())];
}

// Positive and finite.
inline float pick_option(const Pick& pick) {
  std::mt19937 random(pick(1 << 30));
  const bool extreme = pick(4) == 3;
  return short_float(random, static_cast<int>(pick(extreme ? 290 : 20)) - (extreme ? 155 : 12));
}

inline BlockFormat pick_mx(const Pick& pick) {
  using enum Format;
  BlockFormat format{.element = pick_of(pick, {e4m3fn, e2m1, e5m2, e3m2, e2m3, e1m2, i8})};
  if (pick(3) == 2) format.columns = pick_of(pick, {1, 2, 7, 16, 48, 64, 128, 1024, 1025, 5000});
  if (pick(2) == 1) format.round = static_cast<Round>(pick(6));
  format.rule = static_cast<ScaleRule>(pick(4));
  if (pick(4) == 3) format.least = pick_option(pick);
  if (format.rule == ScaleRule::rceil && pick(2) == 1) format.limit = pick_option(pick);
  return format;
}

inline BlockFormat pick_nvfp4(const Pick& pick) {
  BlockFormat format = parse_block_format(pick_of(pick, {"nvfp4", "nvfp4:g=1", "nvfp4:t=amax"}));
  if (format.source != ScaleSource::derived && pick(4) != 0) format.scale = pick_option(pick);
  if (pick(4) == 3) format.least = pick_option(pick);
  return format;
}

inline BlockFormat pick_scaled(const Pick& pick, Format element) {
  const char* const size =
      pick_of(pick, {"", ":size=row", ":size=1", ":size=5", ":size=16", ":size=128", ":size=1100",
                     ":size=2x3", ":size=3x1", ":size=2x128"});
  BlockFormat format = parse_block_format(std::string("scaled:e4m3fn") + size);
  format.element = element;
  if (pick(3) == 2) {
    format.source = ScaleSource::given;
    format.scale = pick(16) == 15 ? 0 : pick_option(pick);
  } else if (pick(4) == 3) {
    format.least = pick_option(pick);
  }
  if (is_integer(element) && pick(2) == 1) {
    const int codes = 1 << info(element).bits;
    format.zero_point =
        static_cast<int>(pick(codes)) - (is_signed_integer(element) ? codes / 2 : 0);
    format.zero_first = pick(2) == 1;
  }
  return format;
}

// Of any family. `scaled` takes this element.
inline BlockFormat pick_block_format(const Pick& pick, Format element) {
  const std::size_t family = pick(10);
  if (family < 4) return pick_mx(pick);
  if (family < 6) return pick_nvfp4(pick);
  if (family < 9) return pick_scaled(pick, element);
  return parse_block_format(pick_of(pick, {"hif4", "hif4:recipe=ascend"}));
}

inline Format pick_wide_float(const Pick& pick) {
  return pick_of(pick, {Format::f32, Format::bf16, Format::f16});
}

// Mostly small. One in `rarity` is longer than the implementation's scratch buffers.
inline TensorShape pick_shape(const Pick& pick, std::size_t rarity) {
  if (pick(rarity) == rarity - 1)
    return {pick_of<std::size_t>(pick, {1024, 2049, 4096, 4200}), 1 + pick(3)};
  const std::size_t columns = pick(2) == 0 ? 16 * pick(9) : pick(70);
  return {columns, 1 + pick(4), pick(8) == 7 ? 2U : 1U};
}

}  // namespace castcheck::impl_tests
