#include "harness/judge/explanations.h"

#include <fmt/format.h>

#include <algorithm>

#include "harness/judge/judge.h"
#include "model/names.h"
#include "model/standard.h"
#include "reference/decode.h"
#include "reference/device/signed.h"
#include "reference/encode.h"
#include "reference/placement.h"

namespace castcheck {
namespace {

using reference::Placement;
using reference::Position;
using reference::Result;
using Claim = Explanation::Claim;
using Prediction = std::optional<Result>;

bool is_subnormal(Format format, std::uint64_t code) {
  return reference::place(format, format, code).below_least_normal;
}

Conversion by_mode(Conversion cell, Round mode) {
  cell.round = mode;
  return cell;
}

Result with_bits(Result result, std::uint64_t bits) {
  result.bits = bits;
  return result;
}

Result as_zero(const Conversion& cell, const Placement& x, Result right) {
  right.flags |= kUnderflow | kInexact;
  return with_bits(right, reference::encode(cell.to, x.negative, 0));
}

Result as_overflow(const Conversion& cell, Placement x) {
  x.lower.out_of_range = x.upper.out_of_range = true;
  return reference::conclude(cell, x).result;
}

Prediction early_range_test(const Conversion& cell, const Placement& x, const Result& /*right*/) {
  if (!x.upper.out_of_range || x.position == Position::on_lower) return std::nullopt;
  return as_overflow(cell, x);
}

// Code passes through a small float only on its way to a still smaller one.
bool is_plausible_stop(const FormatInfo& via, Format to) {
  return via.bits >= 16 ||
         (via.encoding == Encoding::fixed_field && is_float(to) && via.bits > info(to).bits);
}

int differences(const Conversion& a, const Conversion& b) {
  return (a.round != b.round ? 1 : 0) + (a.saturate != b.saturate ? 1 : 0) +
         (a.profile != b.profile ? 1 : 0);
}

class ExplanationList {
 public:
  ExplanationList(const Conversion& cell, const Policy& policy)
      : cell_(cell), flag_rules_{.tininess = policy.tininess} {
    add_other_cells(1);
    add_ties();
    if (is_float(cell.from)) add_float_source();
    if (is_float(cell.to)) add_subnormal_results();
    if (is_float(cell.to)) add_float_range();
    if (is_integer(cell.to)) add_integer_range();
    if (is_integer(cell.to) && is_float(cell.from)) add_x86_casts();
    add_integral_shortcuts();
    add_detours();
    add_other_cells(2);
    add_other_cells(3);
    add_special_values();
    add_rounded_nans();
    add_wiring();
    add_flags();
  }

  std::vector<Explanation> take() { return std::move(list_); }

 private:
  // `change` gets the cell, the placed input and the right result.
  template <class Change>
  void add(std::string id, std::string text, Change change, Claim claim = Claim::always) {
    const auto predict = [cell = cell_, rules = flag_rules_,
                          change](std::uint64_t input) -> Prediction {
      const Placement x = reference::place(cell.from, cell.to, input);
      return change(cell, x, under_policy(rules, cell, reference::conclude(cell, x).result));
    };
    list_.push_back({std::move(id), std::move(text), predict, claim});
  }

  void add_other_cells(int distance) {
    std::vector<Conversion> others = select_cells({{cell_.from}, {cell_.to}});
    // Without negative values `floor` and `trunc` are one, and "truncates" is what people say.
    std::stable_partition(others.begin(), others.end(),
                          [](const Conversion& other) { return other.round != Round::floor; });
    for (const Conversion& other : others) {
      if (differences(cell_, other) != distance) continue;
      std::string id;
      std::string text;
      const auto part = [&](const std::string& id_part, const std::string& text_part) {
        id += (id.empty() ? "" : "+") + id_part;
        text += (text.empty() ? "" : ", and ") + text_part;
      };
      if (other.round != cell_.round) {
        part(fmt::format("round:{}", name(other.round)),
             fmt::format("rounds by {}", name(other.round)));
      }
      if (other.saturate != cell_.saturate) {
        if (is_integer(cell_.to) && cell_.saturate) {
          part("wraps", "wraps where it should clamp");
        } else {
          part(fmt::format("sat:{}", on_off(other.saturate)),
               other.saturate ? "saturates" : "does not saturate");
        }
      }
      if (other.profile != cell_.profile) {
        part(fmt::format("profile:{}", name(other.profile)),
             fmt::format("follows the {} profile", name(other.profile)));
      }
      list_.push_back({id, text, [other, rules = flag_rules_](std::uint64_t input) {
                         return expected_result(rules, other, input);
                       }});
    }
  }

