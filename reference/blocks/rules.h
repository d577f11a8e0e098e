// The rules of the block formats, a step at a time. A tensor scale must be given by now.
#pragma once

#include <span>

#include "model/blocks.h"
#include "reference/signed.h"

namespace castcheck::reference {

Exact option_value(float option);

// ---- Scales ----

// The code of the largest magnitude. A NaN counts as larger than infinity.
std::uint32_t largest_magnitude(Format from, std::span<const std::uint32_t> inputs);

// L, and floor(log2 L).
Exact largest_element(const BlockFormat& format);
inline int top_binade(const BlockFormat& format) { return binade(largest_element(format)); }

// The e of an mx rule, before it is clamped. The magnitude is not zero.
int mx_exponent(const BlockFormat& format, const Exact& magnitude);

// What a largest magnitude is divided by, or an input too: t, or t·s.
struct Ratio {
  Exact over{1};
  Exact under{1};
};
Ratio tensor_scale(const BlockFormat& format);

// What is rounded to give the scale of nvfp4, or a derived one of `scaled`. Only for those.
Exact unrounded_scale(const BlockFormat& format, const Exact& largest);

// For a finite largest magnitude. Of hif4 it is c alone.
std::uint32_t scale_for(const BlockFormat& format, const Exact& largest);

std::uint32_t nan_scale(const BlockFormat& format);

// The whole scale of a block, whatever it holds.
std::uint32_t block_scale(Format from, const BlockFormat& format,
                          std::span<const std::uint32_t> inputs);

// With the t that `t=amax` has for this largest magnitude of a tensor. Any other format is kept.
BlockFormat with_tensor_scale(const BlockFormat& format, const Exact& largest);

// ---- Elements ----

// The stored scale as a number, with no tensor scale. Of hif4 it is S·2^(u+v) for that lane.
Value scale_value(const BlockFormat& format, std::uint32_t scale, std::size_t lane);

// x/2^e, x/(s·t), x/s or y/2^(u+v), with no rounding yet. Under a zero scale it is a zero.
Value scaled_input(const BlockFormat& format, std::uint32_t scale, std::size_t lane,
                   const Value& input);

// The format, and how it rounds, that a scaled input is converted to.
Round element_round(const BlockFormat& format);
std::uint8_t convert_element(const BlockFormat& format, const Value& scaled);

// With the roundings on the way, and +0 under a NaN scale.
std::uint8_t element_for(const BlockFormat& format, std::uint32_t scale, std::size_t lane,
                         const Value& input);

// What an element stands for. A NaN is the positive one.
Value dequantized(const BlockFormat& format, std::uint32_t scale, std::size_t lane,
                  std::uint8_t element);
Value dequantized(const BlockFormat& format, std::uint32_t scale, std::size_t lane,
                  const Value& element);

// ---- hif4 ----

struct Hif4Step {
  std::uint32_t code = 0;  // c
  bool clamped = false;
};
Hif4Step hif4_first_step(const Exact& largest);

Exact hif4_scale(std::uint32_t scale);  // S

// |x|·r, as the recipe keeps it.
Exact hif4_ratio(const BlockFormat& format, std::uint32_t scale, const Exact& magnitude);

// floor(log2 y), held to 0..2, for a `bf16` magnitude.
int hif4_level(const BlockFormat& format, std::uint32_t c, std::uint32_t magnitude);

// c, with the u and v that these finite inputs have by their levels.
template <class Level>
std::uint32_t with_hif4_bits(std::uint32_t c, std::span<const std::uint32_t> inputs, Level level) {
  const auto level_among = [&](std::size_t first, std::size_t count) {
    return level(largest_magnitude(Format::bf16,
                                   inputs.subspan(first, std::min(count, inputs.size() - first))));
  };
  std::uint32_t scale = c;
  int u = 0;
  for (std::size_t lane = 0; lane < inputs.size(); lane += 4) {
    if (lane % 8 == 0) u = level_among(lane, 8) >= 2 ? 1 : 0;
    const std::uint32_t v = level_among(lane, 4) >= 1 + u ? 1 : 0;
    scale |= u << (8 + lane / 8) | v << (16 + lane / 4);
  }
  return scale;
}

// u + v
constexpr int hif4_shift(std::uint32_t scale, std::size_t lane) {
  return static_cast<int>((scale >> (8 + lane / 8) & 1) + (scale >> (16 + lane / 4) & 1));
}

}  // namespace castcheck::reference
