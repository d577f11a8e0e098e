// Quantizers and dequantizers that are wrong on purpose, and some that are right by other orders of
// f32 operations. The plug-in castcheck_catalogue plays these too.
#pragma once

#include <string_view>
#include <vector>

#include "reports/results.h"

namespace castcheck::catalogue {

struct WrongQuantizer {
  std::string_view name;
  std::string_view cell;       // the only one that it offers
  std::string_view cause;      // the id that every finding must name
  std::optional<Fault> fault;  // none if it shows as both a scale and an element
};

inline const std::vector<WrongQuantizer>& wrong_quantizers() {
  constexpr Fault scale = Fault::scale;
  constexpr Fault lane = Fault::value;
  // clang-format off
  static const std::vector<WrongQuantizer> quantizers = {
    {"scale_rounded_up", "quantize f32 -> mx:e4m3fn", "rule:rceil", scale},
    {"largest_rounded_first", "quantize bf16 -> mx:e2m1", "rule:even", scale},
    {"scale_byte_wraps", "quantize f32 -> mx:e2m1", "scale-wraps", scale},
    {"scale_clamped_for_f16", "quantize f32 -> mx:e2m1", "scale-at-most:2^15", scale},
    {"scale_never_subnormal", "quantize f32 -> mx:e5m2", "least-unless-zero:2^-111", scale},
    {"least_as_in_torchao", "quantize f16 -> nvfp4", "least:2^-6", scale},
    {"largest_kept_in_bf16", "quantize f32 -> mx:e4m3fn", "arithmetic-in:bf16", scale},
    {"scale_by_log2f", "quantize f32 -> mx:e2m1", "scale-from-log2", scale},
    {"emax_one_short", "quantize f16 -> mx:e4m3fn", "scale-offset:1", scale},
    {"first_lane_skipped", "quantize f32 -> mx:e2m1", "lane-ignored:0", scale},
    {"reduction_drops_a_lane", "quantize bf16 -> nvfp4", "lane-ignored:3/4", scale},
    {"maximum_without_tail", "quantize f16 -> scaled:e4m3fn:size=row", "tail-ignored:8", scale},
    {"maximum_without_abs", "quantize f32 -> nvfp4", "signed-maximum", scale},
    {"scale_cast_overflows", "quantize f32 -> nvfp4", "scale-overflows", scale},
    {"scale_chopped", "quantize f32 -> nvfp4:t=0.01", "scale-round:trunc", scale},
    {"top_scale_binade_clamped", "quantize f16 -> nvfp4", "scale-top-binade-lost", scale},
    {"subnormal_scale_cut_off", "quantize f16 -> nvfp4", "scale-carry-lost", scale},
    {"tensor_scale_ignored", "dequantize nvfp4:t=0.3 -> f32", "tensor-scale-ignored", lane},
    {"scale_plus_epsilon", "quantize bf16 -> scaled:i8:size=16", "scale-epsilon:1e-08", scale},
    {"up_by_log2f", "quantize f32 -> mx:e2m1", "scale-from-log2+rule:rceil", scale},
    {"range_of_fnuz", "quantize f16 -> scaled:e4m3fn:size=128", "limit:240", scale},
    {"inner_scales_above_only", "quantize bf16 -> hif4", "inner-scales-strict", scale},
    {"all_in_bf16", "quantize bf16 -> nvfp4:t=0.3", "arithmetic-in:bf16", std::nullopt},
    {"quotient_in_f16", "quantize f16 -> scaled:i8:size=row:scale=0.1", "arithmetic-in:f16", lane},
    {"zero_over_zero", "quantize f16 -> scaled:e4m3fn:size=32", "zero-block-nan", lane},
    {"divisor_never_subnormal", "quantize f32 -> mx:e4m3fn", "scale-00-as:2^-126", lane},
    {"divisor_unrounded", "quantize f32 -> nvfp4", "scale-unrounded", lane},
    {"high_nibble_first", "quantize f32 -> mx:e2m1 (packed)", "nibbles-swapped", lane},
    {"elements_tie_away", "quantize f32 -> nvfp4", "round:round", lane},
    {"first_nearest_wins", "quantize f32 -> mx:e2m1", "ties-toward-zero", lane},
    {"elements_through_half", "quantize f32 -> mx:e4m3fn", "through:f16", lane},
    {"elements_unclamped", "quantize bf16 -> mx:e4m3fn", "sat:off", lane},
    {"clamp_after_int_cast", "quantize bf16 -> scaled:i8:size=row:scale=2", "clamped-after-i32", lane},
    {"negative_elements_jammed", "quantize f32 -> mx:e3m2", "round:odd", lane},
    {"zero_point_too_early", "quantize f32 -> scaled:u8:scale=0.5:zero=7", "zero-first:yes", lane},
    {"next_block_shares_scale", "quantize f32 -> mx:e2m1 (whole blocks)", "position", scale},
    {"fake_scale_rounded_up", "fake-quantize bf16 -> mx:e2m1 -> bf16", "rule:rceil", lane},
    {"fake_ties_away", "fake-quantize f32 -> scaled:i8:size=row -> f32", "round:round", lane},
    {"fake_zero_over_zero", "fake-quantize f32 -> nvfp4 -> f32", "zero-block-nan", lane},
    {"values_clamped", "dequantize mx:e2m1 -> f16", "values-saturated", lane},
    {"scale_00_shifted_in", "dequantize mx:e2m1 -> f32", "scale-00-as:0", lane},
    {"scale_ff_shifted_in", "dequantize mx:e4m3fn -> bf16", "scale-ff-as:inf", lane},
    {"high_nibble_read_first", "dequantize nvfp4 -> f32 (packed)", "nibbles-swapped", lane},
    {"elements_read_as_normal", "dequantize mx:e3m2 -> f32", "decoded-as-normal", lane},
  };
  // clang-format on
  return quantizers;
}

struct CorrectQuantizer {
  std::string_view name;
  std::vector<std::string_view> cells;
};

inline const std::vector<CorrectQuantizer>& correct_quantizers() {
  static const std::vector<CorrectQuantizer> quantizers = {
      {"divides",
       {"quantize f32 -> nvfp4:t=0.0123", "quantize f16 -> scaled:e4m3fn:size=row",
        "quantize f32 -> mx:mxint8:rule=rceil", "dequantize nvfp4:t=0.0123 -> f16"}},
      {"multiplies_by_reciprocals",
       {"quantize f32 -> nvfp4:t=amax:least=2^-9 (packed)", "quantize f32 -> scaled:i8:size=64",
        "quantize f32 -> mx:e4m3fn:rule=rceil", "fake-quantize f16 -> scaled:i4:size=32 -> f16"}},
      {"applies_tensor_scale_apart",
       {"quantize bf16 -> nvfp4:g=777", "fake-quantize f32 -> nvfp4:t=3 -> f32",
        "dequantize nvfp4:g=777 -> f32"}},
      {"loses_the_sign_of_zero", {"quantize f32 -> mx:e2m1", "dequantize mx:e2m1 -> f32"}},
  };
  return quantizers;
}

}  // namespace castcheck::catalogue
