// Plans the kernel that reads every field of a format and of a profile.
#include "impl/plan.h"
#include "impl/target_codes.h"
#include "impl/value_tables.h"

namespace castcheck::impl {
namespace {

// Narrow lanes must hold a rank that has overflowed, and a fraction with its rounding bits.
bool needs_wide_lanes(const Conversion& cell) {
  const auto is_wide = [](Format format) {
    const FormatInfo& row = info(format);
    return row.bits > 32 || row.exponent_bits + row.mantissa_bits > 31 || row.mantissa_bits > 28;
  };
  return is_wide(cell.from) || is_wide(cell.to) || random_bits(cell.round) > 28;
}

// `read` is the format that the kernel reads: the cell's source, or f32 for hif8.
Unpacking describe_unpacking(Format from, Format read, const Rules& rules) {
  const bool subnormals = low_of(read) == Low::subnormal;
  Unpacking unpacking{.is_integer = !is_float(read),
                      .padding_bits = info(read).padding_bits,
                      .least_binade = subnormals ? 1 : 0,
                      .zero_below = has_zero(read)};
  if (rules.flush_in && subnormals) {
    unpacking.zero_below =
        from == Format::hif8 ? f32_power_of_two(-15) : bit(info(read).mantissa_bits);
  }
  return unpacking;
}

// Significands have their leading 1 at the top of the lane.
void describe_tininess(const Conversion& cell, const Rules& rules, bool wide, Packing& packing) {
  const bool hif8 = cell.to == Format::hif8;
  const int mantissa_bits = hif8 ? 1 : info(cell.to).mantissa_bits;
  const std::uint64_t leading_one = bit(wide ? 63 : 31);
  const std::uint64_t spacing = leading_one >> mantissa_bits;
  // With low=zero the least normal is the second value of its binade, and its rank is odd.
  const bool second = packing.gap_above_zero;
  const std::uint64_t least_normal = second ? leading_one + spacing : 2 * leading_one;
  const bool before =
      rules.tininess == Tininess::before || mantissa_bits == 0 || !has_zero(cell.to);
  packing.last_tiny_exponent = hif8 ? -16 : packing.least_exponent - (second ? 0 : 1);
  packing.last_tiny_significand = for_each_sign(cell, [=](Direction toward) {
    switch (before ? Direction::toward_zero : toward) {
      case Direction::nearest_even: return least_normal - spacing / 2 - (second ? 0 : 1);
      case Direction::nearest_away: return least_normal - spacing / 2 - 1;
      case Direction::away: return least_normal - spacing;
      case Direction::odd: return least_normal - (second ? spacing : 1);
      default: return least_normal - 1;
    }
  });
}

Packing describe_packing(const Conversion& cell, const Rules& rules, bool wide) {
  const FormatInfo& to = info(cell.to);
  const bool hif8 = cell.to == Format::hif8;
  const bool subnormals = low_of(cell.to) == Low::subnormal;
  const int bias = hif8 ? kHif8Bias : to.bias;
  Packing packing{
      .tapered = hif8,
      .integral = rounds_to_integral(cell.from, cell.to),
      .gap_above_zero = low_of(cell.to) == Low::zero,
      .keeps_payload = keeps_payload(cell, rules),
      .least_exponent = subnormals ? 1 - bias : -bias,
      .overflowing_exponent = hif8 ? 16 : (1 << to.exponent_bits) - bias,
      .rank_of_least_binade = subnormals ? bit(hif8 ? kHif8RankBits : to.mantissa_bits) : 0};
  describe_tininess(cell, rules, wide, packing);
  if (!has_zero(cell.to)) {
    packing.replaced_flags = kUnderflow | kInexact;
    packing.zero_flags = kInvalid;
    if (rules.below_least == BelowLeast::nan && has_nan(cell.to))
      packing.replaced_rank = canonical_nan(cell.to);
  } else if (rules.flush_out != FlushOut::off) {
    packing.replaced_flags = kUnderflow | (rules.flush_out == FlushOut::underflow ? 0 : kInexact);
  }
  return packing;
}

OutOfRange describe_out_of_range(const Conversion& cell, const Rules& rules,
                                 const IntegerTarget& target) {
  const BySign limit = target.limit;
  OutOfRange out{.kept_up_to = limit, .code = {limit.positive, -limit.negative}};
  if (rules.nan_to_int == NanToInt::max) out.nan = limit.positive;
  if (rules.nan_to_int == NanToInt::msb) out.nan = bit(info(cell.to).bits - 1);
  if (target.saturate) return out;
  if (is_float(cell.from) && rules.int_overflow == IntOverflow::indefinite) {
    const std::uint64_t code = is_signed_integer(cell.to) ? limit.negative : limit.positive;
    out.code = {code, code};
  } else if (is_float(cell.from) && rules.int_overflow == IntOverflow::via_i32) {
    out.kept_up_to = out.code = {bit(31) - 1, bit(31)};
  } else {
    out.wraps = true;
  }
  return out;
}

}  // namespace

Step plan_general(const Conversion& cell, const Rules& rules) {
  const Format read = cell.from == Format::hif8 ? Format::f32 : cell.from;
  const bool wide = needs_wide_lanes(cell);
  Step step{.kernel = Kernel::general_to_bool,
            .wide = wide,
            .source = describe_source(read),
            .target_size = element_size(cell.to),
            .rounding = describe_rounding(cell, wide),
            .widening = describe_nans(read),
            .unpacking = describe_unpacking(cell.from, read, rules)};
  if (takes_random_bits(cell.round)) {
    step.chance = {.bits = random_bits(cell.round),
                   .fraction_rounding = describe_rounding(
                       {cell.from, Format::u32, fraction_rounding(cell.round)}, wide)};
  }
  if (is_float(cell.to)) {
    step.kernel = Kernel::general_to_float;
    step.to_float = describe_float_target(cell, rules);
    // The f32 that stands for hif8's NaN is quiet, and has none of that code's bits.
    if (read != cell.from && step.to_float.quiet_mask != 0) step.to_float.quiet_mask = kF32QuietNan;
    step.packing = describe_packing(cell, rules, wide);
  } else if (is_integer(cell.to)) {
    step.kernel = Kernel::general_to_integer;
    step.to_integer = describe_integer_target(cell, rules);
    step.out_of_range = describe_out_of_range(cell, rules, step.to_integer);
  }
  return step;
}

}  // namespace castcheck::impl
