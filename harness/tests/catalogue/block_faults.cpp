// What each quantizer of the catalogue does differently.
#include <bit>
#include <cmath>
#include <map>

#include "harness/tests/catalogue/block_recipe.h"

namespace castcheck::catalogue {
namespace {

using Adaptations = std::map<std::string_view, void (*)(BlockRecipe&)>;

float through(Format format, float value) {
  return float_of(format, cast_to(format, value, Round::rint, false));
}

// Of a positive magnitude, with no clamp.
int floor_exponent(const BlockRecipe& r, float a) {
  return std::ilogb(a) - std::ilogb(r.top) + 127;
}

// For blocks that are finite and not zero.
template <class Scale>
void set_scale(BlockRecipe& r, Scale scale) {
  r.scale = [=](float a) -> std::uint32_t { return a > 0 && std::isfinite(a) ? scale(a) : 0; };
}

template <class Counts>
void count_only(BlockRecipe& r, Counts counts) {
  r.largest = [=](Floats inputs) {
    float found = 0;
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      if (counts(i, inputs.size())) found = std::max(found, std::abs(inputs[i]));
    }
    return found;
  };
}

void round_scale_up(BlockRecipe& r) { r.cell.format.rule = ScaleRule::rceil; }
void swap_pairs(BlockRecipe& r) { r.swaps_pairs = true; }

void tie_away(BlockRecipe& r) {
  r.element = [&](float x) { return cast_to(r.cell.format.element, x, Round::round); };
}

void set_inner_scales_strictly(BlockRecipe& r) {
  r.inner_scales = [&](std::uint32_t c, Floats x) {
    const auto passes = [&](std::size_t first, std::size_t count, float threshold) {
      const float largest = r.largest(x.subspan(first, std::min(count, x.size() - first)));
      return r.scaled(largest, r.unit(c)) > threshold ? 1U : 0U;
    };
    std::uint32_t scale = c;
    for (std::size_t lane = 0; lane < x.size(); lane += 4) {
      const std::uint32_t u = passes(lane / 8 * 8, 8, 4);
      scale |= u << (8 + lane / 8) | passes(lane, 4, u == 1 ? 4 : 2) << (16 + lane / 4);
    }
    return scale;
  };
}

Adaptations scale_faults() {
  using R = BlockRecipe&;
  return {
      {"scale_rounded_up", round_scale_up},
      {"fake_scale_rounded_up", round_scale_up},
      {"largest_rounded_first",
       [](R r) {
         set_scale(r, [](float a) {
           return std::max<int>((std::bit_cast<std::uint32_t>(a) + (1 << 21)) >> 23, 2) - 2;
         });
       }},
      {"scale_byte_wraps",
       [](R r) { set_scale(r, [&](float a) { return floor_exponent(r, a) & 0xFF; }); }},
      {"scale_clamped_for_f16",
       [](R r) {
         set_scale(r, [&](float a) { return std::clamp(floor_exponent(r, a), 0, 127 + 15); });
       }},
      {"scale_never_subnormal",
       [](R r) { set_scale(r, [&](float a) { return std::max(floor_exponent(r, a), 1); }); }},
      {"least_as_in_torchao", [](R r) { r.cell.format.least = 0x1p-6F; }},
      {"largest_kept_in_bf16",
       [](R r) {
         set_scale(r, [&](float a) {
           return std::clamp(
               floor_exponent(r, std::clamp(through(Format::bf16, a), 0x1p-149F, 0x1p127F)), 0,
               254);
         });
       }},
      {"scale_by_log2f",
       [](R r) {
         set_scale(r, [](float a) { return std::max(std::floor(std::log2(a)) - 2 + 127, 0.0F); });
       }},
      {"emax_one_short",
       [](R r) { set_scale(r, [&](float a) { return floor_exponent(r, a) + 1; }); }},
      {"first_lane_skipped",
       [](R r) { count_only(r, [](std::size_t i, std::size_t) { return i > 0; }); }},
      {"reduction_drops_a_lane",
       [](R r) { count_only(r, [](std::size_t i, std::size_t) { return i % 4 != 3; }); }},
      {"maximum_without_tail",
       [](R r) {
         count_only(r, [](std::size_t i, std::size_t size) { return i < size / 8 * 8; });
       }},
      {"maximum_without_abs",
       [](R r) {
         r.largest = [](Floats x) { return std::max(0.0F, *std::max_element(x.begin(), x.end())); };
       }},
      {"scale_cast_overflows",
       [](R r) {
         set_scale(r, [](float a) { return cast_to(Format::e4m3fn, a / 6, Round::rint, false); });
       }},
      {"scale_chopped",
       [](R r) {
         set_scale(r, [&](float a) { return cast_to(Format::e4m3fn, a / 6 / r.t, Round::trunc); });
       }},
      {"top_scale_binade_clamped",
       [](R r) {
         set_scale(r, [](float a) {
           const std::uint32_t code = cast_to(Format::e4m3fn, a / 6);
           return code >= 0x78 ? 0x7E : code;
         });
       }},
      {"subnormal_scale_cut_off",
       [](R r) {
         set_scale(r, [](float a) {
           const std::uint32_t code = cast_to(Format::e4m3fn, a / 6);
           return a / 6 < 0x1p-6F ? std::min(code, 7U) : code;
         });
       }},
      {"scale_plus_epsilon",
       [](R r) { r.scale = [](float a) { return cast_to(Format::f32, a / 127 + 1e-8F); }; }},
      {"up_by_log2f",
       [](R r) {
         set_scale(r, [](float a) { return std::max(std::ceil(std::log2(a / 6)) + 127, 0.0F); });
       }},
      {"range_of_fnuz", [](R r) { r.top = 240; }},
      {"inner_scales_above_only", set_inner_scales_strictly},
      {"next_block_shares_scale", [](R r) { r.shares_scales = true; }},
  };
}

Adaptations lane_faults() {
  using R = BlockRecipe&;
  const auto divide_unguarded = [](R r) {
    r.scaled = [](float x, float unit) { return x / unit; };
  };
  return {
      {"all_in_bf16",
       [](R r) {
         constexpr auto narrow = [](float x) { return through(Format::bf16, x); };
         set_scale(r, [&r, narrow](float a) {
           return cast_to(Format::e4m3fn, narrow(narrow(a / 6) / r.t));
         });
         r.scaled = [&r, narrow](float x, float unit) {
           return unit == 0 ? 0 : narrow(x * narrow(1 / narrow(unit * r.t)));
         };
       }},
      {"quotient_in_f16",
       [](R r) {
         r.scaled = [](float x, float unit) {
           return through(Format::f16, x / through(Format::f16, unit));
         };
       }},
      {"zero_over_zero", divide_unguarded},
      {"fake_zero_over_zero",
       [](R r) {
         // The NaN of 0/0 has no code, but it lives on in arithmetic on values.
         r.scaled = [](float x, float unit) { return x / unit; };
         r.element = [](float x) { return std::isnan(x) ? 0xFF : cast_to(Format::e2m1, x); };
         r.decoded = [](std::uint8_t code) {
           return code == 0xFF ? NAN : float_of(Format::e2m1, code);
         };
       }},
      {"divisor_never_subnormal",
       [](R r) { r.scaled = [](float x, float unit) { return x / std::max(unit, 0x1p-126F); }; }},
      {"divisor_unrounded",
       [](R r) {
         r.scaled = [&](float x, float unit) {
           return unit == 0 ? 0 : x / (r.largest_in_hand / 6);
         };
       }},
      {"high_nibble_first", swap_pairs},
      {"high_nibble_read_first", swap_pairs},
      {"elements_tie_away", tie_away},
      {"fake_ties_away", tie_away},
      {"first_nearest_wins",
       [](R r) {
         r.element = [&](float x) {
           std::uint8_t best = 0;
           for (std::uint8_t code = 1; code < 16; ++code) {
             if (std::abs(r.decoded(code) - x) < std::abs(r.decoded(best) - x)) best = code;
           }
           return best;
         };
       }},
      {"elements_through_half",
       [](R r) {
         r.element = [](float x) { return cast_to(Format::e4m3fn, through(Format::f16, x)); };
       }},
      {"elements_unclamped",
       [](R r) {
         r.element = [](float x) { return cast_to(Format::e4m3fn, x, Round::rint, false); };
       }},
      {"tensor_scale_ignored", [](R r) { r.value = [](float x, float unit) { return x * unit; }; }},
      {"clamp_after_int_cast",
       [](R r) {
         // x86 gives the least i32 for what it cannot hold.
         r.element = [](float x) {
           return cast_to(Format::i8, std::abs(x) < 0x1p31F ? x : -0x1p31F);
         };
       }},
      {"negative_elements_jammed",
       [](R r) {
         r.element = [](float x) {
           return cast_to(Format::e3m2, x, x < 0 ? Round::odd : Round::rint);
         };
       }},
      {"zero_point_too_early",
       [](R r) {
         r.element = [](float x) {
           return cast_to(Format::u8, static_cast<float>(std::nearbyint(double{x} + 7)));
         };
       }},
      {"values_clamped",
       [](R r) {
         r.value = [](float x, float unit) { return std::clamp(x * unit, -65504.0F, 65504.0F); };
       }},
      {"scale_00_shifted_in",
       [](R r) {
         r.unit = [](std::uint32_t code) {
           return code == 0xFF ? NAN : std::bit_cast<float>(code << 23);
         };
       }},
      {"scale_ff_shifted_in",
       [](R r) {
         r.unit = [](std::uint32_t code) {
           return std::bit_cast<float>(code == 0 ? 1 << 22 : code << 23);
         };
       }},
      {"elements_read_as_normal",
       [](R r) {
         r.decoded = [](std::uint8_t code) {
           const float magnitude =
               std::ldexp(1 + static_cast<float>(code & 3) / 4, (code >> 2 & 7) - 3);
           return (code & 0x1F) == 0 ? 0 : (code & 0x20) == 0 ? magnitude : -magnitude;
         };
       }},
  };
}

Adaptations other_orders() {
  using R = BlockRecipe&;
  return {
      {"divides", [](R /*r*/) {}},
      {"multiplies_by_reciprocals",
       [](R r) {
         const BlockFormat& format = r.cell.format;
         set_scale(r, [&](float a) {
           const float q = a * (1 / r.top);
           if (format.family == BlockFamily::mx) return cast_to(Format::e8m0, q, Round::ceil);
           return cast_to(scale_format(format), std::max(q * (1 / r.t), format.least));
         });
         r.scaled = [&](float x, float unit) { return unit == 0 ? 0 : x * (1 / r.t / unit); };
       }},
      {"applies_tensor_scale_apart",
       [](R r) {
         set_scale(r, [&](float a) { return cast_to(Format::e4m3fn, a / 6 * (1 / r.t)); });
         r.scaled = [&](float x, float unit) { return unit == 0 ? 0 : x / r.t / unit; };
         r.value = [&](float x, float unit) { return x * unit * r.t; };
       }},
      {"loses_the_sign_of_zero",
       [](R r) {
         r.element = [](float x) {
           const std::uint32_t code = cast_to(Format::e2m1, x);
           return code == 8 ? 0 : code;
         };
         r.decoded = [](std::uint8_t code) { return float_of(Format::e2m1, code) + 0.0F; };
       }},
  };
}

}  // namespace

void adapt_recipe(std::string_view name, BlockRecipe& recipe) {
  Adaptations all = scale_faults();
  all.merge(lane_faults());
  all.merge(other_orders());
  all.at(name)(recipe);
}

}  // namespace castcheck::catalogue