  void add_ties() {
    for (const Round mode : {Round::trunc, Round::ceil}) {
      add(mode == Round::ceil ? "ties-up" : "ties-toward-zero",
          mode == Round::ceil ? "sends ties toward +infinity" : "sends ties toward zero",
          [mode](const Conversion& cell, const Placement& x, const Result&) -> Prediction {
            if (x.position != Position::midpoint) return std::nullopt;
            return reference::conclude(by_mode(cell, mode), x).result;
          });
    }
  }

  void add_float_source() {
    const Conversion cell = cell_;
    if (cell.from == Format::e8m0) {
      list_.push_back({"e8m0-zero", "reads e8m0 code 00, which is 2^-127, as zero",
                       [cell](std::uint64_t input) -> Prediction {
                         if (input != 0) return std::nullopt;
                         return reference::convert({Format::boolean, cell.to}, 0);
                       }});
      return;
    }
    list_.push_back({"inputs-flushed", "flushes subnormal inputs to zero",
                     [cell](std::uint64_t input) -> Prediction {
                       const Placement x = reference::place(cell.from, cell.from, input);
                       if (!x.below_least_normal) return std::nullopt;
                       return reference::convert(cell, reference::encode(cell.from, x.negative, 0));
                     }});
  }

  void add_subnormal_results() {
    // Some flush before rounding, some after.
    for (const bool before : {false, true}) {
      add("results-flushed", "flushes subnormal results to zero",
          [before](const Conversion& cell, const Placement& x, const Result& right) -> Prediction {
            if (!(before ? x.below_least_normal : is_subnormal(cell.to, right.bits))) return {};
            return as_zero(cell, x, right);
          });
    }
    add("subnormals-truncated", "truncates subnormal results",
        [](const Conversion& cell, const Placement& x, const Result&) -> Prediction {
          if (!x.below_least_normal) return std::nullopt;
          return reference::conclude(by_mode(cell, Round::trunc), x).result;
        });
  }

  void add_float_range() {
    add("range-test-before-rounding", "tests for overflow before rounding", early_range_test);
    if (info(cell_.to).encoding != Encoding::fixed_field) return;
    const std::uint64_t mantissa = (std::uint64_t{1} << info(cell_.to).mantissa_bits) - 1;
    for (const bool before_rounding : {true, false}) {
      add("early-saturation", "treats the whole top binade as overflow",
          [=](const Conversion& cell, const Placement& x, const Result& right) -> Prediction {
            const std::uint64_t top = reference::largest_code(cell.to, x.negative) | mantissa;
            const std::uint64_t code = before_rounding ? x.lower.code : right.bits;
            if (x.kind != Placement::Kind::number || (code | mantissa) != top) return std::nullopt;
            return as_overflow(cell, x);
          });
    }
    add("clamps-below-top-binade",
        "clamps below the top binade, as if that held only NaN and infinity",
        [mantissa](const Conversion& cell, const Placement& x, const Result& right) -> Prediction {
          const std::uint64_t top = reference::largest_code(cell.to, x.negative) & ~mantissa;
          if (right.case_class == CaseClass::nan || (right.bits & ~mantissa) != top) return {};
          return with_bits(right, top - 1);
        });
    add(
        "lost-carry", "loses the carry from the mantissa into the exponent",
        [mantissa](const Conversion&, const Placement& x, const Result& right) -> Prediction {
          if ((x.lower.code & mantissa) != mantissa || right.bits == x.lower.code) return {};
          return with_bits(right, x.lower.code & ~mantissa);
        },
        Claim::sometimes);
  }

