// Faults on the way from a block's largest magnitude to its scale.
#include <fmt/format.h>

#include <bit>

#include "harness/cases/approximate.h"
#include "harness/judge/causes/blocks/explanations.h"
#include "model/text.h"
#include "reference/blocks/rules.h"
#include "reference/decode.h"
#include "reference/placement.h"

namespace castcheck {
namespace {

using reference::Exact;
using Scales = std::optional<Interval>;

constexpr int kE8m0Bias = 127;

Scales just(std::uint64_t scale) { return Interval{scale, scale}; }

std::uint64_t clamped_e8m0(int exponent) {
  return std::clamp(exponent, -kE8m0Bias, kE8m0Bias) + kE8m0Bias;
}

float hinted_value(const std::string& text) {
  return parse_block_format("nvfp4:least=" + text).least;
}

class ScaleFaults {
 public:
  ScaleFaults(const BlockCell& cell, const BlockHints& hints, BlockExplanations& list)
      : from_(cell.from), format_(cell.format), hints_(hints), list_(list) {}

  void add_all() {
    add_settings();
    if (has_given_scale(format_)) return;
    add_zero_blocks();
    if (format_.family == BlockFamily::hif4) return add_hif4();
    add_clamps();
    if (format_.family == BlockFamily::mx) {
      add_exponents();
      add_logarithms();
    } else {
      add_limits();
    }
    if (format_.family == BlockFamily::nvfp4) add_roundings();
    if (format_.family != BlockFamily::scaled) return;
    add_narrow_storage();
    add_other_quotients();
  }

 private:
  // `scales` takes the block's format, and a largest magnitude that is finite and not zero.
  template <class Function>
  BlockExplanation& add(const std::string& id, const std::string& text, Function scales,
                        int cost = 10) {
    const auto of_block = [scales, from = from_](const Block& block,
                                                 std::uint32_t largest) -> Scales {
      const reference::Value a = reference::decode(from, largest);
      if (!a.is_finite() || a.is_zero()) return std::nullopt;
      const bool raises = block.format.family == BlockFamily::mx;
      return scales(block.format,
                    raises ? std::max(a.magnitude, reference::option_value(block.format.least))
                           : a.magnitude);
    };
    return list_.emplace_back(BlockExplanation{
        .id = id, .text = text, .scale = of_block, .of_scales = true, .cost = cost});
  }

  void add_settings() {
    constexpr std::array<ScaleRule, 4> kRules = {ScaleRule::floor, ScaleRule::even,
                                                 ScaleRule::rceil, ScaleRule::ceil};
    for (const ScaleRule rule : kRules) {
      if (format_.family != BlockFamily::mx || (rule == format_.rule && format_.limit == 0))
        continue;
      list_.push_back(other_setting(fmt::format("rule:{}", name(rule)),
                                    fmt::format("chooses its scale by the rule {}", name(rule)),
                                    [rule](BlockFormat& format) {
                                      format.rule = rule;
                                      format.limit = 0;
                                    }));
    }
    for (const float limit : hinted(hints_, "limit", hinted_value)) {
      if (format_.family != BlockFamily::mx || limit == 0 || limit == format_.limit) continue;
      list_.push_back(
          other_setting("limit:" + option_text(limit),
                        "chooses its scale by the rule rceil, with the limit " + option_text(limit),
                        [limit](BlockFormat& format) {
                          format.rule = ScaleRule::rceil;
                          format.limit = limit;
                        }));
      list_.back().cost = 14;
      list_.back().is_fitted = true;
    }
    if (format_.family == BlockFamily::hif4) {
      const auto other =
          format_.recipe == Hif4Recipe::ascend ? Hif4Recipe::reference : Hif4Recipe::ascend;
      list_.push_back(other_setting(fmt::format("recipe:{}", name(other)),
                                    fmt::format("follows the recipe {}", name(other)),
                                    [other](BlockFormat& format) { format.recipe = other; }));
      list_.back().of_lanes = true;
      return;
    }
    const char* const what = format_.family == BlockFamily::nvfp4 ? "scale" : "largest magnitude";
    for (const float least : hinted(hints_, "least", hinted_value)) {
      if (least == format_.least || has_given_scale(format_)) continue;
      list_.push_back(other_setting(
          "least:" + option_text(least),
          least == 0 ? fmt::format("has no least {}", what)
                     : fmt::format("raises the {} to at least {}", what, option_text(least)),
          [least](BlockFormat& format) { format.least = least; }));
      list_.back().is_fitted = least != 0;
    }
    for (const char* const kind : {"least", "least-unless-zero"}) {
      for (const float least : hinted(hints_, kind, hinted_value)) {
        if (least <= format_.least || has_given_scale(format_) ||
            format_.family == BlockFamily::nvfp4)
          continue;
        const auto scales = [least](BlockFormat format, const Exact& a) {
          format.least = least;
          return a < reference::option_value(least) ? just(reference::scale_for(format, a))
                                                    : std::nullopt;
        };
        add("least-unless-zero:" + option_text(least),
            fmt::format("raises a largest magnitude that is not zero to at least {}",
                        option_text(least)),
            scales)
            .is_fitted = true;
      }
    }
  }

