// Arithmetic in f16 or bf16, as a library does it when it keeps to its input's type.
#include <fmt/format.h>

#include "harness/judge/causes/blocks/explanations.h"
#include "reference/blocks/rules.h"
#include "reference/decode.h"
#include "reference/placement.h"

namespace castcheck {
namespace {

using reference::Value;

// Operations that round to one type. All but a first operand are magnitudes.
struct Narrow {
  Format type;

  Value operator()(const Value& x) const {
    return reference::decode(type, reference::round_into(type, x, Round::rint, false));
  }
  Value times(const Value& a, const Value& b) const { return (*this)(reference::product(a, b)); }
  Value over(const Value& a, const Value& b) const { return (*this)(reference::ratio(a, b)); }
  // By a reciprocal, or by division.
  Value divide(const Value& a, const Value& b, bool by_reciprocal) const {
    return by_reciprocal ? times(a, over(reference::finite(false, {1}), b)) : over(a, b);
  }
};

Value tensor_scale_value(const BlockFormat& format) {
  const reference::Ratio t = reference::tensor_scale(format);
  return reference::ratio(reference::finite(false, t.over), reference::finite(false, t.under));
}

// s·t; for mxint8, 2^e/64.
Value divisor_of(const Block& block, std::size_t lane) {
  Value scale = reference::scale_value(block.format, block.scale, lane);
  if (is_mxint8(block.format)) scale.magnitude.exponent -= 6;
  return reference::product(scale, tensor_scale_value(block.format));
}

std::optional<Interval> narrow_scale(Narrow in, bool by_reciprocal, bool goes_on,
                                     const BlockFormat& format, const Value& largest) {
  if (!largest.is_finite() || largest.is_zero()) return std::nullopt;
  const bool is_nvfp4 = format.family == BlockFamily::nvfp4;
  const Value least = reference::finite(false, reference::option_value(format.least));
  const Value a = in(is_nvfp4 || least.magnitude < largest.magnitude ? largest : least);
  // Nobody can say what becomes of a largest magnitude that has overflowed.
  if (!a.is_finite())
    return format.family == BlockFamily::mx ? std::optional(Interval{0, 0xFF}) : std::nullopt;
  const Value top = reference::finite(false, reference::largest_element(format));
  Value q = in.divide(a, top, by_reciprocal);
  std::uint64_t code = 0;
  if (format.family == BlockFamily::mx) {
    const bool divides = format.rule == ScaleRule::rceil && format.limit == 0;
    code = reference::scale_for(format, divides ? q.magnitude * top.magnitude : a.magnitude);
    return Interval{code, code};
  }
  if (!is_nvfp4) {
    code = reference::round_into(Format::f32, q, Round::rint, true);
    return Interval{code, code};
  }
  q = goes_on ? in.over(q, tensor_scale_value(format))
              : reference::ratio(q, tensor_scale_value(format));
  if (q.is_finite() && q.magnitude < least.magnitude) q = least;
  const std::array<Value, 2> band =
      goes_on || format.scale == 1 ? std::array{q, q} : band_around(q);
  return Interval{reference::round_into(Format::e4m3fn, band[0], Round::rint, true),
                  reference::round_into(Format::e4m3fn, band[1], Round::rint, true)};
}

void add_quantizer_in(const BlockCell& cell, Narrow in, const BlockExplanation& named,
                      BlockExplanations& list) {
  const Format from = cell.from;
  for (const bool by_reciprocal : {false, true}) {
    for (const bool throughout : {true, false}) {
      if (!has_given_scale(cell.format) &&
          (throughout || cell.format.family == BlockFamily::nvfp4)) {
        list.push_back(named);
        list.back().of_scales = true;
        list.back().scale = [=](const Block& block, std::uint32_t largest) {
          return narrow_scale(in, by_reciprocal, throughout, block.format,
                              reference::decode(from, largest));
        };
      }
      list.push_back(named);
      list.back().of_lanes = true;
      list.back().scaled = [=](const Block& block, std::size_t lane) {
        const Value divisor = divisor_of(block, lane);
        return std::optional(in.divide(in(reference::decode(from, block.inputs[lane])),
                                       throughout ? in(divisor) : divisor, by_reciprocal));
      };
    }
    if (cell.format.family == BlockFamily::mx) continue;
    // Only the divisor, or its reciprocal, is narrow.
    list.push_back(named);
    list.back().of_lanes = list.back().has_band = true;
    list.back().scaled = [=](const Block& block, std::size_t lane) -> std::optional<Value> {
      const Value divisor = divisor_of(block, lane);
      // Where that changes nothing, the band would take in any tie rule.
      if (divides_exactly(block.format, block.scale) && in(divisor).is_finite() &&
          !in(divisor).is_zero())
        return std::nullopt;
      const Value x = reference::decode(from, block.inputs[lane]);
      return by_reciprocal ? product(x, in.over(reference::finite(false, {1}), divisor))
                           : ratio(x, in(divisor));
    };
  }
}

void add_dequantizer_in(Format to, Narrow in, const BlockExplanation& named,
                        BlockExplanations& list) {
  for (const auto& [rounds_scale, rounds_product] :
       {std::pair(true, true), {false, true}, {true, false}}) {
    list.push_back(named);
    list.back().of_lanes = true;
    list.back().answer = [=, is_scale_narrow = rounds_scale, is_product_narrow = rounds_product](
                             const Block& block, std::size_t lane) {
      const Value element = reference::plus(
          reference::decode(block.format.element, block.elements[lane]), -block.format.zero_point);
      const Value divisor = divisor_of(block, lane);
      const Value value = product(element, is_scale_narrow ? in(divisor) : divisor);
      return std::optional<std::uint32_t>(
          reference::round_into(to, is_product_narrow ? in(value) : value, Round::rint, false));
    };
  }
}

}  // namespace

void add_narrow_arithmetic(const BlockCell& cell, BlockExplanations& list) {
  if (cell.format.family == BlockFamily::hif4) return;
  for (const Format type : {Format::bf16, Format::f16}) {
    const bool is_own = type == (cell.has_inputs() ? cell.from : cell.to);
    const char* const whose =
        cell.has_inputs() ? ", the type of its input" : ", the type of its result";
    const BlockExplanation named{
        .id = fmt::format("arithmetic-in:{}", name(type)),
        .text = fmt::format("does its arithmetic in {}{}", name(type), is_own ? whose : ""),
        .cost = is_own ? 9 : 12,
        .is_loose = true};
    if (cell.has_inputs()) {
      add_quantizer_in(cell, {type}, named, list);
    } else {
      add_dequantizer_in(cell.to, {type}, named, list);
    }
  }
}

}  // namespace castcheck