  void add_integer_range() {
    if (is_signed_integer(cell_.to)) {
      add("symmetric-clamp", "clamps to a symmetric range, and so never gives the least integer",
          [](Conversion cell, const Placement& x, const Result&) -> Prediction {
            cell.saturate = true;
            const Result clamped = reference::conclude(cell, x).result;
            const std::uint64_t least = reference::largest_code(cell.to, true);
            return clamped.bits == least ? with_bits(clamped, least + 1) : clamped;
          });
    }
    add("wraps-after-rounding",
        "tests the range before rounding, so a value that rounds out of it wraps",
        [](Conversion cell, const Placement& x, const Result&) -> Prediction {
          if (x.kind != Placement::Kind::number || x.lower.out_of_range) return std::nullopt;
          cell.saturate = false;
          return reference::conclude(cell, x).result;
        });
    add(
        "wraps", "wraps where it should clamp",
        [](Conversion cell, const Placement& x, const Result& right) -> Prediction {
          if (right.case_class != CaseClass::overflow) return std::nullopt;
          cell.saturate = false;
          return reference::conclude(cell, x).result;
        },
        Claim::sometimes);
    add("range-test-before-rounding", "tests the range before rounding", early_range_test);
  }

  // A C cast to a narrow integer compiles to a conversion to a wide one, and keeps the low bits.
  void add_x86_casts() {
    for (const Format via : {Format::i32, Format::i64}) {
      if (info(via).bits <= info(cell_.to).bits) continue;
      list_.push_back(
          {fmt::format("wraps-through:{}", name(via)),
           fmt::format("keeps the low bits of x86's conversion to {}, where it should clamp",
                       name(via)),
           [cell = cell_, via](std::uint64_t input) {
             const Result wide = reference::convert({cell.from, via, cell.round}, input);
             const std::uint64_t bits = (wide.flags & kInvalid) != 0 ? 0 : wide.bits;
             return Prediction(with_bits(wide, bits & code_mask(cell.to)));
           }});
    }
  }

  void add_integral_shortcuts() {
    const Conversion cell = cell_;
    const bool same_format = rounds_to_integral(cell.from, cell.to);
    if (same_format) {
      list_.push_back({"copies", "copies its input, where this cell rounds to an integral value",
                       [](std::uint64_t input) { return Prediction(Result{.bits = input}); }});
    }
    if (!rounds_to_integral(cell.from, cell.from) || !(same_format || is_integer(cell.to))) return;
    add_half_added("floor", "floor(x + 0.5)", Round::floor, false);
    add_half_added("trunc", "trunc(x + copysign(0.5, x))", Round::trunc, true);
    add_half_added("unsigned", "trunc(x + 0.5)", Round::trunc, false);
  }

  void add_half_added(const char* id, const char* formula, Round mode, bool copies_sign) {
    list_.push_back(
        {fmt::format("half-added:{}", id),
         fmt::format("computes {} in {}, where the sum is rounded too", formula, name(cell_.from)),
         [cell = cell_, mode, copies_sign](std::uint64_t input) {
           const reference::Value x = reference::decode(cell.from, input);
           const auto half = reference::finite(x.negative && copies_sign, {1, -1});
           const Result total = reference::round_to(cell.from, reference::sum(x, half));
           return Prediction(reference::convert(by_mode(cell, mode), total.bits));
         }});
  }

  // Faults of the wiring, which leave no trace of the rounding.
  void add_wiring() {
    add("all-zero", "gives zero for every input",
        [](const Conversion&, const Placement&, const Result& right) -> Prediction {
          return with_bits(right, 0);
        });
    if (element_size(cell_.to) == 1) return;
    add(
        "bytes-swapped", "gives its results in the other byte order",
        [](const Conversion& cell, const Placement&, const Result& right) -> Prediction {
          return with_bits(right, __builtin_bswap64(right.bits) >> (64 - info(cell.to).bits));
        },
        Claim::sometimes);
  }

  void add_detour(std::string id, std::string text, const Conversion& first) {
    Conversion second = cell_;
    second.from = first.to;
    if (!exists(first) || !exists(second)) return;
    // A trip through another float would leave out the rounding that such a cell is for.
    if (rounds_to_integral(cell_.from, cell_.to) && is_float(first.to)) return;
    list_.push_back({std::move(id), std::move(text), [first, second](std::uint64_t input) {
                       const Result between = reference::convert(first, input);
                       Result result = reference::convert(second, between.bits);
                       result.flags |= between.flags;
                       return result;
                     }});
  }