  // Many checkpoints keep a scale in the type of their other weights.
  void add_narrow_storage() {
    for (const Format type : {Format::bf16, Format::f16}) {
      const auto stored = [type](const BlockFormat& format, const Exact& largest) {
        const auto cast = [](Format from, Format to, std::uint64_t code) {
          return reference::round_into(to, reference::decode(from, code), Round::rint, false);
        };
        return just(cast(type, Format::f32,
                         cast(Format::f32, type, reference::scale_for(format, largest))));
      };
      add(fmt::format("scale-stored-in:{}", name(type)),
          fmt::format("rounds its scale to {}", name(type)), stored, 13);
    }
  }

  void add_zero_blocks() {
    const std::uint32_t nan = reference::nan_scale(format_);
    const Format format = scale_format(format_);
    const auto scales = [=](const Block& block, std::uint32_t largest) -> Scales {
      if (largest != 0) return std::nullopt;
      return just(format != Format::u32 && reference::decode(format, block.scale).is_nan()
                      ? block.scale
                      : nan);
    };
    list_.push_back({.id = "zero-block-nan",
                     .text = "gives NaN for a block of zeros, as 0/0 or the logarithm of 0 does",
                     .scale = scales,
                     .of_scales = true,
                     .cost = 9});
    if (!derives_tensor_scale(format_)) return;
    list_.push_back({.id = "zero-tensor-nan",
                     .text = "gives NaN for a tensor of zeros, as 2688/0 times 0 does",
                     .scale =
                         [scales](const Block& block, std::uint32_t largest) {
                           return block.tensor_largest == 0 ? scales(block, largest) : std::nullopt;
                         },
                     .of_scales = true});
  }

  void add_clamps() {
    const Format stored = scale_format(format_);
    for (const float most : hinted(hints_, "scale-at-most", hinted_value)) {
      const std::uint64_t code = reference::round_into(
          stored, reference::finite(false, reference::option_value(most)), Round::rint, true);
      add("scale-at-most:" + option_text(most),
          "saturates the scale early, at " + option_text(most),
          [code](const BlockFormat& format, const Exact& a) {
            return reference::scale_for(format, a) > code ? just(code) : std::nullopt;
          })
          .is_fitted = true;
    }
  }

  void add_exponents() {
    const auto wrapped = [](const BlockFormat& format, const Exact& a) {
      return just((reference::mx_exponent(format, a) + kE8m0Bias) & 0xFF);
    };
    add("scale-wraps", "does not clamp the scale's exponent, so it wraps around in its byte",
        wrapped);
    add("scale-wraps",
        "does not clamp the scale's exponent from below, so it wraps around in its byte",
        [wrapped](const BlockFormat& format, const Exact& a) {
          return reference::mx_exponent(format, a) < 0 ? wrapped(format, a) : std::nullopt;
        });
    add("scale-wraps", "does not clamp the scale's exponent from above, so it reaches NaN",
        [wrapped](const BlockFormat& format, const Exact& a) {
          return reference::mx_exponent(format, a) > 0 ? wrapped(format, a) : std::nullopt;
        });
    // Just below a power of two, a floating log2 may have rounded up first.
    BlockExplanation& after_log2 = add(
        "scale-wraps",
        "does not clamp the scale's exponent from below, so it wraps around in its byte",
        [wrapped](const BlockFormat& format, const Exact& a) {
          return reference::mx_exponent(format, a) < -kE8m0Bias ? wrapped(format, a) : std::nullopt;
        },
        11);
    after_log2.scale = [exact = after_log2.scale, from = from_](const Block& block,
                                                                std::uint32_t largest) {
      const Scales scales = exact(block, largest);
      if (!scales || block.scale != ((scales->first + 1) & 0xFF)) return scales;
      const Exact a = reference::decode(from, largest).magnitude;
      return binade(a * Exact{65537, -16}) > binade(a) ? just(block.scale) : scales;
    };
    for (const int offset : {1, -1, 2, -2, 4, 7, 8, 15, -127, 127}) {
      const std::string id = fmt::format("scale-offset:{}", offset);
      const std::string text =
          fmt::format("has a scale that is 2^{} times what it should be", offset);
      add(
          id, text,
          [offset](const BlockFormat& format, const Exact& a) {
            return just(clamped_e8m0(reference::mx_exponent(format, a) + offset));
          },
          12);
      add(
          id, text,
          [offset](const BlockFormat& format, const Exact& a) {
            return just((reference::scale_for(format, a) + offset) & 0xFF);
          },
          12);
    }
    const int least_normal = 1 - info(from_).bias;
    add("exponent-field-only",
        "takes the exponent field of a subnormal largest magnitude as it stands",
        [least_normal](const BlockFormat& format, const Exact& a) {
          if (binade(a) >= least_normal || format.rule != ScaleRule::floor) return Scales{};
          return just(clamped_e8m0(least_normal - 1 - reference::top_binade(format)));
        });
  }

