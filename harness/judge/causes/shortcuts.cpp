// Tricks that stand in for a conversion, and are right for most inputs.
#include <fmt/format.h>

#include "harness/judge/causes/faults.h"
#include "reference/decode.h"
#include "reference/encode.h"
#include "reference/ranks.h"
#include "reference/signed.h"

namespace castcheck {
namespace {

using reference::Value;

Explanation half_added(Format from, const char* id, const char* formula, Round mode,
                       bool copies_sign) {
  const auto apply = [=](Trace& trace) {
    if (trace.cell.from != from) return false;
    const Value x = reference::decode(from, trace.input);
    const auto half = reference::finite(x.negative && copies_sign, {1, -1});
    trace.cell.round = mode;
    return trace.read(from, reference::round_to(from, reference::sum(x, half)).bits);
  };
  return {fmt::format("half-added:{}", id),
          fmt::format("computes {} in {}, where the sum is rounded too", formula, name(from)),
          apply, Explanation::Stage::code};
}

struct MagicNumber {
  enum class Way : std::uint8_t { subtracted, subtracted_keeping_the_sign, read_as_bits };

  int halves;  // of the least power of two at which the source has no fraction
  bool copies_sign;
  Way way;
};

Explanation magic_number_added(Format from, MagicNumber magic) {
  const int exponent = info(from).mantissa_bits;
  const bool reads_bits = magic.way == MagicNumber::Way::read_as_bits;
  const auto apply = [=](Trace& trace) {
    if (trace.cell.from != from || trace.x.kind > reference::Placement::Kind::zero) return false;
    const Value added =
        reference::finite(magic.copies_sign && trace.x.negative, {magic.halves, exponent - 1});
    const std::uint64_t sum =
        reference::round_to(from, reference::sum(reference::decode(from, trace.input), added)).bits;
    if (reads_bits)
      return trace.give_bits((sum - reference::round_to(from, added).bits) &
                             code_mask(trace.cell.to));
    Value rest = reference::sum(reference::decode(from, sum), reference::negated(added));
    if (magic.way == MagicNumber::Way::subtracted_keeping_the_sign)
      rest.negative = trace.x.negative;
    const std::uint64_t outcome = reference::round_to(from, rest).bits;
    return from == trace.cell.to ? trace.give_bits(outcome) : trace.read(from, outcome);
  };
  return {.id = "magic-number",
          .text = fmt::format("rounds by adding {}2^{}{} in {} and {}, which is not right for "
                              "every input",
                              magic.halves == 3 ? "1.5 * " : "", exponent,
                              magic.copies_sign ? " with the input's sign" : "", name(from),
                              reads_bits ? "reading the sum's bits" : "taking it away"),
          .apply = apply,
          .cost = 12};
}

void add_integral_shortcuts(const Conversion& cell, Explanations& list) {
  const Format from = cell.from;
  const bool same_format = rounds_to_integral(from, cell.to);
  if (same_format) {
    list.push_back({"copies", "copies its input, where this cell rounds to an integral value",
                    [](Trace& trace) { return trace.give({.bits = trace.input}); }});
  }
  if (!rounds_to_integral(from, from) || !(same_format || is_integer(cell.to))) return;
  list.push_back(half_added(from, "floor", "floor(x + 0.5)", Round::floor, false));
  list.push_back(half_added(from, "trunc", "trunc(x + copysign(0.5, x))", Round::trunc, true));
  list.push_back(half_added(from, "unsigned", "trunc(x + 0.5)", Round::trunc, false));
  if (cell.round != Round::rint) return;
  using Way = MagicNumber::Way;
  for (const Way way :
       {Way::subtracted, same_format ? Way::subtracted_keeping_the_sign : Way::read_as_bits}) {
    list.push_back(magic_number_added(from, {3, false, way}));
    list.push_back(magic_number_added(from, {2, false, way}));
    if (way != Way::read_as_bits) list.push_back(magic_number_added(from, {2, true, way}));
  }
}

// For processors that convert only signed, or only narrow, integers.
void add_conversions_in_pieces(const Conversion& cell, Explanations& list) {
  const Format from = cell.from;
  const int bits = info(from).bits;
  if (!is_integer(from) || bits < 32 || !is_float(cell.to) || info(cell.to).bits < 32) return;
  // The pieces are the input less `split`, and `split` itself.
  const auto add = [&](const char* id, std::string text, auto split) {
    const auto apply = [=](Trace& trace) {
      if (trace.cell.from != from) return false;
      const auto converted = [&](const Value& piece) {
        const Format to = trace.cell.to;
        return reference::decode(to, trace.concluded(trace.cell, place(piece, to)).bits);
      };
      const Value piece = reference::finite(false, {split(trace.input)});
      if (piece.is_zero()) return false;
      const Value rest =
          reference::sum(reference::decode(from, trace.input), reference::negated(piece));
      trace.raised |= trace.result.flags & kInexact;
      return trace.read(reference::sum(converted(rest), converted(piece)));
    };
    list.push_back({.id = id,
                    .text = std::move(text) + ", so it rounds more than once",
                    .apply = apply,
                    .stage = Explanation::Stage::value,
                    .cost = 12});
  };
  add("in-halves", "converts the two halves of its input one by one and adds them",
      [=](std::uint64_t input) { return input % (std::uint64_t{1} << (bits / 2)); });
  if (is_signed_integer(from)) return;
  add("signed-then-corrected",
      fmt::format("converts its input as signed and adds 2^{} to a negative result", bits),
      [=](std::uint64_t input) { return reference::Integer(input >> (bits - 1)) << bits; });
}

// The magnitude without its low `shift` bits, rounded by the cell's mode.
std::uint64_t shifted_down(const Trace& trace, std::uint64_t magnitude, int shift) {
  const std::uint64_t lower = magnitude >> shift;
  const bool up =
      reference::takes_upper(trace.cell.round, reference::position_in_step({magnitude}, shift),
                             trace.x.negative, lower % 2 == 1);
  return lower + (up ? 1 : 0);
}

std::uint64_t sign_of_result(const Trace& trace) {
  return trace.x.negative ? top_bit(trace.cell.to) : 0;
}

void add_moved_fields(const Conversion& cell, Explanations& list) {
  const FormatInfo& from = info(cell.from);
  const FormatInfo& to = info(cell.to);
  if (!is_plain_float(to.format) || from.exponent_bits <= to.exponent_bits ||
      from.mantissa_bits < to.mantissa_bits) {
    return;
  }
  const auto add = [&](const char* inputs, auto takes_part) {
    const auto apply = [&from, &to, takes_part](Trace& t) {
      if (t.cell.from != from.format || !takes_part(t.x)) return false;
      const std::uint64_t moved = shifted_down(t, t.input & code_mask(from.format) >> 1,
                                               from.mantissa_bits - to.mantissa_bits);
      const auto rebias = static_cast<std::uint64_t>(from.bias - to.bias) << to.mantissa_bits;
      return t.give_bits(sign_of_result(t) | ((moved - rebias) & code_mask(to.format) >> 1));
    };
    list.push_back({.id = "exponent-unchecked",
                    .text = fmt::format("changes the exponent's bias for {} with no test of the "
                                        "range, so the field wraps",
                                        inputs),
                    .apply = apply,
                    .reach = Explanation::Reach::whole,
                    .cost = 12});
  };
  using reference::Placement;
  using Kind = Placement::Kind;
  add("inputs below the normal range",
      [](const Placement& x) { return x.kind == Kind::number && x.below_least_normal; });
  add("finite inputs other than zero", [](const Placement& x) { return x.kind == Kind::number; });
  add("finite inputs", [](const Placement& x) { return x.kind <= Kind::zero; });
  add("all inputs but zero", [](const Placement& x) { return x.kind != Kind::zero; });
  add("all inputs", [](const Placement& /*x*/) { return true; });
}

// C leaves a shift by the width of a word undefined, and x86 takes the count modulo that width.
void add_overlong_shifts(const Conversion& cell, Explanations& list) {
  const Format from = cell.from;
  const Format to = cell.to;
  if (info(from).bits < 16 || !(is_integer(to) || is_plain_float(to))) return;
  for (const int width : {32, 64}) {
    if (width < info(from).bits) continue;
    const auto apply = [=](Trace& t) {
      if (t.cell.from != from || t.x.kind != reference::Placement::Kind::number) return false;
      const reference::Exact x = reference::decode(from, t.input).magnitude;
      const int shift = reference::bracket(to, x).step_exponent - x.exponent;
      // Subnormal inputs are mostly sent to zero before the shift.
      if (shift < width || !bit_test(x.significand, info(from).mantissa_bits)) return false;
      const std::uint64_t rank =
          shifted_down(t, static_cast<std::uint64_t>(x.significand), shift % width);
      return t.give_bits(is_integer(to) ? reference::encode(to, t.x.negative, rank)
                                        : (sign_of_result(t) | rank) & code_mask(to));
    };
    list.push_back(
        {.id = fmt::format("shift-wraps:{}", width),
         .text = fmt::format("shifts tiny inputs down by a count that is taken modulo {}", width),
         .apply = apply,
         .cost = 12});
  }
}

}  // namespace

void add_shortcuts(const Conversion& cell, Explanations& list) {
  add_integral_shortcuts(cell, list);
  if (!rounds_plain_values(cell)) return;
  add_conversions_in_pieces(cell, list);
  if (!is_plain_float(cell.from)) return;
  add_moved_fields(cell, list);
  add_overlong_shifts(cell, list);
}

}  // namespace castcheck
