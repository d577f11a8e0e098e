// Faults in a block's lanes that no plain cast can have.
#include <fmt/format.h>

#include <bit>

#include "harness/judge/causes/blocks/explanations.h"
#include "reference/blocks/rules.h"
#include "reference/decode.h"
#include "reference/encode.h"
#include "reference/placement.h"

namespace castcheck {
namespace {

using reference::Exact;
using reference::Value;
using Scaled = std::optional<Value>;
using LaneAnswer = std::optional<std::uint32_t>;

// What a scale code may be taken for.
struct Misreading {
  std::uint32_t code;
  const char* id;
  const char* text;
  Value value;
  std::optional<Value> with_sign_bit{};  // for nvfp4, unless that is just the negative
};

std::vector<Misreading> misreadings_of(const BlockFormat& format) {
  const Value zero = reference::finite(false, {0});
  const Value infinity{Value::Kind::infinity};
  if (format.family == BlockFamily::nvfp4) {
    return {{0x7F, "scale-nan-as:0", "reads scale 7F, which is NaN, as zero", zero},
            {0x7F, "scale-nan-as:480", "reads scale 7F, which is NaN, as 480",
             reference::finite(false, {480})},
            {0x7F, "scale-unsigned",
             "takes the scale to have no sign, and reads 7F as zero and FF as 480", zero,
             reference::finite(false, {480})}};
  }
  if (format.family != BlockFamily::mx) return {};
  return {
      {0, "scale-00-as:0", "reads scale 00, which is 2^-127, as zero", zero},
      {0, "scale-00-as:2^-126", "reads scale 00, which is 2^-127, as 2^-126",
       reference::finite(false, {1, -126})},
      {0, "scale-00-as:1", "reads scale 00, which is 2^-127, as 1", reference::finite(false, {1})},
      {0xFF, "scale-ff-as:inf", "reads scale FF, which is NaN, as infinity", infinity},
      {0xFF, "scale-ff-as:2^128", "reads scale FF, which is NaN, as 2^128",
       reference::finite(false, {1, 128})},
      {0xFF, "scale-ff-as:0", "reads scale FF, which is NaN, as zero", zero}};
}

// A scale that is 1, or for nvfp4 t.
std::uint32_t unit_scale(const BlockFormat& format) {
  return format.family == BlockFamily::mx ? 0x7F : 0x38;
}

class LaneFaults {
 public:
  LaneFaults(const BlockCell& cell, BlockExplanations& list)
      : cell_(cell), format_(cell.format), list_(list) {}

  void add_all() {
    add_orders();
    add_misread_scales();
    add_zero_points();
    add_tensor_scales();
    if (!cell_.has_inputs()) return add_value_faults();
    add_other_divisors();
    add_zero_over_zero();
    add_late_clamps();
    const std::uint32_t sign = 1U << (info(cell_.from).bits - 1);
    const std::uint32_t least_normal = 1U << info(cell_.from).mantissa_bits;
    add({.id = "inputs-flushed",
         .text = "flushes subnormal inputs to zero",
         .change =
             [=](Block& block) {
               for (std::uint32_t& input : block.inputs)
                 input = (input & ~sign) < least_normal ? input & sign : input;
               if (block.largest < least_normal && block.largest) block.largest = 0;
             }})
        .of_scales = true;
  }

 private:
  BlockExplanation& add(BlockExplanation explanation) {
    explanation.of_lanes = true;
    return list_.emplace_back(std::move(explanation));
  }

  // `source` gives the lane in which a quantizer has put a lane's element, or from which a
  // dequantizer has taken it.
  template <class Source>
  void add_order(const char* id, const char* text, Source source) {
    add({.id = id, .text = text, .change = [source, from_format = cell_.from](Block& block) {
           const std::vector<std::uint8_t> stored = block.elements;
           for (std::size_t lane = 0; lane < stored.size(); ++lane) {
             const std::size_t from = source(lane, stored.size());
             if (from < stored.size()) {
               block.elements[lane] = stored[from];
             } else if (block.inputs.empty()) {
               // The last of an odd number has changed places with a spare zero.
               if (block.values[lane] == 0) block.elements[lane] = 0;
             } else if (stored[lane] == 0) {
               block.elements[lane] =
                   reference::element_for(block.format, block.scale, lane,
                                          reference::decode(from_format, block.inputs[lane]));
             }
           }
         }});
  }

