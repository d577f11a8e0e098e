// Faults that change a result or its flags once it is rounded.
#include <fmt/format.h>

#include <algorithm>

#include "harness/judge/causes/faults.h"
#include "model/names.h"
#include "reference/decode.h"
#include "reference/encode.h"
#include "reports/report.h"

namespace castcheck {
namespace {

using Claim = Explanation::Claim;
using Reach = Explanation::Reach;

Explanation of_results(std::string id, std::string text, std::function<bool(Trace&)> apply,
                       Claim claim = Claim::sometimes, Reach reach = Reach::any) {
  return {.id = std::move(id),
          .text = std::move(text),
          .apply = std::move(apply),
          .stage = Explanation::Stage::result,
          .claim = claim,
          .reach = reach,
          .is_steady = true};
}

bool has_nan_input(const Trace& trace) { return trace.result.case_class == CaseClass::nan; }

bool keeps_nan(const Trace& trace) {
  return has_nan_input(trace) && reference::is_nan_code(trace.cell.to, trace.result.bits);
}

void add_zeros(Format to, Explanations& list) {
  const std::uint64_t sign = top_bit(to);
  if (has_negative_zero(to)) {
    list.push_back(of_results("zero-sign-lost", "loses the sign of zero",
                              [=](Trace& t) { return t.result.bits == sign && t.give_bits(0); }));
  } else if (has_nan(to) && has_sign(to)) {
    list.push_back(of_results(
        "zero-sign-kept", "keeps the sign of a zero result, which spells NaN in this format",
        [=](Trace& t) { return t.x.negative && t.result.bits == 0 && t.give_bits(sign); }));
  }
  if (!is_float(to) || (!has_zero(to) && to != Format::e8m0)) return;
  list.push_back(
      of_results("underflow-threshold",
                 "gives zero for a value that rounds up to the least subnormal", [=](Trace& t) {
                   const std::uint64_t zero = reference::encode(to, t.x.negative, 0);
                   return t.x.below_least_normal && t.x.lower.code == zero && t.give_bits(zero);
                 }));
}

// Where the target is the source's top bits, people add a bias and shift.
void add_rounded_nans(const Conversion& cell, Explanations& list) {
  const int shift = info(cell.from).bits - info(cell.to).bits;
  if (!has_infinity(cell.from) || !has_infinity(cell.to) || shift <= 0 ||
      shift != info(cell.from).mantissa_bits - info(cell.to).mantissa_bits) {
    return;
  }
  for (const bool to_even : {true, false}) {
    list.push_back(of_results(
        "nan-rounded", "rounds a NaN's bits like a number's, which can give infinity or zero",
        [=](Trace& t) {
          const std::uint64_t half = std::uint64_t{1} << (shift - 1);
          const std::uint64_t bias = to_even ? half - 1 + (t.input >> shift & 1) : half;
          return has_nan_input(t) && t.give_bits((t.input + bias) >> shift & code_mask(cell.to));
        }));
    list.back().is_steady = false;
  }
}

// By themselves these show only under --strict.
void add_nan_codes(const Conversion& cell, Explanations& list) {
  const Format to = cell.to;
  if (!has_negative_zero(to) || !has_nan(to)) return;
  list.push_back(of_results(
      "nan-sign-lost", "loses the sign of NaN",
      [=](Trace& t) { return keeps_nan(t) && t.give_bits(t.result.bits & ~top_bit(to)); },
      Claim::always));
  if (const NanRule rule = rules_of(cell).nan; rule == NanRule::positive || rule == NanRule::ones) {
    list.push_back(of_results(
        "nan-sign-kept", "keeps the sign of NaN, where the profile gives a positive one",
        [=](Trace& t) {
          return keeps_nan(t) && t.x.negative && t.give_bits(t.result.bits | top_bit(to));
        },
        Claim::always));
  }
  if (!has_ieee_nans(cell.from) || !has_ieee_nans(to)) return;
  if (rules_of(cell).nan == NanRule::payload) {
    list.push_back({"nan-payload-lost", "drops the payload of a NaN", [=](Trace& t) {
                      return keeps_nan(t) && t.give_bits(reference::nan_code(to, t.x.negative));
                    }});
  }
  for (const bool quiets : {true, false}) {
    const auto keep_payload = [=](Trace& t) {
      if (t.cell.from != cell.from || !keeps_nan(t)) return false;
      const int padding = info(to).padding_bits;
      const std::uint64_t payload = t.x.payload >> (64 - info(to).mantissa_bits) << padding;
      return t.give_bits(quiets ? t.result.bits | payload
                                : reference::infinity_code(to, t.x.negative) |
                                      std::max(payload, std::uint64_t{1} << padding));
    };
    // Before the faults of the wiring, which act on these bits too.
    list.push_back({"nan-payload-kept",
                    quiets ? "keeps the payload of a NaN"
                           : "keeps the payload of a NaN, and does not make it quiet",
                    keep_payload});
  }
}

void add_nans(const Conversion& cell, Explanations& list) {
  const Format to = cell.to;
  if (has_infinity(to)) {
    list.push_back(of_results("nan-to-infinity", "turns NaN into infinity", [=](Trace& t) {
      return has_nan_input(t) && t.give_bits(reference::infinity_code(to, t.x.negative));
    }));
  }
  if (has_nan(to)) {
    list.push_back(
        of_results("nan-to-number", "turns NaN into a number", keeps_nan, Claim::some_number));
  }
  add_rounded_nans(cell, list);
  add_nan_codes(cell, list);
  if (to == Format::boolean || !has_nan(cell.from)) return;
  const auto add_limit = [&](const char* which, std::optional<bool> negative) {
    const auto apply = [=](Trace& t) {
      return has_nan_input(t) &&
             t.give_bits(reference::largest_code(to, negative.value_or(t.x.negative)));
    };
    list.push_back(of_results("nan-to-limit", fmt::format("turns NaN into the {}", which), apply,
                              Claim::always, Reach::one_bug));
  };
  add_limit("upper limit, as a clamp by min and max can", false);
  if (is_integer(to) && rules_of(cell).nan_to_int > NanToInt::zero) {
    list.push_back(of_results(
        "nan-to-zero", "turns NaN into 0",
        [](Trace& t) { return has_nan_input(t) && t.give_bits(0); }, Claim::always));
  }
  // An unsigned integer's lower limit is just zero.
  if (reference::largest_rank(to, true) == 0) return;
  add_limit("lower limit, as a clamp by min and max can", true);
  add_limit("limit of its sign, as a clamp of the magnitude can", std::nullopt);
}

}  // namespace

void add_special_values(const Conversion& cell, Explanations& list) {
  add_zeros(cell.to, list);
  add_nans(cell, list);
  if (is_float(cell.from) && is_signed_integer(cell.to)) {
    list.push_back(of_results(
        "least-when-invalid", "gives the least integer for what is out of range, as x86 does",
        [](Trace& t) {
          return (t.result.flags & kInvalid) != 0 && t.give_bits(top_bit(t.cell.to));
        },
        Claim::sometimes, Reach::whole));
  }
  if (is_signed_integer(cell.from)) {
    list.push_back(of_results(
        "least-integer", "is wrong for the least integer alone, whose negation overflows",
        [from = cell.from](Trace& t) { return t.cell.from == from && t.input == top_bit(from); },
        Claim::something_wrong));
    list.back().is_steady = false;
  }
}

// Faults of the wiring, which leave no trace of the rounding.
void add_wiring(const Conversion& cell, Explanations& list) {
  list.push_back(of_results(
      "all-zero", "gives zero for every input", [](Trace& t) { return t.give_bits(0); },
      Claim::always, Reach::everywhere));
  if (element_size(cell.to) > 1) {
    const auto swap = [](Trace& t) { return t.give_bits(bytes_swapped(t.cell.to, t.result.bits)); };
    list.push_back(of_results("bytes-swapped", "gives its results in the other byte order", swap,
                              Claim::sometimes, Reach::whole));
  }
  for (const bool down : {true, false}) {
    if (!is_plain_float(cell.to)) break;
    const std::uint64_t field = (std::uint64_t{1} << info(cell.to).mantissa_bits) - 1;
    const auto shift = [=](Trace& t) {
      const std::uint64_t mantissa = t.result.bits & field;
      return !has_nan_input(t) && t.give_bits((t.result.bits & ~field) |
                                              ((down ? mantissa >> 1 : mantissa << 1) & field));
    };
    list.push_back(of_results(
        down ? "mantissa-shifted:right" : "mantissa-shifted:left",
        fmt::format("has the result's mantissa one bit too far to the {}", down ? "right" : "left"),
        shift, Claim::always));
    list.back().cost = 24;
  }
  for (const Format other : lookalikes(cell.to)) {
    if (!rounds_plain_values(cell)) break;
    if (!exists({cell.from, other, cell.round})) continue;
    const auto apply = [other](Trace& t) {
      Conversion wrong = t.cell;
      wrong.to = other;
      reference::Placement placed = place(reference::decode(t.cell.from, t.input), other);
      placed.random = t.x.random;
      return t.give(t.concluded(wrong, placed));
    };
    list.push_back({.id = fmt::format("writes-as:{}", name(other)),
                    .text = fmt::format("gives its results as {}", name(other)),
                    .apply = apply,
                    .reach = Reach::whole,
                    .cost = 12});
  }
}

void add_flags(const Conversion& cell, const Policy& policy, Explanations& list) {
  if (flags_withheld(policy, cell) != 0) {
    list.push_back(
        {.id = "exact",
         .text = "raises inexact as --exact expects, which the policy --notexact forbids",
         .apply =
             [](Trace& trace) {
               trace.notexact = false;
               return trace.round(trace.x);
             },
         .stage = Explanation::Stage::cell,
         .reach = Explanation::Reach::everywhere});
  }
  const Tininess tininess = rules_under(policy, cell).tininess;
  const Tininess other = tininess == Tininess::after ? Tininess::before : Tininess::after;
  list.push_back({fmt::format("tininess:{}", name(other)),
                  fmt::format("judges tininess {} rounding", name(other)),
                  [other](Trace& trace) {
                    trace.tininess = other;
                    return trace.round(trace.x);
                  },
                  Explanation::Stage::cell});
  for (const bool missing : {true, false}) {
    for (const Flags flag : {kInexact, kUnderflow, kOverflow, kInvalid}) {
      list.push_back(
          of_results(fmt::format("flag-{}:{}", missing ? "missing" : "spurious", flag_names(flag)),
                     missing ? fmt::format("fails to raise {}", flag_names(flag))
                             : fmt::format("raises {} where it should not", flag_names(flag)),
                     [=](Trace& trace) {
                       Flags& flags = trace.result.flags;
                       flags = missing ? flags & ~flag : flags | flag;
                       return true;
                     }));
      list.back().equivalent = missing ? Equivalent{.missing = flag} : Equivalent{.spurious = flag};
      if (missing && flag == kInexact && rounds_to_an_integer(cell))
        list.back().remark = ", which in rounding to an integer is the policy --notexact";
    }
  }
}

}  // namespace castcheck
