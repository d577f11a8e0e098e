// Where the rules round an exact quotient, an f64 quotient stands in for it. Its operands have at
// most 48 bits, so it is a tie in the later rounding only if the exact one is.
#include "impl/blocks/quantizer.h"

#include <bit>
#include <cstring>
#include <limits>

#include "impl/blocks/hif4.h"
#include "impl/value_tables.h"

namespace castcheck::impl {
namespace {

constexpr float kNoLowest = -std::numeric_limits<float>::infinity();

// An f32 quotient may underflow to zero, which only a directed mode would tell from a tiny one.
bool divides_in_f64(const BlockFormat& format) {
  return format.family == BlockFamily::nvfp4 || format.round > Round::round;
}

Conversion element_cell(const BlockFormat& format) {
  if (format.family != BlockFamily::hif4)
    return {divides_in_f64(format) ? Format::f64 : Format::f32, format.element, format.round, true};
  if (format.recipe == Hif4Recipe::ascend) return {Format::bf16, format.element, Round::rint, true};
  return {Format::f32, format.element, Round::round, true};
}

}  // namespace

Quantizer::Quantizer(const BlockFormat& format, InstructionSet set, std::size_t total_count)
    : format_(format),
      kernels_(find_instruction_set(set)->block_kernels()),
      largest_element_(largest_element(format)),
      tensor_scale_(tensor_scale(format)),
      to_scale_({Format::f64, scale_format(format), Round::rint, true}, set, 0),
      from_scale_({scale_format(format), divides_in_f64(format) ? Format::f64 : Format::f32}, set,
                  0),
      to_bf16_({Format::f32, Format::bf16}, set, total_count),
      to_element_(element_cell(format), set, total_count) {
  if (format.family == BlockFamily::mx) {
    mx_rule_ = describe_mx_rule(format);
    if (kernels_.quantize_mx != nullptr) mx_element_ = describe_mx_element(format);
  } else if (format.family == BlockFamily::nvfp4 && kernels_.quantize_nvfp4 != nullptr) {
    nvfp4_thresholds_ = nvfp4_thresholds(tensor_scale_);
  } else if (has_given_scale(format)) {
    std::fill_n(scales_.at, kMostGroups, std::bit_cast<std::uint32_t>(format.scale));
  }
}

const std::uint8_t* Quantizer::choose_scales(const Groups& groups) {
  if (format_.family == BlockFamily::hif4) {
    choose_hif4_scales(groups);
  } else if (!has_given_scale(format_)) {
    kernels_.find_largest(groups, largest_.at);
    scale_largest(groups.count);
  }
  return scales_.bytes();
}

const std::uint8_t* Quantizer::share_scale(std::uint32_t largest, std::size_t groups) {
  if (!has_given_scale(format_)) {
    std::fill_n(largest_.at, groups, largest);
    scale_largest(groups);
  }
  return scales_.bytes();
}

void Quantizer::scale_largest(std::size_t count) {
  std::fill_n(largest_.at + count, kGroupGranule, 0);
  count = round_up(count, kGroupGranule);
  if (format_.family == BlockFamily::mx) {
    mx_is_plain_ =
        kernels_.choose_mx_scales(mx_rule_, largest_.at, count, scales_.bytes(), mx_origins_.at);
  } else if (format_.family == BlockFamily::nvfp4) {
    round_quotients(count, tensor_scale_.under, largest_element_ * tensor_scale_.over,
                    format_.least);
  } else {
    round_quotients(count, 1, largest_element_, format_.least / largest_element_);
  }
}

void Quantizer::round_quotients(std::size_t count, double factor, double divisor, double least) {
  kernels_.divide_f64({largest_.bytes(), sizeof(float), count, 1}, {factor, &divisor, least},
                      f64_factors_.bytes());
  to_scale_(f64_factors_.at, scales_.at, count);
}

void Quantizer::choose_hif4_scales(const Groups& groups) {
  kernels_.find_largest({groups.values, groups.size, 4, groups.count * kHif4Fours}, largest_.at);
  for (std::size_t block = 0; block < groups.count; ++block) {
    scales_.at[block] = choose_hif4_scale(format_.recipe, largest_.at + block * kHif4Fours,
                                          f32_factors_.at + block * kHif4Fours);
  }
}

void Quantizer::write_elements(const Groups& groups, const std::uint8_t* next,
                               std::uint8_t* codes) {
  if (write_fused(groups, next, codes)) return;
  switch (format_.family) {
    case BlockFamily::mx: divide_by_mx_scales(groups); break;
    case BlockFamily::nvfp4: divide_by_nvfp4_scales(groups); break;
    case BlockFamily::scaled: divide_by_f32_scales(groups); break;
    case BlockFamily::hif4: multiply_by_hif4_factors(groups); break;
  }
  to_element_(scaled_.at, codes, groups.count * groups.width);
  for (std::size_t group = 0; group < groups.count; ++group) {
    if (has_no_elements(group)) std::fill_n(codes + group * groups.width, groups.width, 0);
  }
}

bool Quantizer::write_fused(const Groups& groups, const std::uint8_t* next,
                            std::uint8_t* codes) const {
  const auto* const scales = reinterpret_cast<const std::uint8_t*>(scales_.at);
  if (mx_element_ && mx_is_plain_ && groups.width >= 32 && std::has_single_bit(groups.width)) {
    kernels_.quantize_mx(groups, *mx_element_, mx_origins_.at, next, codes);
    return true;
  }
  if (nvfp4_thresholds_ != nullptr && groups.width == format_.columns &&
      std::memchr(scales, kNvfp4Nan, groups.count) == nullptr) {
    kernels_.quantize_nvfp4(groups, nvfp4_thresholds_, scales, next, codes);
    return true;
  }
  return false;
}

void Quantizer::divide_by_mx_scales(const Groups& groups) {
  const float factor = is_mxint8(format_) ? 1 << kMxint8FractionBits : 1;
  const float lowest = is_mxint8(format_) ? -127 : kNoLowest;
  if (divides_in_f64(format_)) {
    from_scale_(scales_.at, f64_factors_.at, groups.count);
    kernels_.divide_f64(groups, {factor, f64_factors_.at, lowest}, scaled_.bytes());
  } else {
    from_scale_(scales_.at, f32_factors_.at, groups.count);
    // The inputs times the factor could overflow.
    for (std::size_t group = 0; group < groups.count; ++group) f32_factors_.at[group] /= factor;
    kernels_.divide_f32(groups, {1, f32_factors_.at, lowest}, scaled_.bytes());
  }
}

void Quantizer::divide_by_nvfp4_scales(const Groups& groups) {
  from_scale_(scales_.at, f64_factors_.at, groups.count);
  for (std::size_t group = 0; group < groups.count; ++group) {
    double& divisor = f64_factors_.at[group];
    // A zero scale gives zeros of the inputs' signs.
    divisor = divisor == 0 ? std::numeric_limits<double>::infinity() : divisor * tensor_scale_.over;
  }
  kernels_.divide_f64(groups, {tensor_scale_.under, f64_factors_.at, kNoLowest}, scaled_.bytes());
}

void Quantizer::divide_by_f32_scales(const Groups& groups) {
  std::memcpy(f32_factors_.at, scales_.at, groups.count * sizeof(float));
  kernels_.divide_f32(groups, {1, f32_factors_.at, kNoLowest}, scaled_.bytes());
  if (format_.zero_point != 0) {
    kernels_.add_zero_point(scaled_.bytes(), groups.count * groups.width,
                            static_cast<float>(format_.zero_point), format_.zero_first);
  }
}

void Quantizer::multiply_by_hif4_factors(const Groups& groups) {
  const Groups fours{groups.values, groups.size, 4, groups.count * kHif4Fours};
  if (format_.recipe == Hif4Recipe::reference)
    return kernels_.multiply_f32(fours, {.factors = f32_factors_.at}, scaled_.bytes());
  std::uint8_t* const products = scaled_.bytes() + kLongestRun * sizeof(float);
  kernels_.multiply_f32(fours, {.factors = f32_factors_.at}, products);
  to_bf16_(products, scaled_.at, groups.count * groups.width);
}

// Then every element is +0.
bool Quantizer::has_no_elements(std::size_t group) const {
  const auto* const bytes = reinterpret_cast<const std::uint8_t*>(scales_.at);
  switch (format_.family) {
    case BlockFamily::mx: return bytes[group] == kMxNan;
    case BlockFamily::nvfp4: return bytes[group] == kNvfp4Nan;
    case BlockFamily::scaled: return scales_.at[group] == 0 || scales_.at[group] == kF32QuietNan;
    default: return scales_.at[group] == kHif4Nan;
  }
}

}  // namespace castcheck::impl
