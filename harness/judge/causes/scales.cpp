// Answers that are off by a constant factor, applied to the input or to the right result.
#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "harness/judge/causes/descriptions.h"
#include "harness/judge/causes/faults.h"
#include "reference/decode.h"
#include "reference/device/signed.h"
#include "reference/encode.h"

namespace castcheck {
namespace {

struct FactorRange {
  double least;
  double most;
};

// The factors that would take `value` to something that `mode` rounds to the answer.
std::optional<FactorRange> factors_giving(Format to, Round mode, double value, std::uint64_t got) {
  const std::uint64_t rank = rank_of(to, got);
  const double answer = approximate_value(to, got);
  if (got > code_mask(to) || !std::isnormal(value) || !std::isnormal(answer) ||
      rank >= reference::largest_rank(to, answer < 0)) {
    return std::nullopt;
  }
  const double at = std::abs(answer);
  const double below = rank == 0 ? 0 : approximate_magnitude(to, rank - 1);
  const double above = approximate_magnitude(to, rank + 1);
  FactorRange range{below + (at - below) / 2, at + (above - at) / 2};
  if (mode == Round::odd) {
    range = {below, above};
  } else if (mode == Round::floor || mode == Round::ceil || mode == Round::trunc) {
    range = reference::is_away_from_zero(mode, answer < 0) ? FactorRange{below, at}
                                                           : FactorRange{at, above};
  }
  // The product may have been rounded to f32 on its way.
  const double slack = info(to).bits == 64 ? 0x1p-51 : 0x1p-23;
  range = {range.least * (1 - slack) / std::abs(value), range.most * (1 + slack) / std::abs(value)};
  return (value < 0) == (answer < 0) ? range : FactorRange{-range.most, -range.least};
}

// The part that the most ranges share, if that is at least a quarter of them.
std::optional<FactorRange> likeliest(const std::vector<FactorRange>& ranges) {
  std::vector<std::pair<double, bool>> ends;  // and whether a range closes there
  for (const FactorRange& range : ranges)
    ends.insert(ends.end(), {{range.least, false}, {range.most, true}});
  std::sort(ends.begin(), ends.end());
  std::optional<FactorRange> best;
  std::size_t most = std::max<std::size_t>(ranges.size() / 4, 1);
  std::size_t open = 0;
  for (std::size_t i = 0; i < ends.size(); ++i) {
    ends[i].second ? --open : ++open;
    if (open <= most) continue;
    most = open;
    best = {ends[i].first, ends[i + 1].first};
  }
  return best;
}

struct Factor {
  double value;
  std::string text;
};

// A power of two, or else whichever has the fewest digits of a decimal and its reciprocal.
// It may have been rounded to `own` before it was used.
std::optional<Factor> plainest(const FactorRange& range, Format own) {
  const auto fits = [&](double value) { return range.least <= value && value <= range.most; };
  const double middle = range.least + (range.most - range.least) / 2;
  if (!std::isnormal(middle) || fits(1)) return std::nullopt;
  const auto exponent = static_cast<int>(std::lround(std::log2(std::abs(middle))));
  const double power = std::copysign(std::ldexp(1.0, exponent), middle);
  if (fits(power)) {
    return Factor{power, std::abs(exponent) < 4
                             ? fmt::format("{:g}", power)
                             : fmt::format("{}2^{}", power < 0 ? "-" : "", exponent)};
  }
  for (int digits = 1; digits <= 17; ++digits) {
    for (const bool inverse : {false, true}) {
      const double number = std::strtod(
          fmt::format("{:.{}g}", inverse ? 1 / middle : middle, digits).c_str(), nullptr);
      const double value = inverse ? 1 / number : number;
      const bool is_half = own == Format::f16 || own == Format::bf16;
      const reference::Result rounded = reference::convert(
          {Format::f64, is_half ? own : Format::f32}, std::bit_cast<std::uint64_t>(value));
      const bool fits_rounded = is_half && value != 1 && fits(approximate_value(own, rounded.bits));
      if ((fits(value) || fits_rounded) &&
          (!inverse || (number > 1 && number == std::floor(number))))
        return Factor{value, fmt::format("{}{:.{}g}", inverse ? "1/" : "", number, 15)};
    }
  }
  return std::nullopt;
}

bool is_power_of_two(double factor) {
  return std::abs(factor) == std::ldexp(1.0, std::ilogb(factor));
}

// Both the factor and the product are rounded to `working`.
reference::Value scaled(const reference::Value& value, double factor, Format working) {
  const auto rounded = [working](const reference::Value& exact) {
    return reference::decode(working, reference::round_to(working, exact).bits);
  };
  const reference::Value by = reference::decode(Format::f64, std::bit_cast<std::uint64_t>(factor));
  if (is_power_of_two(factor)) return reference::product(value, by);
  return rounded(reference::product(value, rounded(by)));
}

void add_scale(const Conversion& cell, bool of_inputs, Round mode, const Factor& factor,
               Explanations& list) {
  std::vector<Format> workings = {Format::f64, Format::f32};
  const Format own = of_inputs ? cell.from : cell.to;
  if (own == Format::f16 || own == Format::bf16) workings.push_back(own);
  for (const Format working : workings) {
    const auto apply = [=, by = factor.value](Trace& trace) {
      const Format format = of_inputs ? trace.cell.from : trace.cell.to;
      const reference::Value value = scaled(
          reference::decode(format, of_inputs ? trace.input : trace.result.bits), by, working);
      if (value.is_nan()) return false;
      if (of_inputs && !rounds_plain_values(trace.cell))
        return trace.read(format, reference::round_to(format, value).bits);
      if (of_inputs) return trace.read(value);
      const Conversion again{Format::f64, format, mode, trace.cell.saturate, trace.cell.profile};
      return trace.give_bits(trace.concluded(again, reference::place(value, format)).bits);
    };
    list.push_back(description(
        "scaled:" + factor.text,
        fmt::format("scales its {} by {}", of_inputs ? "inputs" : "results", factor.text), apply,
        is_power_of_two(factor.value) ? 18 : 26));
    if (of_inputs) list.back().stage = Explanation::Stage::value;
  }
}

}  // namespace

void add_scales(const Conversion& cell, std::span<const Miss> misses, std::span<const Miss> others,
                Explanations& list) {
  const auto try_factor = [&](bool of_inputs, Round mode) {
    const auto range_of = [&](const Miss& miss) {
      const double value = of_inputs ? approximate_value(cell.from, miss.row->answer.input)
                                     : approximate_value(cell.to, miss.predicted.bits);
      return factors_giving(cell.to, mode, value, miss.row->answer.got);
    };
    std::vector<FactorRange> ranges;
    for (const Miss& miss : misses) {
      if (const auto range = range_of(miss)) ranges.push_back(*range);
    }
    const std::optional<FactorRange> wide = likeliest(ranges);
    if (!wide) return;
    // The right answers bound the factor too, unless it holds for a part of the inputs alone.
    FactorRange narrow = *wide;
    for (const Miss& other : others) {
      const auto range = range_of(other);
      if (!range || range->most < narrow.least || narrow.most < range->least) continue;
      narrow = {std::max(narrow.least, range->least), std::min(narrow.most, range->most)};
    }
    const Format own = of_inputs ? cell.from : cell.to;
    const std::optional<Factor> first = plainest(*wide, own);
    const std::optional<Factor> second = plainest(narrow, own);
    if (first) add_scale(cell, of_inputs, mode, *first, list);
    if (second && (!first || first->value != second->value))
      add_scale(cell, of_inputs, mode, *second, list);
  };
  try_factor(false, Round::rint);
  if (is_integer(cell.to)) try_factor(false, Round::trunc);
  if (is_float(cell.from) || rounds_plain_values(cell)) try_factor(true, cell.round);
}

}  // namespace castcheck
