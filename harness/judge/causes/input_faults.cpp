// Faults that change the input before it is rounded to the target.
#include <fmt/format.h>

#include <utility>

#include "harness/judge/causes/faults.h"
#include "model/standard.h"
#include "model/stochastic.h"
#include "model/text.h"
#include "reference/decode.h"
#include "reference/encode.h"
#include "reference/ranks.h"

namespace castcheck {
namespace {

// Which codes get a hidden one and an ordinary exponent.
struct TakenAsNormal {
  bool zero;
  bool subnormals;
  bool specials;
};

Explanation decoded_as_normal(const char* id, const char* what, TakenAsNormal taken) {
  const auto apply = [taken](Trace& trace) {
    const FormatInfo& source = info(trace.cell.from);
    if (!is_plain_float(source.format)) return false;
    const std::uint64_t hidden_one = std::uint64_t{1} << source.mantissa_bits;
    const std::uint64_t unsigned_code = trace.input & code_mask(source.format) >> 1;
    const bool applies = trace.x.kind > reference::Placement::Kind::zero ? taken.specials
                         : unsigned_code == 0                            ? taken.zero
                                              : taken.subnormals && unsigned_code < hidden_one;
    const int exponent = static_cast<int>(unsigned_code >> source.mantissa_bits) - source.bias;
    return applies && trace.read(reference::finite(unsigned_code != trace.input,
                                                   {hidden_one + unsigned_code % hidden_one,
                                                    exponent - source.mantissa_bits}));
  };
  return {id, what, apply, Explanation::Stage::value};
}

void add_codes_decoded_as_normal(const Conversion& cell, Explanations& list) {
  // Into bool it would be a far-fetched way to say that zero gives true.
  if (!is_plain_float(cell.from) || !rounds_plain_values(cell) || cell.to == Format::boolean)
    return;
  const char* const id = "decoded-as-normal";
  list.push_back(decoded_as_normal(id, "decodes subnormals as normal numbers", {false, true}));
  list.push_back(
      decoded_as_normal(id, "decodes zero and subnormals as normal numbers", {true, true}));
  if (!has_nan(cell.from)) return;
  list.push_back(has_infinity(cell.from)
                     ? decoded_as_normal(id, "decodes NaN and infinity as normal numbers",
                                         {false, false, true})
                     : decoded_as_normal("nan-to-number",
                                         "turns NaN into a number, by decoding it as one",
                                         {false, false, true}));
  list.push_back(
      decoded_as_normal(id, "decodes every code but zero as a normal number", {false, true, true}));
  list.push_back(decoded_as_normal(id, "decodes every code as a normal number, even zero and NaN",
                                   {true, true, true}));
}

void add_mishandled_signs(const Conversion& cell, Explanations& list) {
  using Kind = reference::Placement::Kind;
  if (reference::largest_rank(cell.from, true) == 0 || !has_sign(cell.from)) return;
  const auto add = [&](const char* id, const char* text, std::function<bool(Trace&)> apply) {
    list.push_back({id, text, std::move(apply), Explanation::Stage::code,
                    Explanation::Claim::always, Explanation::Reach::whole, 12});
    list.back().is_steady = true;
  };
  const auto is_negative = [](const Trace& t) {
    return t.x.negative && t.x.kind <= Kind::infinity;
  };
  add("negatives-to-zero", "takes negative inputs as zero, as a ReLU does",
      [=](Trace& t) { return is_negative(t) && t.read(Format::boolean, 0); });
  if (has_negative_zero(cell.from)) {
    add("negatives-to-zero", "takes inputs below zero as zero, as a ReLU does", [=](Trace& t) {
      return is_negative(t) && t.x.kind != Kind::zero && t.read(Format::boolean, 0);
    });
  }
  if (has_nan(cell.from)) {
    add("negatives-to-zero", "takes whatever is not above zero as zero, NaN too", [](Trace& t) {
      return (t.x.negative || t.x.kind > Kind::infinity) && t.read(Format::boolean, 0);
    });
  }
  if (!rounds_plain_values(cell) || is_float(cell.to)) return;
  add("sign-ignored", "ignores the sign of its input", [](Trace& t) {
    reference::Value value = reference::decode(t.cell.from, t.input);
    return std::exchange(value.negative, false) && t.read(value);
  });
  list.back().is_steady = false;
}

// Code passes through a small float only on its way to a still smaller one.
bool is_plausible_stop(const FormatInfo& via, Format to) {
  return via.bits >= 16 || (is_plain_float(via.format) && is_float(to) && via.bits > info(to).bits);
}

void add_detour(const Conversion& cell, std::string id, std::string text, Conversion first,
                Explanations& list) {
  // A platform's first step is its own, and not what `ieee` happens to give where it is open.
  if (!is_standard(cell.profile)) first.profile = cell.profile;
  Conversion second = cell;
  second.from = first.to;
  if (!exists(first) || !exists(second) || is_stochastic(first.round)) return;
  // A trip through another float would leave out the rounding that such a cell is for.
  if (rounds_to_integral(cell.from, cell.to) && is_float(first.to)) return;
  const auto apply = [first](Trace& trace) {
    if (trace.cell.from != first.from) return false;
    const reference::Result between = reference::convert(first, trace.input);
    trace.raised |= between.flags;
    return trace.read(first.to, between.bits);
  };
  list.push_back({std::move(id), std::move(text), apply, Explanation::Stage::code});
  list.back().equivalent = {.first = first};
}

// `step` gives the exponent of the lowest bit of a magnitude that is kept.
template <class Step>
Explanation cut_below(const std::string& id, const std::string& text, std::string_view family,
                      Step step) {
  const auto apply = [step](Trace& trace) {
    if (trace.x.kind != reference::Placement::Kind::number) return false;
    reference::Value value = reference::decode(trace.cell.from, trace.input);
    if (!value.is_finite() || value.is_zero()) return false;
    const int exponent = step(value.magnitude);
    if (exponent <= value.magnitude.exponent) return false;
    value.magnitude = {reference::whole_steps(value.magnitude, exponent), exponent};
    return trace.read(value);
  };
  return {.id = id,
          .text = text + ", so it loses the sticky bit",
          .apply = apply,
          .stage = Explanation::Stage::value,
          .cost = 14,
          .family = family};
}

Explanation one_bit_ignored(Format from, int bit) {
  const auto apply = [=](Trace& trace) {
    if (trace.cell.from != from || trace.x.kind != reference::Placement::Kind::number) return false;
    reference::Value value = reference::decode(from, trace.input);
    if (!bit_test(value.magnitude.significand, bit)) return false;
    bit_unset(value.magnitude.significand, bit);
    return trace.read(value);
  };
  return {.id = fmt::format("bit-ignored:{}", bit),
          .text = fmt::format("ignores bit {} of the input's magnitude", bit),
          .apply = apply,
          .stage = Explanation::Stage::value,
          .cost = 18};
}

}  // namespace

void add_misread_inputs(const Conversion& cell, Explanations& list) {
  using Stage = Explanation::Stage;
  if (cell.from == Format::e8m0) {
    list.push_back({"e8m0-zero", "reads e8m0 code 00, which is 2^-127, as zero",
                    [](Trace& trace) { return trace.input == 0 && trace.read(Format::boolean, 0); },
                    Stage::code});
  } else if (is_float(cell.from) && has_zero(cell.from)) {
    const auto flush = [](Trace& trace) {
      const Format from = trace.cell.from;
      const reference::Placement x = reference::place(from, from, trace.input);
      return x.below_least_normal && trace.read(from, reference::encode(from, x.negative, 0));
    };
    list.push_back({"inputs-flushed", "flushes subnormal inputs to zero", flush, Stage::code});
    list.back().equivalent = {.flushes_inputs = true};
  }
  add_codes_decoded_as_normal(cell, list);
  add_mishandled_signs(cell, list);
  for (const Format other : lookalikes(cell.from)) {
    if (!rounds_plain_values(cell)) break;
    list.push_back(
        {.id = fmt::format("reads-as:{}", name(other)),
         .text = fmt::format("reads its input as {}", name(other)),
         .apply =
             [other](Trace& trace) { return trace.read(reference::decode(other, trace.input)); },
         .stage = Stage::value,
         .reach = Explanation::Reach::whole,
         .cost = 12});
  }
  if (element_size(cell.from) == 1) return;
  const auto swap = [](Trace& trace) {
    const Format from = trace.cell.from;
    return trace.read(from, bytes_swapped(from, trace.input) & code_mask(from));
  };
  list.push_back({"input-bytes-swapped", "reads its input in the other byte order", swap,
                  Stage::code, Explanation::Claim::always, Explanation::Reach::whole});
}

void add_detours(const Conversion& cell, Explanations& list) {
  const Format from = cell.from;
  for (const FormatInfo& via : kStandardFormats) {
    if (via.format == from || via.format == cell.to || via.bits < info(cell.to).bits / 2) continue;
    const std::string id = fmt::format("through:{}", via.name);
    if (is_float(via.format)) {
      if (!is_plausible_stop(via, cell.to)) continue;
      const std::string text = fmt::format("rounds twice, through {}", via.name);
      add_detour(cell, id, text, {from, via.format}, list);
      if (cell.round == Round::round)
        add_detour(cell, id, text, {from, via.format, Round::round}, list);
    } else if (via.bits >= 16 && (!is_float(from) || !is_float(cell.to) || from == cell.to)) {
      add_detour(cell, id, fmt::format("goes through {}", via.name),
                 {from, via.format, cell.round, is_float(from)}, list);
    }
  }
  if (info(from).bits == 64) {
    const auto high_word = [](Trace& trace) {
      // Some test for NaN first; the others earn `nan-to-infinity`.
      return !reference::is_nan_code(trace.cell.from, trace.input) &&
             trace.read(trace.cell.from, trace.input >> 32 << 32);
    };
    list.push_back({"low-word-ignored",
                    "ignores the low 32 bits of the input, so it loses the sticky bit", high_word,
                    Explanation::Stage::code});
    list.back().equivalent = {.ignored_bits = 0xFFFFFFFF};
  }
  for (const Format via : {Format::f64, Format::f32, Format::f16, Format::bf16}) {
    if (via == from || via == cell.to) continue;
    add_detour(cell, fmt::format("truncated-through:{}", name(via)),
               fmt::format("truncates to {} first, so it loses the sticky bit", name(via)),
               {from, via, Round::trunc}, list);
  }
}

// A shift can drop bits by their place in the input, in the normalised value, or in the result.
void add_lost_sticky_bits(const Conversion& cell, Explanations& list) {
  if (!rounds_plain_values(cell) || cell.to == Format::boolean) return;
  const Format to = cell.to;
  const int precision =
      is_float(cell.from) ? info(cell.from).mantissa_bits + 1 : info(cell.from).bits;
  if (info(cell.from).encoding == Encoding::unsigned_integer && is_float(to)) {
    const auto halve = [from = cell.from](Trace& trace) {
      return trace.cell.from == from && trace.input >> (info(from).bits - 1) != 0 &&
             trace.read(from, trace.input >> 1 << 1);
    };
    list.push_back({"halved",
                    "halves an input whose top bit is set, and so loses its lowest as a sticky bit",
                    halve, Explanation::Stage::code});
  }
  const auto note_ignored = [&](std::uint64_t bits) {
    const bool code_has_them =
        is_plain_float(cell.from) || (!is_float(cell.from) && !has_sign(cell.from));
    if (code_has_them) list.back().equivalent = {.ignored_bits = bits};
  };
  for (int bits = 1; bits < precision; ++bits) {
    list.push_back(cut_below(fmt::format("low-bits-ignored:{}", bits),
                             bits == 1 ? "ignores the lowest bit of the input"
                                       : fmt::format("ignores the low {} bits of the input", bits),
                             "low bits",
                             [bits](const reference::Exact& x) { return x.exponent + bits; }));
    note_ignored((std::uint64_t{1} << bits) - 1);
  }
  for (int bits = precision - 1; bits > 0; --bits) {
    list.push_back(
        cut_below(fmt::format("guard-bits:{}", bits),
                  fmt::format("looks at only {} below the result's last", counted(bits, "bit")),
                  "guard bits", [bits, to](const reference::Exact& x) {
                    return reference::bracket(to, x).step_exponent - bits;
                  }));
  }
  for (int bits = precision - 1; bits > info(to).mantissa_bits; --bits) {
    list.push_back(cut_below(
        fmt::format("leading-bits:{}", bits),
        fmt::format("looks at only the leading {} of the input", counted(bits, "bit")),
        "leading bits", [bits](const reference::Exact& x) { return binade(x) + 1 - bits; }));
  }
  for (int bit = 1; bit < precision - 1; ++bit) {
    list.push_back(one_bit_ignored(cell.from, bit));
    note_ignored(std::uint64_t{1} << bit);
  }
}

}  // namespace castcheck