  void add_orders() {
    if (cell_.operation == BlockOperation::fake_quantize) return;
    add_order("nibbles-swapped",
              info(format_.element).bits == 4 ? "has the two nibbles of each byte swapped"
                                              : "has each two elements swapped",
              [](std::size_t lane, std::size_t /*length*/) { return lane ^ 1; });
    if (info(format_.element).bits != 4) return;
    add_order("halves-interleaved",
              "keeps a block's first half in the low nibbles and its second half in the high ones",
              [](std::size_t lane, std::size_t length) {
                return length % 2 == 1 ? lane : lane % (length / 2) * 2 + lane / (length / 2);
              });
  }

  void add_misread_scales() {
    for (const Misreading& taken : misreadings_of(format_)) {
      if (!cell_.has_inputs()) {
        add({.id = taken.id,
             .text = taken.text,
             .answer = [taken, to = cell_.to](const Block& block, std::size_t lane) {
               const std::uint32_t sign = block.format.family == BlockFamily::nvfp4 ? 0x80 : 0;
               if ((block.scale & ~sign) != taken.code) return LaneAnswer{};
               const Value element = reference::dequantized(block.format, unit_scale(block.format),
                                                            lane, block.elements[lane]);
               Value scale = taken.value;
               scale.negative = (block.scale & sign) != 0;
               if (scale.negative) scale = taken.with_sign_bit.value_or(scale);
               return LaneAnswer(
                   reference::round_into(to, product(element, scale), Round::rint, false));
             }});
      } else if (taken.code == 0) {
        add({.id = taken.id,
             .text = taken.text,
             .scaled = [taken, from = cell_.from](const Block& block, std::size_t lane) {
               if (block.scale != 0) return Scaled{};
               const Value x = reference::decode(from, block.inputs[lane]);
               return Scaled(
                   ratio(reference::scaled_input(block.format, unit_scale(block.format), lane, x),
                         taken.value));
             }});
      }
    }
  }

  void add_zero_points() {
    if (format_.zero_point == 0) return;
    add(other_setting("zero-point-ignored", "ignores the zero point",
                      [](BlockFormat& format) { format.zero_point = 0; }));
    add(other_setting("zero-point-negated", "takes the zero point with the wrong sign",
                      [](BlockFormat& format) { format.zero_point = -format.zero_point; }))
        .is_setting = false;
    if (!cell_.has_inputs()) return;
    const bool first = !format_.zero_first;
    add(other_setting(first ? "zero-first:yes" : "zero-first:no",
                      fmt::format("adds the zero point {} rounding", first ? "before" : "after"),
                      [first](BlockFormat& format) { format.zero_first = first; }));
    // The sum has fewer bits left for the fraction.
    add({.id = "zero-added-in-f32",
         .text = "adds the zero point in f32, and so rounds twice",
         .change = [](Block& block) { block.format.zero_first = true; },
         .scaled =
             [from = cell_.from](const Block& block, std::size_t lane) {
               const Value q = reference::scaled_input(block.format, block.scale, lane,
                                                       reference::decode(from, block.inputs[lane]));
               const auto quotient = std::bit_cast<float>(static_cast<std::uint32_t>(
                   reference::round_into(Format::f32, q, Round::rint, false)));
               const auto zero = static_cast<float>(block.format.zero_point);
               const double sum = quotient + zero;
               return Scaled(
                   reference::decode(Format::f64, std::bit_cast<std::uint64_t>(sum - zero)));
             },
         .has_band = !has_given_scale(format_) ||
                     !divides_exactly(format_, std::bit_cast<std::uint32_t>(format_.scale))});
  }

  void add_tensor_scales() {
    if (format_.family != BlockFamily::nvfp4) return;
    add(other_setting("tensor-scale-ignored", "ignores the tensor scale", [](BlockFormat& format) {
      format.scale = 1;
    })).is_setting = false;
    add(other_setting("tensor-scale-inverted", "takes the tensor scale for its reciprocal",
                      [](BlockFormat& format) {
                        format.source = format.source == ScaleSource::inverse
                                            ? ScaleSource::given
                                            : ScaleSource::inverse;
                      }))
        .is_setting = !derives_tensor_scale(format_);
  }

