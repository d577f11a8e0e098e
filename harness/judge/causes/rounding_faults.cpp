// Faults in the choice between two neighbours, and at the ends of the target's range.
#include <fmt/format.h>

#include <algorithm>

#include "harness/judge/causes/faults.h"
#include "harness/judge/judge.h"
#include "model/names.h"
#include "model/standard.h"
#include "model/stochastic.h"
#include "reference/decode.h"
#include "reference/encode.h"
#include "reference/ranks.h"

namespace castcheck {
namespace {

using reference::Placement;
using reference::Position;

bool round_by(Round mode, Trace& trace) {
  Conversion cell = trace.cell;
  cell.round = mode;
  return trace.give(trace.concluded(cell, trace.x));
}

bool is_tie_in_range(const Trace& trace) {
  return trace.x.position == Position::midpoint && !trace.x.lower.out_of_range;
}

reference::Result with_saturation(bool saturate, const Trace& trace) {
  Conversion cell = trace.cell;
  cell.saturate = saturate;
  return trace.concluded(cell, trace.x);
}

bool overflow(Trace& trace) {
  Placement x = trace.x;
  x.lower.out_of_range = x.upper.out_of_range = true;
  return trace.give(trace.concluded(trace.cell, x));
}

bool early_range_test(Trace& trace) {
  return trace.x.upper.out_of_range && trace.x.position != Position::on_lower && overflow(trace);
}

int differences(const Conversion& a, const Conversion& b) {
  return (a.round != b.round ? 1 : 0) + (a.saturate != b.saturate ? 1 : 0) +
         (a.profile != b.profile ? 1 : 0);
}

Explanation other_cell(const Conversion& cell, const Conversion& other) {
  // Only what differs is set, so that two of these combine.
  const auto apply = [cell, other](Trace& trace) {
    if (other.round != cell.round) trace.cell.round = other.round;
    if (other.saturate != cell.saturate) trace.cell.saturate = other.saturate;
    if (other.profile != cell.profile) trace.cell.profile = other.profile;
    return trace.round(trace.x);
  };
  // Where `trunc` would do as well, it is saturation that people mean.
  Explanation joined{.apply = apply,
                     .stage = Explanation::Stage::cell,
                     .cost = other.saturate != cell.saturate ? 9 : 10};
  const auto part = [&](const std::string& id, const std::string& text) {
    joined.id += (joined.id.empty() ? "" : "+") + id;
    joined.text += (joined.text.empty() ? "" : ", and ") + text;
  };
  if (other.round != cell.round) {
    part(fmt::format("round:{}", name(other.round)),
         fmt::format("rounds by {}", name(other.round)));
  }
  if (other.saturate != cell.saturate) {
    if (is_integer(cell.to) && cell.saturate) {
      part("wraps", "wraps where it should clamp");
    } else {
      part(fmt::format("sat:{}", on_off(other.saturate)),
           other.saturate ? "saturates" : "does not saturate");
    }
  }
  if (other.profile != cell.profile) {
    part(fmt::format("profile:{}", name(other.profile)),
         fmt::format("follows the {} profile", name(other.profile)));
  }
  return joined;
}

// The input, rounded by the cell's mode as if the target's exponent had no limits.
reference::Value at_normal_precision(const Trace& trace) {
  reference::Value value = reference::decode(trace.cell.from, trace.input);
  if (!value.is_finite() || value.is_zero()) return value;
  const int step = binade(value.magnitude) - info(trace.cell.to).mantissa_bits;
  const reference::Integer lower = reference::whole_steps(value.magnitude, step);
  const bool up =
      reference::takes_upper(trace.cell.round, reference::position_in_step(value.magnitude, step),
                             value.negative, bit_test(lower, 0));
  value.magnitude = {lower + (up ? 1 : 0), step};
  return value;
}

bool round_subnormals_twice(Trace& trace) {
  if (!trace.x.below_least_normal) return false;
  trace.raised |= trace.result.flags & kInexact;
  return trace.read(at_normal_precision(trace));
}

bool wrap_exponent(Trace& trace) {
  if (trace.result.case_class != CaseClass::overflow) return false;
  const FormatInfo& to = info(trace.cell.to);
  const reference::Value value = at_normal_precision(trace);
  if (!value.is_finite()) return false;
  const auto rank = static_cast<std::uint64_t>(
      reference::bracket(to.format, value.magnitude).lower_rank & code_mask(to.format) >> 1);
  return trace.give_bits(rank | (value.negative ? top_bit(to.format) : 0));
}

void add_float_range(const Conversion& cell, Explanations& list) {
  list.push_back(
      {"range-test-before-rounding", "tests for overflow before rounding", early_range_test});
  if (!is_plain_float(cell.to)) return;
  const std::uint64_t mantissa = (std::uint64_t{1} << info(cell.to).mantissa_bits) - 1;
  for (const bool before_rounding : {true, false}) {
    list.push_back({"early-saturation", "treats the whole top binade as overflow", [=](Trace& t) {
                      const std::uint64_t top = reference::largest_code(t.cell.to, t.x.negative);
                      const std::uint64_t code = before_rounding ? t.x.lower.code : t.result.bits;
                      return t.x.kind == Placement::Kind::number &&
                             (code | mantissa) == (top | mantissa) && overflow(t);
                    }});
    list.back().is_steady = true;
  }
  list.push_back(
      {"clamps-below-top-binade",
       "clamps below the top binade, as if that held only NaN and infinity", [mantissa](Trace& t) {
         const std::uint64_t top = reference::largest_code(t.cell.to, t.x.negative) & ~mantissa;
         return t.result.case_class != CaseClass::nan && (t.result.bits & ~mantissa) == top &&
                t.give_bits(top - 1);
       }});
  list.back().is_steady = true;
  list.push_back({.id = "lost-carry",
                  .text = "loses the carry from the mantissa into the exponent",
                  .apply =
                      [mantissa](Trace& t) {
                        const std::uint64_t lower = t.x.lower.code;
                        return (lower & mantissa) == mantissa && t.result.bits != lower &&
                               t.give_bits(lower & ~mantissa);
                      },
                  .claim = Explanation::Claim::sometimes});
  if (!rounds_plain_values(cell)) return;
  list.push_back(
      {"exponent-wraps", "does not test for overflow, so the exponent field wraps", wrap_exponent});
}

void add_integer_range(const Conversion& cell, Explanations& list) {
  if (is_signed_integer(cell.to)) {
    list.push_back({"symmetric-clamp",
                    "clamps to a symmetric range, and so never gives the least integer",
                    [](Trace& t) {
                      const std::uint64_t least = reference::largest_code(t.cell.to, true);
                      t.give(with_saturation(true, t));
                      return t.give_bits(t.result.bits == least ? least + 1 : t.result.bits);
                    }});
    list.back().is_steady = true;
  }
  list.push_back({"wraps-after-rounding",
                  "tests the range before rounding, so a value that rounds out of it wraps",
                  [](Trace& t) {
                    return t.x.kind == Placement::Kind::number && !t.x.lower.out_of_range &&
                           t.give(with_saturation(false, t));
                  }});
  list.push_back({.id = "wraps",
                  .text = "wraps where it should clamp",
                  .apply =
                      [](Trace& t) {
                        return t.result.case_class == CaseClass::overflow &&
                               t.give(with_saturation(false, t));
                      },
                  .claim = Explanation::Claim::sometimes});
  list.push_back(
      {"range-test-before-rounding", "tests the range before rounding", early_range_test});
  // A C cast to a narrow integer compiles to a conversion to a wide one, and keeps the low bits.
  for (const Format via : {Format::i32, Format::i64}) {
    if (!is_float(cell.from) || info(via).bits <= info(cell.to).bits || is_stochastic(cell.round))
      continue;
    const auto apply = [via](Trace& t) {
      t.give(t.concluded({t.cell.from, via, t.cell.round},
                         reference::place(t.cell.from, via, t.input)));
      return t.give_bits((t.result.flags & kInvalid) != 0 ? 0
                                                          : t.result.bits & code_mask(t.cell.to));
    };
    list.push_back(
        {.id = fmt::format("wraps-through:{}", name(via)),
         .text = fmt::format("keeps the low bits of x86's conversion to {}, where it should clamp",
                             name(via)),
         .apply = apply,
         .reach = Explanation::Reach::whole,
         .wraps_through = via});
  }
}

}  // namespace

void add_other_cells(const Conversion& cell, int distance, Explanations& list) {
  // Other profiles are for add_platforms, which asks more of them.
  CellFilter filter{{cell.from}, {cell.to}, modes_like(cell)};
  if (!is_standard(cell.profile)) filter.profile = {cell.profile};
  std::vector<Conversion> others = cells_of(filter);
  // Without negative values `floor` and `trunc` are one, and "truncates" is what people say.
  std::stable_partition(others.begin(), others.end(),
                        [](const Conversion& other) { return other.round != Round::floor; });
  for (const Conversion& other : others) {
    if (differences(cell, other) == distance) list.push_back(other_cell(cell, other));
  }
}

void add_ties(const Conversion& cell, Explanations& list) {
  const auto add = [&](const char* id, const char* text, Round mode) {
    // What is beyond a float's range either way mostly overflows before any tie is looked at.
    if (is_float(cell.to)) {
      list.push_back(
          {id, text, [mode](Trace& t) { return is_tie_in_range(t) && round_by(mode, t); }});
    }
    list.push_back({id, text, [mode](Trace& trace) {
                      return trace.x.position == Position::midpoint && round_by(mode, trace);
                    }});
    list.back().equivalent = {.round = mode, .only = CaseClass::tie};
  };
  add("ties-toward-zero", "sends ties toward zero", Round::trunc);
  add("ties-up", "sends ties toward +infinity", Round::ceil);
  add("ties-down", "sends ties toward -infinity", Round::floor);
  add("ties-to-odd", "sends ties to the odd neighbour", Round::odd);
  if (cell.round != Round::rint || info(cell.to).mantissa_bits < 2 || !rounds_plain_values(cell))
    return;
  list.push_back({.id = "ties-by-wrong-bit",
                  .text = "breaks ties by bit 1 of the result, where bit 0 should decide",
                  .apply =
                      [](Trace& t) {
                        return is_tie_in_range(t) &&
                               round_by((t.x.lower.code >> info(t.cell.to).padding_bits & 2) != 0
                                            ? Round::round
                                            : Round::trunc,
                                        t);
                      },
                  .cost = 12});
}

void add_subnormal_results(const Conversion& cell, Explanations& list) {
  // Without a zero there is nothing to flush to.
  if (!is_float(cell.to) || (!has_zero(cell.to) && cell.to != Format::e8m0)) return;
  // Some flush before rounding, some after.
  for (const bool before : {false, true}) {
    const auto flush = [before](Trace& t) {
      const Format to = t.cell.to;
      if (!(before ? t.x : reference::place(to, to, t.result.bits)).below_least_normal)
        return false;
      t.result.flags |= kUnderflow | kInexact;
      return t.give_bits(reference::encode(to, t.x.negative, 0));
    };
    list.push_back({"results-flushed", "flushes subnormal results to zero", flush,
                    Explanation::Stage::result});
    list.back().is_steady = true;
    if (before && has_zero(cell.to) && rounds_plain_values(cell))
      list.back().equivalent = {
          .flushes_results = true, .tininess = Tininess::before, .only = CaseClass::tiny};
  }
  // And some, like x86, whatever would be tiny with an unbounded exponent.
  list.push_back({"results-flushed", "flushes subnormal results to zero",
                  [](Trace& t) {
                    Expectation flushing = expectation_under(t.policy(), t.cell);
                    flushing.rules.flush_out = FlushOut::underflow_inexact;
                    return t.x.below_least_normal && t.give(flushing.result(t.cell, t.x));
                  },
                  Explanation::Stage::result});
  list.back().is_steady = true;
  list.push_back({"subnormals-truncated", "truncates subnormal results",
                  [](Trace& t) { return t.x.below_least_normal && round_by(Round::trunc, t); }});
  list.back().equivalent = {.round = Round::trunc, .only = CaseClass::tiny};
  if (!is_plain_float(cell.to) || !rounds_plain_values(cell) || is_stochastic(cell.round)) return;
  list.push_back({"subnormals-rounded-twice",
                  "rounds to the normal precision first, and then again to the subnormal grid",
                  round_subnormals_twice});
  list.push_back({"subnormals-rounded-then-cut",
                  "rounds to the normal precision first, and then cuts to the subnormal grid",
                  [](Trace& t) { return round_subnormals_twice(t) && round_by(Round::trunc, t); }});
}

void add_range_faults(const Conversion& cell, Explanations& list) {
  if (is_float(cell.to)) add_float_range(cell, list);
  if (is_integer(cell.to)) add_integer_range(cell, list);
}

}  // namespace castcheck