  void add_detours() {
    const Format from = cell_.from;
    for (const FormatInfo& via : kStandardFormats) {
      if (via.format == from || via.format == cell_.to || via.bits < info(cell_.to).bits / 2)
        continue;
      const std::string id = fmt::format("through:{}", via.name);
      if (is_float(via.format)) {
        if (!is_plausible_stop(via, cell_.to)) continue;
        const std::string text = fmt::format("rounds twice, through {}", via.name);
        add_detour(id, text, {from, via.format});
        if (cell_.round == Round::round) add_detour(id, text, {from, via.format, Round::round});
      } else if (via.bits >= 16 && (!is_float(from) || !is_float(cell_.to) || from == cell_.to)) {
        add_detour(id, fmt::format("goes through {}", via.name),
                   {from, via.format, cell_.round, is_float(from)});
      }
    }
    if (info(from).bits == 64) {
      list_.push_back({"low-word-ignored",
                       "ignores the low 32 bits of the input, so it loses the sticky bit",
                       [cell = cell_](std::uint64_t input) -> Prediction {
                         // Some test for NaN first; the others earn `nan-to-infinity`.
                         if (reference::is_nan_code(cell.from, input)) return std::nullopt;
                         return reference::convert(cell, input >> 32 << 32);
                       }});
    }
    for (const Format via : {Format::f64, Format::f32, Format::f16, Format::bf16}) {
      if (via == from || via == cell_.to) continue;
      add_detour(fmt::format("truncated-through:{}", name(via)),
                 fmt::format("truncates to {} first, so it loses the sticky bit", name(via)),
                 {from, via, Round::trunc});
    }
  }

  // `bits` gives the wrong result, where `applies`.
  template <class Applies, class Bits>
  void add_special(const char* id, const char* text, Claim claim, Applies applies, Bits bits) {
    add(
        id, text,
        [=](const Conversion&, const Placement& x, const Result& right) -> Prediction {
          return applies(x, right) ? Prediction(with_bits(right, bits(x))) : std::nullopt;
        },
        claim);
  }

  void add_special_values() {
    const Format to = cell_.to;
    const std::uint64_t sign = std::uint64_t{1} << (info(to).bits - 1);
    const auto zero = [](const Placement&) { return 0; };
    const auto is_nan = [](const Placement&, const Result& right) {
      return right.case_class == CaseClass::nan;
    };
    if (has_negative_zero(to)) {
      add_special(
          "zero-sign-lost", "loses the sign of zero", Claim::sometimes,
          [=](const Placement&, const Result& right) { return right.bits == sign; }, zero);
    } else if (has_nan(to) && to != Format::e8m0) {
      add_special(
          "zero-sign-kept", "keeps the sign of a zero result, which spells NaN in this format",
          Claim::sometimes,
          [](const Placement& x, const Result& right) { return x.negative && right.bits == 0; },
          [=](const Placement&) { return sign; });
    }
    if (is_float(to)) {
      add_special(
          "underflow-threshold", "gives zero for a value that rounds up to the least subnormal",
          Claim::sometimes,
          [=](const Placement& x, const Result&) {
            return x.below_least_normal && x.lower.code == reference::encode(to, x.negative, 0);
          },
          [](const Placement& x) { return x.lower.code; });
    }
    if (has_infinity(to)) {
      add_special("nan-to-infinity", "turns NaN into infinity", Claim::sometimes, is_nan,
                  [=](const Placement& x) { return reference::infinity_code(to, x.negative); });
    }
    if (has_nan(to)) {
      add_special(
          "nan-to-number", "turns NaN into a number", Claim::some_number,
          [=](const Placement& x, const Result& right) {
            return is_nan(x, right) && reference::is_nan_code(to, right.bits);
          },
          zero);
    }
    if (is_float(cell_.from) && is_signed_integer(to)) {
      add_special(
          "least-when-invalid", "gives the least integer for what is out of range, as x86 does",
          Claim::sometimes,
          [](const Placement&, const Result& right) { return (right.flags & kInvalid) != 0; },
          [=](const Placement&) { return sign; });
    }
    if (is_signed_integer(cell_.from)) {
      const std::uint64_t least = reference::largest_code(cell_.from, true);
      list_.push_back({"least-integer",
                       "is wrong for the least integer alone, whose negation overflows",
                       [least](std::uint64_t input) {
                         return input == least ? Prediction(Result{}) : std::nullopt;
                       },
                       Claim::something_wrong});
    }
  }