  // Near a power of two, the logarithm rounds to a whole number. Libraries differ in its last bit.
  void add_logarithms() {
    for (const Format type : {Format::f32, Format::f16, Format::bf16}) {
      const auto scales = [type](const BlockFormat& format, const Exact& a) -> Scales {
        if (format.rule == ScaleRule::even) return std::nullopt;
        const double limit =
            format.limit > 0 ? format.limit : approximately(reference::largest_element(format));
        const bool divides = format.rule == ScaleRule::rceil;
        const double logarithm = std::log2(approximately(a) / (divides ? limit : 1));
        const double whole = std::round(logarithm);
        const double step =
            whole == 0 ? 0 : std::ldexp(1, std::ilogb(whole) - info(type).mantissa_bits);
        if (logarithm == whole || std::abs(logarithm - whole) > step) return std::nullopt;
        const std::uint64_t rounded =
            clamped_e8m0(static_cast<int>(whole) - (divides ? 0 : reference::top_binade(format)));
        const bool must_round = std::abs(logarithm - whole) < step / 8;
        const std::uint64_t right = must_round ? rounded : reference::scale_for(format, a);
        return Interval{std::min(rounded, right), std::max(rounded, right)};
      };
      add(type == Format::f32 ? "scale-from-log2" : fmt::format("scale-from-log2:{}", name(type)),
          fmt::format("takes its scale from a log2 in {}, which rounds to a whole number beside a "
                      "power of two",
                      name(type)),
          scales, type == Format::f32 ? 10 : 11)
          .is_loose = type != Format::f32;
    }
    add(
        "scale-to-nearest", "rounds log2 of the largest magnitude to the nearest whole number",
        [](const BlockFormat& format, const Exact& a) {
          const int exponent = binade(a) + (a * a < Exact{1, 2 * binade(a) + 1} ? 0 : 1);
          return just(clamped_e8m0(exponent - reference::top_binade(format)));
        },
        12);
  }

  void add_limits() {
    for (const float limit : hinted(hints_, "limit", hinted_value)) {
      if (limit == 0) continue;
      const auto scales = [limit](const BlockFormat& format, const Exact& a) -> Scales {
        const Exact as_if = reference::quotient(a * reference::largest_element(format),
                                                reference::option_value(limit), 48);
        if (format.family == BlockFamily::scaled && a < reference::option_value(format.least))
          return std::nullopt;
        const std::array<reference::Value, 2> band = band_around(reference::finite(false, as_if));
        return Interval{reference::scale_for(format, band[0].magnitude),
                        reference::scale_for(format, band[1].magnitude)};
      };
      add("limit:" + option_text(limit),
          fmt::format(
              "divides the largest magnitude by {}, not by {}", option_text(limit),
              option_text(static_cast<float>(approximately(reference::largest_element(format_))))),
          scales)
          .is_fitted = true;
    }
  }

  void add_other_quotients() {
    const auto near = [](const Exact& scale) {
      const std::array<reference::Value, 2> band = band_around(reference::finite(false, scale));
      return Interval{reference::round_into(Format::f32, band[0], Round::rint, false),
                      reference::round_into(Format::f32, band[1], Round::rint, false)};
    };
    add("scale-inverted", "gives the reciprocal of the scale",
        [near](const BlockFormat& format, const Exact& a) {
          return near(reference::quotient({1}, reference::unrounded_scale(format, a),
                                          reference::kQuotientBits));
        });
    for (const float epsilon : hinted(hints_, "scale-epsilon", hinted_value)) {
      add("scale-epsilon:" + option_text(epsilon),
          fmt::format("adds {} to the scale", option_text(epsilon)),
          [=](const BlockFormat& format, const Exact& a) {
            return near(reference::unrounded_scale(format, a) + reference::option_value(epsilon));
          })
          .is_fitted = true;
    }
  }