  // Of a dequantizer, on the way from the exact product to the value.
  void add_value_faults() {
    const auto add_value = [&](const std::string& id, const std::string& text, auto value) {
      add({.id = id,
           .text = text,
           .answer =
               [value](const Block& block, std::size_t lane) {
                 return LaneAnswer(value(reference::dequantized(block.format, block.scale, lane,
                                                                block.elements[lane])));
               },
           .cost = 12});
    };
    const Format to = cell_.to;
    add_value("values-truncated", "truncates its values",
              [to](const Value& x) { return reference::round_into(to, x, Round::trunc, false); });
    add_value("values-saturated", "saturates its values",
              [to](const Value& x) { return reference::round_into(to, x, Round::rint, true); });
    add_value("values-flushed", "flushes subnormal values to zero", [to](const Value& x) {
      const std::uint64_t code = reference::round_into(to, x, Round::rint, false);
      return (code & code_mask(to) >> 1) >> info(to).mantissa_bits == 0 ? 0 : code;
    });
    for (const int offset : {-1, 1}) {
      add_value(fmt::format("scale-offset:{}", offset),
                fmt::format("reads a scale as 2^{} times what it is", offset),
                [to, offset](const Value& x) {
                  return reference::round_into(
                      to, product(x, reference::finite(false, {1, offset})), Round::rint, false);
                });
    }
  }

  void add_other_divisors() {
    const Format from = cell_.from;
    if (!cell_.has_values() && !has_given_scale(format_)) {
      add({.id = "stored-scale-differs",
           .text = "divides by the right scale, but stores another",
           .scaled =
               [from](const Block& block, std::size_t lane) {
                 const std::uint32_t right =
                     block.largest ? scale_range(from, block.format, *block.largest).expected
                                   : reference::block_scale(from, block.format, block.inputs);
                 if (right == block.scale) return Scaled{};
                 return Scaled(reference::scaled_input(
                     block.format, right, lane, reference::decode(from, block.inputs[lane])));
               },
           .has_band =
               format_.family == BlockFamily::nvfp4 || format_.family == BlockFamily::scaled});
    }
    if (format_.family == BlockFamily::mx) {
      add({.id = "quotient-underflows",
           .text = "divides by the scale in f32, where a tiny input underflows to zero",
           .scaled = [from](const Block& block, std::size_t lane) {
             const Value q = reference::scaled_input(block.format, block.scale, lane,
                                                     reference::decode(from, block.inputs[lane]));
             const bool vanishes =
                 reference::decode(Format::f32,
                                   reference::round_into(Format::f32, q, Round::rint, false))
                     .is_zero();
             return vanishes ? Scaled(reference::finite(q.negative, {0})) : std::nullopt;
           }});
    }
    if (format_.family == BlockFamily::hif4) {
      add({.id = "reciprocal-unrounded",
           .text = "divides by S, where it should multiply by 1/S rounded to bf16",
           .scaled = [](const Block& block, std::size_t lane) {
             return Scaled(ratio(reference::decode(Format::bf16, block.inputs[lane]),
                                 reference::scale_value(block.format, block.scale, lane)));
           }});
    }
    for (const float epsilon : {1e-5F, 1e-6F, 0x1p-23F, 1e-7F, 1e-8F, 1e-9F, 1e-10F, 1e-12F}) {
      if (format_.family == BlockFamily::hif4) break;
      add({.id = "divisor-epsilon:" + option_text(epsilon),
           .text = fmt::format("divides by the scale plus {}", option_text(epsilon)),
           .scaled =
               [=](const Block& block, std::size_t lane) {
                 const Value per_unit = reference::scaled_input(block.format, block.scale, lane,
                                                                reference::finite(false, {1}));
                 // Lost in the sum, it changes nothing, and the band would take in any tie rule.
                 if (per_unit.magnitude * reference::option_value(epsilon) < Exact{1, -24})
                   return Scaled{};
                 const Value divisor =
                     sum(ratio(reference::finite(false, {1}), per_unit),
                         reference::finite(false, reference::option_value(epsilon)));
                 return Scaled(ratio(reference::decode(from, block.inputs[lane]), divisor));
               },
           .cost = 14,
           .is_fitted = true,
           .has_band = true});
    }
    if (format_.family != BlockFamily::nvfp4) return;
    for (const bool clamps : {false, true}) {
      add({.id = "scale-unrounded",
           .text = "divides by the scale as it was before its rounding to e4m3fn",
           .scaled =
               [from, clamps](const Block& block, std::size_t lane) {
                 const Value a = reference::decode(from, largest_of(from, block));
                 if (!a.is_finite() || a.is_zero()) return Scaled{};
                 Exact q = reference::unrounded_scale(block.format, a.magnitude);
                 if (clamps) q = std::min(q, Exact{448});
                 const Value x = reference::decode(from, block.inputs[lane]);
                 return Scaled(
                     ratio(reference::scaled_input(block.format, unit_scale(block.format), lane, x),
                           reference::finite(false, q)));
               },
           .has_band = true});
    }
  }

