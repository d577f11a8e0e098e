// Answers that are off by a constant factor, or by a constant that is added to the input.
#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "harness/judge/causes/descriptions.h"
#include "harness/judge/causes/faults.h"
#include "reference/decode.h"
#include "reference/encode.h"
#include "reference/signed.h"

namespace castcheck {
namespace {

// Where the amount comes in.
struct AmountUse {
  bool adds = false;         // or multiplies
  bool of_inputs = true;     // or of right results
  Round mode = Round::rint;  // of what comes out

  Format operand_format(const Conversion& cell) const { return of_inputs ? cell.from : cell.to; }
};

struct AmountRange {
  double least;
  double most;

  bool has(double amount) const { return least <= amount && amount <= most; }
};

// The arithmetic may have been done in f32, with an amount that was rounded too.
double slack_of(Format to) { return info(to).bits == 64 ? 0x1p-51 : 0x1p-22; }

// The amounts that would take `operand` to something that is rounded to the answer.
std::optional<AmountRange> amounts_giving(Format to, const AmountUse& how, double operand,
                                          std::uint64_t got) {
  const std::uint64_t rank = rank_of(to, got);
  const double answer = approximate_value(to, got);
  const bool is_usable = how.adds ? std::isfinite(operand) : std::isnormal(operand);
  if (got > code_mask(to) || !is_usable || !std::isnormal(answer) ||
      rank >= reference::largest_rank(to, answer < 0)) {
    return std::nullopt;
  }
  const double at = std::abs(answer);
  const double below = rank == 0 ? 0 : approximate_magnitude(to, rank - 1);
  const double above = approximate_magnitude(to, rank + 1);
  AmountRange sizes{below + (at - below) / 2, at + (above - at) / 2};
  if (how.mode == Round::odd) {
    sizes = {below, above};
  } else if (how.mode == Round::floor || how.mode == Round::ceil || how.mode == Round::trunc) {
    sizes = reference::is_away_from_zero(how.mode, answer < 0) ? AmountRange{below, at}
                                                               : AmountRange{at, above};
  }
  const auto amount = [&](double size) {
    const double value = std::copysign(size, answer);
    return how.adds ? value - operand : value / operand;
  };
  const auto [least, most] = std::minmax(
      {amount(sizes.least * (1 - slack_of(to) / 2)), amount(sizes.most * (1 + slack_of(to) / 2))});
  return AmountRange{least, most};
}

// The part that the most ranges share, if that is at least a quarter of them.
std::optional<AmountRange> likeliest(const std::vector<AmountRange>& ranges) {
  std::vector<std::pair<double, bool>> ends;  // and whether a range closes there
  for (const AmountRange& range : ranges)
    ends.insert(ends.end(), {{range.least, false}, {range.most, true}});
  std::sort(ends.begin(), ends.end());
  std::optional<AmountRange> best;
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

struct Amount {
  double value;
  std::string text;
  bool is_plain = true;  // and so is likely the very number that was written
};

bool is_half(Format format) { return format == Format::f16 || format == Format::bf16; }

bool is_power_of_two(double amount) {
  return std::abs(amount) == std::ldexp(1.0, std::ilogb(amount));
}

reference::Value exactly(double amount) {
  return reference::decode(Format::f64, std::bit_cast<std::uint64_t>(amount));
}

// A power of two, or else whichever has the fewest digits of a decimal and its reciprocal. It may
// have been rounded to the operand's format before it was used.
std::optional<Amount> plainest(const AmountRange& range, const AmountUse& how, Format own) {
  constexpr int kPlainDigits = 3;
  const double neutral = how.adds ? 0 : 1;
  const double middle = range.least + (range.most - range.least) / 2;
  if (!std::isnormal(middle) || range.has(neutral)) return std::nullopt;
  const auto exponent = static_cast<int>(std::lround(std::log2(std::abs(middle))));
  const double power = std::copysign(std::ldexp(1.0, exponent), middle);
  if (range.has(power)) {
    return Amount{power, std::abs(exponent) < 4
                             ? fmt::format("{:g}", power)
                             : fmt::format("{}2^{}", power < 0 ? "-" : "", exponent)};
  }
  for (int digits = 1; digits <= 17; ++digits) {
    for (const bool inverse : {false, true}) {
      const double number = std::strtod(
          fmt::format("{:.{}g}", inverse ? 1 / middle : middle, digits).c_str(), nullptr);
      const double value = inverse ? 1 / number : number;
      const bool is_whole = number > 1 && number == std::floor(number);
      const bool fits =
          range.has(value) ||
          (is_half(own) && value != neutral &&
           range.has(approximate_value(own, reference::round_to(own, exactly(value)).bits)));
      if (!fits || (inverse && (!is_whole || how.adds || digits > 5))) continue;
      if (digits <= kPlainDigits || is_whole)
        return Amount{value, fmt::format("{}{:.15g}", inverse ? "1/" : "", number)};
      // Only the digits that the answers settle.
      const double settled = -std::log10((range.most - range.least) / std::abs(middle));
      const int shown = static_cast<int>(std::clamp<double>(settled, kPlainDigits, digits));
      return Amount{value, fmt::format("{:.{}g}", value, shown), false};
    }
  }
  return std::nullopt;
}

bool conclude_from(const reference::Value& value, const AmountUse& how, Trace& trace) {
  const Format format = how.operand_format(trace.cell);
  if (how.of_inputs) {
    return rounds_plain_values(trace.cell)
               ? trace.read(value)
               : trace.read(format, reference::round_to(format, value).bits);
  }
  const Conversion again{Format::f64, format, how.mode, trace.cell.saturate, trace.cell.profile};
  return trace.give_bits(trace.concluded(again, reference::place(value, format)).bits);
}

// With `working`, both the amount and the outcome are rounded to that.
bool apply_amount(const AmountUse& how, double amount, std::optional<Format> working,
                  bool has_slack, Trace& trace) {
  const auto rounded = [&](const reference::Value& exact) {
    return working ? reference::decode(*working, reference::round_to(*working, exact).bits) : exact;
  };
  const reference::Value operand = reference::decode(
      how.operand_format(trace.cell), how.of_inputs ? trace.input : trace.result.bits);
  const reference::Value by = rounded(exactly(amount));
  const reference::Value value =
      rounded(how.adds ? reference::sum(operand, by) : reference::product(operand, by));
  if (value.is_nan()) return false;
  const Trace before = trace;
  conclude_from(value, how, trace);
  if (working || !has_slack) return true;
  for (const double off : {1 - slack_of(trace.cell.to), 1 + slack_of(trace.cell.to)}) {
    if (trace.result.bits == trace.observed) break;
    Trace nudged = before;
    conclude_from(reference::product(value, exactly(off)), how, nudged);
    if (nudged.result.bits == trace.observed) trace = nudged;
  }
  return true;
}

void add_amount(const Conversion& cell, const AmountUse& how, const Amount& amount,
                Explanations& list) {
  const bool is_exact = !how.adds && is_power_of_two(amount.value);
  std::vector<std::optional<Format>> workings = {std::nullopt};
  if (!is_exact) workings.insert(workings.end(), {Format::f64, Format::f32});
  if (!is_exact && is_half(how.operand_format(cell)))
    workings.emplace_back(how.operand_format(cell));
  // Slack could bend any tie, of which a plain amount or a scaled result makes many.
  const bool has_slack = how.of_inputs && (!amount.is_plain || amount.text.starts_with("1/"));
  const std::string number = (amount.is_plain ? "" : "about ") + amount.text;
  for (const std::optional<Format> working : workings) {
    list.push_back(description(
        (how.adds ? "biased:" : "scaled:") + amount.text,
        how.adds ? fmt::format("adds {} to its inputs", number)
                 : fmt::format("scales its {} by {}", how.of_inputs ? "inputs" : "results", number),
        [=, by = amount.value](Trace& trace) {
          return apply_amount(how, by, working, has_slack, trace);
        },
        is_exact ? 18 : kFittedCost));
    // A coarse target settles less of the amount.
    list.back().story = how.adds ? fmt::format("biased:2^{:.0f}", std::log2(std::abs(amount.value)))
                                 : fmt::format("scaled:{:.3g}", amount.value);
    if (how.of_inputs) list.back().stage = Explanation::Stage::value;
  }
}

}  // namespace

void add_scales_and_biases(const Conversion& cell, std::span<const Miss> misses,
                           std::span<const Miss> others, Explanations& list) {
  const auto try_to_fit = [&](const AmountUse& how) {
    const Format own = how.operand_format(cell);
    const auto range_of = [&](const Miss& miss) {
      const std::uint64_t code = how.of_inputs ? miss.row->answer.input : miss.predicted.bits;
      return amounts_giving(cell.to, how, approximate_value(own, code), miss.row->answer.got);
    };
    std::vector<AmountRange> ranges;
    for (const Miss& miss : misses) {
      if (const auto range = range_of(miss)) ranges.push_back(*range);
    }
    const std::optional<AmountRange> wide = likeliest(ranges);
    if (!wide) return;
    // The right answers bound the amount too, unless it holds for a part of the inputs alone.
    AmountRange narrow = *wide;
    for (const Miss& other : others) {
      const auto range = range_of(other);
      if (!range || range->most < narrow.least || narrow.most < range->least) continue;
      narrow = {std::max(narrow.least, range->least), std::min(narrow.most, range->most)};
    }
    const std::optional<Amount> first = plainest(*wide, how, own);
    const std::optional<Amount> second = plainest(narrow, how, own);
    if (first) add_amount(cell, how, *first, list);
    if (second && (!first || first->value != second->value)) add_amount(cell, how, *second, list);
  };
  try_to_fit({.of_inputs = false});
  if (is_integer(cell.to)) try_to_fit({.of_inputs = false, .mode = Round::trunc});
  if (!is_float(cell.from) && !rounds_plain_values(cell)) return;
  for (const bool adds : {false, true}) try_to_fit({.adds = adds, .mode = cell.round});
}

}  // namespace castcheck
