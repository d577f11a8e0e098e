// Which cheaper code gives a step's results, and under what preconditions.
#include "impl/plan.h"
#include "impl/target_codes.h"
#include "model/standard.h"

namespace castcheck::impl {
namespace {

bool has_fields_of(Format format, Format standard) {
  const FormatInfo& a = info(format);
  const FormatInfo& b = info(standard);
  return is_plain_float(format) && a.exponent_bits == b.exponent_bits &&
         a.mantissa_bits == b.mantissa_bits && a.bias == b.bias && a.nan == b.nan;
}

bool gives_canonical_nan(const Conversion& cell, const FloatTarget& target) {
  return target.nan.positive == canonical_nan(cell.to) &&
         target.nan.negative == (canonical_nan(cell.to) | sign_bit(cell.to));
}

// Rounding to odd at bf16's 7 mantissa bits must leave two below the target's last. Its range must
// lie among bf16's normal values, and its least value over 8 binades above them: zero is read as
// 2^-127, and has to be shifted out whole.
bool can_fold(Format to) {
  const FormatInfo& row = info(to);
  return row.bits <= 8 && row.padding_bits == 0 && row.mantissa_bits <= 5 &&
         row.bias + row.mantissa_bits <= 118 && top_exponent(to) <= 126;
}

// The addend, which lies the dropped bits above the input, must be finite. The sum's last bit
// breaks a tie, and that is the rank's only if there is a mantissa.
bool can_narrow_by_addition(const Conversion& cell) {
  const FormatInfo& from = info(cell.from);
  const FormatInfo& to = info(cell.to);
  return (cell.from == Format::f32 || cell.from == Format::f64) && cell.round == Round::rint &&
         to.mantissa_bits > 0 &&
         top_exponent(cell.to) + from.mantissa_bits - to.mantissa_bits <= from.bias;
}

// Every result must drop the same number of bits: the target has f32's subnormals, or none and its
// values, with half the least, lie among f32's normal ones.
bool can_narrow_by_carry(const Conversion& cell, const Rules& rules) {
  const FormatInfo& to = info(cell.to);
  if (cell.from != Format::f32 || to.bits > 32 || to.mantissa_bits >= 23) return false;
  if (low_of(cell.to) == Low::subnormal)
    return to.bias == 127 && to.exponent_bits == 8 && has_ieee_nans(cell.to);
  return to.bias <= 125 && top_exponent(cell.to) <= 127 &&
         (has_zero(cell.to) || rules.below_least != BelowLeast::nan);
}

// The rank's last bit is the fields' only if there is a mantissa.
bool can_narrow_by_normalizing(const Conversion& cell) {
  const FormatInfo& to = info(cell.to);
  return cell.from == Format::f32 && to.bits < 32 && to.mantissa_bits > 0 && has_zero(cell.to) &&
         to.mantissa_bits < 23 && to.bias >= 150 &&
         top_exponent(cell.to) > 128 + (has_ieee_nans(cell.to) || to.mantissa_bits == 1 ? 1 : 0);
}

Carrying describe_carrying(const Conversion& cell) {
  const FormatInfo& to = info(cell.to);
  const int dropped_bits = 23 - to.mantissa_bits;
  const std::uint64_t rank_zero = static_cast<std::uint64_t>(127 - to.bias) << 23;
  if (low_of(cell.to) != Low::zero) return {.rank_zero = rank_zero, .least = rank_zero};
  const std::uint64_t least = rank_zero + bit(dropped_bits);
  const std::uint64_t half = least - bit(23);
  return {.rank_zero = rank_zero,
          .least = least,
          .zero_below = for_each_sign(cell, [=](Direction toward) -> std::uint64_t {
            switch (toward) {
              case Direction::nearest_even: return half + 1;
              case Direction::nearest_away: return half;
              case Direction::toward_zero: return least;
              default: return 1;
            }
          })};
}

Shortcut shortcut_to_f32(const Conversion& cell, const Step& step) {
  if (cell.from == Format::f16) return Shortcut::f16_to_f32;
  if (cell.from == Format::bf16) return Shortcut::bf16_to_f32;
  // It makes the upper half of each result, and knows of no clamp.
  const bool clamps = has_infinity(cell.from) && step.to_float.infinity == step.to_float.largest;
  const bool fits = (step.to_float.nan.positive & 0xFFFF) == 0 && !clamps;
  return info(cell.from).bits <= 8 && fits ? Shortcut::byte_to_f32 : Shortcut::none;
}

Shortcut narrowing_shortcut(const Conversion& cell, const Rules& rules, const Step& step) {
  const FloatTarget& target = step.to_float;
  if (cell.from == Format::f32) {
    const bool plain = cell.round == Round::rint && target.infinity > target.largest &&
                       gives_canonical_nan(cell, target);
    if (has_fields_of(cell.to, Format::f16))
      return plain ? Shortcut::f32_to_plain_f16 : Shortcut::f32_to_f16;
    if (has_fields_of(cell.to, Format::bf16))
      return plain ? Shortcut::f32_to_plain_bf16 : Shortcut::f32_to_bf16;
  }
  if (can_narrow_by_carry(cell, rules)) return Shortcut::narrow_by_carry;
  if (can_narrow_by_normalizing(cell)) return Shortcut::narrow_by_normalizing;
  if (!narrows(cell.from, cell.to)) return Shortcut::none;
  return can_narrow_by_addition(cell) ? Shortcut::narrow_by_addition : Shortcut::narrow;
}

Shortcut find_shortcut(const Conversion& cell, const Rules& rules, const Step& step) {
  const bool from_f32 = cell.from == Format::f32;
  switch (step.kernel) {
    case Kernel::widen:
      if (cell.to == Format::f32) return shortcut_to_f32(cell, step);
      return from_f32 ? Shortcut::f32_to_f64 : Shortcut::none;
    case Kernel::integer_to_float:
      return cell.to == Format::f64 && info(cell.from).bits <= 32 ? Shortcut::integer_to_f64
                                                                  : Shortcut::none;
    case Kernel::narrow: return narrowing_shortcut(cell, rules, step);
    case Kernel::general_to_float:
      return is_standard(cell.to) || !has_common_rules(cell, rules)
                 ? Shortcut::none
                 : narrowing_shortcut(cell, rules, step);
    default: return Shortcut::none;
  }
}

// All need common rules, which a shortcut or a specialised kernel implies, and a source that fills
// 32 bits. An integer target may have any width.
Batched find_batched(const Conversion& cell, const Step& step) {
  if (cell.from != Format::f32 && (!is_integer(cell.from) || info(cell.from).bits != 32))
    return Batched::none;
  switch (step.shortcut) {
    case Shortcut::narrow:
    case Shortcut::narrow_by_addition:
      return can_fold(cell.to) ? Batched::to_byte_float : Batched::none;
    case Shortcut::f32_to_f16:
    case Shortcut::f32_to_plain_f16:
    case Shortcut::f32_to_bf16:
    case Shortcut::f32_to_plain_bf16: return Batched::to_16_bits;
    case Shortcut::f32_to_f64: return Batched::to_f64;
    default: break;
  }
  switch (step.kernel) {
    case Kernel::to_hif8:
    case Kernel::to_e8m0: return Batched::to_byte_float;
    case Kernel::to_integral: return Batched::to_integral;
    case Kernel::float_to_integer: return Batched::to_integer;
    case Kernel::integer_to_float:
      return cell.to == Format::f32 ? Batched::word_to_f32 : Batched::none;
    case Kernel::integer_to_integer: return Batched::word_to_integer;
    case Kernel::to_bool: return Batched::to_bool;
    default: return Batched::none;
  }
}

}  // namespace

void plan_shortcut(const Conversion& cell, const Rules& rules, Step& step) {
  step.shortcut = find_shortcut(cell, rules, step);
  if (step.shortcut == Shortcut::narrow_by_carry) step.carrying = describe_carrying(cell);
  step.batched = find_batched(cell, step);
}

}  // namespace castcheck::impl