  void add_roundings() {
    const auto rounded = [](Round mode, bool saturate) {
      return [=](const BlockFormat& format, const Exact& a) -> Scales {
        const std::array<reference::Value, 2> band =
            band_around(reference::finite(false, reference::unrounded_scale(format, a)));
        return Interval{reference::round_into(Format::e4m3fn, band[0], mode, saturate),
                        reference::round_into(Format::e4m3fn, band[1], mode, saturate)};
      };
    };
    add("scale-round:trunc", "truncates the scale", rounded(Round::trunc, true));
    add("scale-round:ceil", "rounds the scale up", rounded(Round::ceil, true));
    add("scale-overflows", "does not saturate the scale, so it overflows to NaN",
        rounded(Round::rint, false));
    add("scale-flushed", "flushes a subnormal scale to zero",
        [](const BlockFormat& format, const Exact& a) {
          constexpr std::uint32_t kLeastNormal = 8;
          return reference::scale_for(format, a) < kLeastNormal ? just(0) : std::nullopt;
        });
    const auto replaced = [rounded](std::uint64_t first, std::uint64_t last, std::uint64_t code,
                                    int below_binade) {
      return [=](const BlockFormat& format, const Exact& a) -> Scales {
        const Interval near = *rounded(Round::rint, true)(format, a);
        if (near.last < first || near.first > last ||
            binade(reference::unrounded_scale(format, a)) >= below_binade)
          return std::nullopt;
        return Interval{std::min(code, near.first < first ? near.first : code), code};
      };
    };
    add("scale-top-binade-lost",
        "takes the scale's top exponent for an overflow, so from 256 up it becomes 448",
        replaced(0x78, 0x7E, 0x7E, 9));
    add("scale-carry-lost", "does not let a subnormal scale round up to the least normal one",
        replaced(8, 8, 7, -6));
    add("scale-wraps", "does not test the scale for overflow, so its exponent runs into the sign",
        [](const BlockFormat& format, const Exact& a) -> Scales {
          const reference::Value q =
              reference::finite(false, reference::unrounded_scale(format, a));
          if (binade(q.magnitude) < 8) return std::nullopt;
          const Format wide = parse_format("e11m3:nan=ieee");
          const auto code = [&](const reference::Value& end) {
            return (reference::round_into(wide, end, Round::rint, true) - ((1023 - 7) << 3)) & 0xFF;
          };
          const std::array<reference::Value, 2> band = band_around(q);
          return Interval{code(band[0]), std::max(code(band[0]), code(band[1]))};
        });
  }

  void add_hif4() {
    const auto add_levels = [&](const char* id, const char* text, auto level) {
      const auto scales = [level](const Block& block, std::uint32_t largest) -> Scales {
        const reference::Value a = reference::decode(Format::bf16, largest);
        if (!a.is_finite()) return std::nullopt;
        const std::uint32_t c = reference::scale_for(block.format, a.magnitude);
        return just(reference::with_hif4_bits(c, block.inputs, [&](std::uint32_t magnitude) {
          return level(block.format, c, reference::decode(Format::bf16, magnitude).magnitude);
        }));
      };
      list_.push_back({.id = id, .text = text, .scale = scales, .of_scales = true});
    };
    add_levels("inner-scales-strict", "sets u and v only above their thresholds, and not on them",
               [](const BlockFormat& format, std::uint32_t c, const Exact& x) {
                 const Exact y = reference::hif4_ratio(format, c, x);
                 return Exact{4} < y ? 2 : Exact{2} < y ? 1 : 0;
               });
    add_levels("reciprocal-unrounded",
               "divides by S, where it should multiply by 1/S rounded to bf16",
               [](const BlockFormat& /*format*/, std::uint32_t c, const Exact& x) {
                 const Exact scale = reference::hif4_scale(c);
                 return x < scale * Exact{2} ? 0 : x < scale * Exact{4} ? 1 : 2;
               });
  }

  Format from_;
  BlockFormat format_;
  const BlockHints& hints_;
  BlockExplanations& list_;
};

}  // namespace

void add_scale_faults(const BlockCell& cell, const BlockHints& hints, BlockExplanations& list) {
  ScaleFaults(cell, hints, list).add_all();
}

}  // namespace castcheck