  // x86 gives the least i32 for what does not fit, and a negative zero point wraps that around.
  void add_late_clamps() {
    if (format_.family != BlockFamily::scaled || !is_integer(format_.element)) return;
    for (const bool only_last : {false, true}) {
      const auto scaled = [only_last, from = cell_.from](const Block& block, std::size_t lane) {
        if (only_last && (lane + 1 < block.size() || block.size() % 2 == 0)) return Scaled{};
        const Value q = reference::scaled_input(block.format, block.scale, lane,
                                                reference::decode(from, block.inputs[lane]));
        const Value narrowed = reference::decode(
            Format::f32, reference::round_into(Format::f32, q, Round::rint, false));
        const Exact beyond{1, 31};
        if (narrowed.is_finite() && narrowed.magnitude < beyond) return Scaled{};
        return Scaled(reference::finite(block.format.zero_point >= 0, beyond));
      };
      add({.id = only_last ? "clamped-after-i32:odd-tail" : "clamped-after-i32",
           .text = fmt::format("converts {} to i32 before it clamps, so from 2^31 up it may reach "
                               "the other limit",
                               only_last ? "the last of an odd count" : "a scaled input"),
           .scaled = scaled,
           .cost = only_last ? 12 : 10});
    }
  }

  // NaN may become any element, but the same one in every lane.
  void add_zero_over_zero() {
    const auto answer = [cell = cell_](const Block& block, std::size_t /*lane*/) -> LaneAnswer {
      const std::uint32_t largest = largest_of(cell.from, block);
      if (largest != 0) return std::nullopt;
      if (cell.has_values()) return reference::nan_code(cell.to, false);
      const Format element = block.format.element;
      if (has_nan(element) && reference::is_nan_code(element, block.elements[0]))
        return block.elements[0];
      for (const bool negative : {false, true}) {
        if (block.elements[0] == reference::largest_code(element, negative))
          return block.elements[0];
      }
      return has_nan(element) ? reference::nan_code(element, false)
                              : reference::largest_code(element, false);
    };
    add({.id = "zero-block-nan",
         .text = "gives NaN for a block of zeros, as 0/0 or the logarithm of 0 does",
         .answer = answer,
         .cost = 9});
    if (!cell_.has_values() && !has_nan(format_.element))
      list_.back().text =
          "gives a limit of the elements for a block of zeros, as the NaN of 0/0 can";
    if (format_.family == BlockFamily::mx || format_.family == BlockFamily::hif4) return;
    // A scale can be zero for a block that is only tiny.
    add({.id = "zero-block-nan",
         .text = "divides by a scale of zero, which gives NaN for 0/0",
         .answer = [cell = cell_](const Block& block, std::size_t lane) -> LaneAnswer {
           if (block.scale != 0) return std::nullopt;
           const Value q = ratio(reference::decode(cell.from, block.inputs[lane]),
                                 reference::finite(false, {0}));
           const std::uint8_t element = reference::convert_element(block.format, q);
           if (!cell.has_values()) return element;
           return q.is_nan() ? reference::nan_code(cell.to, false) : 0;
         }});
  }

  BlockCell cell_;
  BlockFormat format_;
  BlockExplanations& list_;
};

}  // namespace

void add_lane_faults(const BlockCell& cell, BlockExplanations& list) {
  LaneFaults(cell, list).add_all();
}

}  // namespace castcheck
