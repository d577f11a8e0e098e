#include "harness/tests/catalogue/block_recipe.h"

#include <bit>
#include <cmath>

#include "harness/tests/catalogue/parts.h"

namespace castcheck::catalogue {
namespace {

float largest_finite(Format format) { return float_of(format, cast_to(format, 1e30F)); }

std::uint32_t mx_scale(const BlockRecipe& recipe, float largest) {
  if (largest == 0) return 0;
  const int exponent = std::ilogb(largest) - std::ilogb(recipe.top);
  if (recipe.cell.format.rule == ScaleRule::rceil)
    return cast_to(Format::e8m0, largest / recipe.top, Round::ceil);
  return std::clamp(exponent, -127, 127) + 127;
}

std::uint32_t hif4_first_step(float largest) {
  const float seventh = float_of(Format::bf16, cast_to(Format::bf16, largest * (73.0F / 512)));
  const auto bits = std::bit_cast<std::uint32_t>(std::clamp(seventh, 0x1p-48F, 49152.0F));
  return ((bits + 0xFFFFF + (bits >> 21 & 1)) >> 21) - 4 * (127 - 48);
}

}  // namespace

std::uint32_t cast_to(Format to, float value, Round round, bool saturate) {
  const auto bits = std::bit_cast<std::uint32_t>(value);
  return to == Format::f32 ? bits : right_answer({Format::f32, to, round, saturate}, bits).bits;
}

float float_of(Format from, std::uint32_t code) {
  if (from != Format::f32) code = right_answer({from, Format::f32}, code).bits;
  return std::bit_cast<float>(code);
}

BlockRecipe::BlockRecipe(const BlockCell& of_cell)
    : cell(of_cell), top(largest_finite(cell.format.element) / (is_mxint8(cell.format) ? 64 : 1)) {
  const BlockFormat& format = cell.format;
  const bool is_hif4 = format.family == BlockFamily::hif4;
  largest = [](Floats inputs) {
    float found = 0;
    for (const float input : inputs) found = std::max(found, std::abs(input));
    return found;
  };
  scale = [this, &format](float a) {
    if (has_given_scale(format)) return cast_to(Format::f32, format.scale);
    if (!std::isfinite(a)) return std::uint32_t{0};
    if (format.family == BlockFamily::mx) return mx_scale(*this, a);
    if (format.family == BlockFamily::hif4) return hif4_first_step(a);
    if (format.family == BlockFamily::scaled) return cast_to(Format::f32, a / top);
    return cast_to(Format::e4m3fn, std::max(a / (6 * t), format.least));
  };
  inner_scales = [](std::uint32_t code, Floats /*inputs*/) { return code; };
  unit = [&format, is_hif4](std::uint32_t code) {
    if (is_hif4)
      return std::ldexp(1 + static_cast<float>(code % 4) / 4,
                        static_cast<int>(code % 256 / 4) - 48);
    return float_of(scale_format(format), code);
  };
  scaled = [this, is_hif4](float input, float by) {
    if (is_hif4) return input * float_of(Format::bf16, cast_to(Format::bf16, 1 / by));
    return by == 0 ? 0 : input / (by * t);
  };
  element = [&format, is_hif4](float x) -> std::uint8_t {
    if (format.zero_point != 0) x = std::nearbyint(x) + static_cast<float>(format.zero_point);
    return cast_to(format.element, is_mxint8(format) ? 64 * x : x,
                   is_hif4 ? Round::round : Round::rint);
  };
  decoded = [&format](std::uint8_t code) { return float_of(format.element, code); };
  value = [this](float x, float by) { return x * (by * t); };
}

void BlockRecipe::run(BlockCodes& codes) {
  const BlockFormat& format = cell.format;
  const std::size_t blocks = scale_shape(format, codes.shape).count();
  std::vector<float> inputs;
  for (const std::uint32_t code : codes.inputs) inputs.push_back(float_of(cell.from, code));
  if (format.family == BlockFamily::nvfp4)
    t = format.source == ScaleSource::inverse ? 1 / format.scale : format.scale;
  if (derives_tensor_scale(format)) {
    t = largest(inputs) * (1.0F / 2688);
    if (t == 0) t = 1;
    codes.tensor_scale = cast_to(Format::f32, t);
  }
  codes.scales.resize(blocks);
  codes.elements.resize(codes.shape.count());
  codes.values.resize(codes.shape.count());

  for (std::size_t block = 0; block < blocks && cell.has_inputs(); ++block) {
    const BlockSpan span = block_span(format, codes.shape, block);
    std::vector<float> own;
    for (std::size_t lane = 0; lane < span.count(); ++lane) own.push_back(inputs[span.index(lane)]);
    largest_in_hand = largest(own);
    const std::uint32_t code = codes.scales[block] =
        shares_scales && block % 2 == 1 ? codes.scales[block - 1]
                                        : inner_scales(scale(largest_in_hand), own);
    for (std::size_t lane = 0; lane < own.size(); ++lane) {
      const bool has_inner = format.family == BlockFamily::hif4;
      const int shift =
          has_inner ? static_cast<int>((code >> (8 + lane / 8) & 1) + (code >> (16 + lane / 4) & 1))
                    : 0;
      codes.elements[span.index(lane)] = element(std::ldexp(scaled(own[lane], unit(code)), -shift));
    }
  }
  for (std::size_t i = 1; swaps_pairs && i < codes.elements.size(); i += 2)
    std::swap(codes.elements[i - 1], codes.elements[i]);
  for (std::size_t block = 0; block < blocks && cell.has_values(); ++block) {
    const BlockSpan span = block_span(format, codes.shape, block);
    for (std::size_t lane = 0; lane < span.count(); ++lane) {
      const float x = value(decoded(codes.elements[span.index(lane)]), unit(codes.scales[block]));
      codes.values[span.index(lane)] = cast_to(cell.to, x, Round::rint, false);
    }
  }
}

}  // namespace castcheck::catalogue