  // Where the target is the source's top bits, people add a bias and shift.
  void add_rounded_nans() {
    const Conversion cell = cell_;
    const int shift = info(cell.from).bits - info(cell.to).bits;
    if (!has_infinity(cell.from) || !has_infinity(cell.to) || shift <= 0 ||
        shift != info(cell.from).mantissa_bits - info(cell.to).mantissa_bits) {
      return;
    }
    for (const bool to_even : {true, false}) {
      list_.push_back(
          {"nan-rounded", "rounds a NaN's bits like a number's, which can give infinity or zero",
           [=](std::uint64_t input) -> Prediction {
             if (!reference::is_nan_code(cell.from, input)) return std::nullopt;
             const std::uint64_t half = std::uint64_t{1} << (shift - 1);
             const std::uint64_t bias = to_even ? half - 1 + (input >> shift & 1) : half;
             return with_bits(reference::convert(cell, input),
                              (input + bias) >> shift & code_mask(cell.to));
           },
           Claim::sometimes});
    }
  }

  void add_flags() {
    const Tininess other =
        flag_rules_.tininess == Tininess::after ? Tininess::before : Tininess::after;
    list_.push_back(
        {fmt::format("tininess:{}", name(other)),
         fmt::format("judges tininess {0} rounding; --tininess {0} accepts that", name(other)),
         [cell = cell_, other](std::uint64_t input) {
           return expected_result({.tininess = other}, cell, input);
         }});
    for (const bool missing : {true, false}) {
      for (const Flags flag : {kInexact, kUnderflow, kOverflow, kInvalid}) {
        add(
            fmt::format("flag-{}:{}", missing ? "missing" : "spurious", flag_names(flag)),
            missing ? fmt::format("fails to raise {}", flag_names(flag))
                    : fmt::format("raises {} where it should not", flag_names(flag)),
            [=](const Conversion&, const Placement&, Result right) -> Prediction {
              right.flags = missing ? right.flags & ~flag : right.flags | flag;
              return right;
            },
            Claim::sometimes);
      }
    }
  }

  Conversion cell_;
  Policy flag_rules_;
  std::vector<Explanation> list_;
};

}  // namespace

std::vector<Explanation> explanations_for(const Conversion& cell, const Policy& policy) {
  return ExplanationList(cell, policy).take();
}

std::optional<bool> predicts(const Explanation& explanation, const Policy& policy,
                             const Conversion& cell, Fault fault, const Sample& answer) {
  const Prediction predicted = explanation.predict(answer.input);
  if (!predicted) return std::nullopt;
  if (!explanation.names_one_answer()) {
    if (same_result(policy, cell.to, reference::convert(cell, answer.input).bits, answer.got)) {
      return false;
    }
    const auto got = reference::place(cell.to, cell.to, answer.got).kind;
    return explanation.claim == Claim::something_wrong || got <= Placement::Kind::zero;
  }
  const bool on_flags =
      answer.flags && (fault == Fault::flags || fault == Fault::accumulated_flags);
  // An open answer is wrong in the one flag that binds it, whatever its bits and other flags.
  if (on_flags && explanation.id.starts_with("flag-") && is_open(policy, *predicted))
    return ((*answer.flags ^ predicted->flags) & kInvalid) == 0;
  return same_result(policy, cell.to, predicted->bits, answer.got) &&
         (!on_flags || *answer.flags == predicted->flags);
}

bool predicts_exactly(const Explanation& explanation, const Policy& policy, const Conversion& cell,
                      const Sample& answer) {
  const Prediction predicted = explanation.predict(answer.input);
  if (!predicted || !explanation.names_one_answer() ||
      !same_result(policy, cell.to, predicted->bits, answer.got)) {
    return false;
  }
  return policy.ignore_flags || !answer.flags || *answer.flags == predicted->flags ||
         *answer.flags == expected_result(policy, cell, answer.input).flags;
}

}  // namespace castcheck
