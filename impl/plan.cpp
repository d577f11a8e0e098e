#include "impl/plan.h"

#include <algorithm>

#include "impl/target_codes.h"
#include "impl/value_tables.h"
#include "model/standard.h"

namespace castcheck::impl {
namespace {

constexpr bool is_f32_or_f64(Format format) {
  return format == Format::f32 || format == Format::f64;
}

// The kernel that converts the pair in one pass, if there is one.
std::optional<Kernel> direct_kernel(Format from, Format to) {
  if (to == Format::boolean) return Kernel::to_bool;
  if (!is_float(from)) {
    if (is_integer(to)) return Kernel::integer_to_integer;
    // Two steps are quicker where the second is one of the fast ones from f32.
    if (to == Format::hif8 || (info(from).bits == 32 && info(to).bits <= 16)) return std::nullopt;
    return Kernel::integer_to_float;
  }
  if (rounds_to_integral(from, to)) return Kernel::to_integral;
  if (is_plain_float(from) && is_f32_or_f64(to) && info(from).bits < info(to).bits) {
    return Kernel::widen;
  }
  if (from == Format::e8m0 && to == Format::f32) return Kernel::from_e8m0;
  if (!has_ieee_nans(from)) return std::nullopt;
  if (is_integer(to)) return Kernel::float_to_integer;
  if (is_plain_float(to) && narrows(from, to)) return Kernel::narrow;
  if (to == Format::hif8 && from == Format::f32) return Kernel::to_hif8;
  if (to == Format::e8m0 && is_f32_or_f64(from)) return Kernel::to_e8m0;
  return std::nullopt;
}

// The specialised kernels take integers of any width, but of floats the standard ones, and those
// that they narrow to.
bool is_specialised(const Conversion& cell, const Rules& rules) {
  const auto is_known = [](Format format) { return is_standard(format) || is_integer(format); };
  return has_common_rules(cell, rules) && is_known(cell.from) &&
         (is_known(cell.to) || (is_plain_float(cell.to) && narrows(cell.from, cell.to)));
}

bool is_always_exact(const Conversion& cell) {
  return (cell.to == Format::f64 && !is_float(cell.from) && info(cell.from).bits <= 32) ||
         (cell.to == Format::boolean && is_standard(cell));
}

// The source magnitudes from which rounding, with no lower limit on the exponent, reaches the
// target's least normal.
BySign tininess_thresholds(const Conversion& cell, const Rules& rules) {
  const FormatInfo& source = info(cell.from);
  const bool hif8 = cell.to == Format::hif8;
  const int exponent = source.bias + (hif8 ? -15 : 1 - info(cell.to).bias);
  const int dropped_bits = source.mantissa_bits - (hif8 ? 1 : info(cell.to).mantissa_bits);
  const std::uint64_t least_normal = static_cast<std::uint64_t>(exponent) << source.mantissa_bits;
  if (rules.tininess == Tininess::before) return {least_normal, least_normal};
  // The source's subnormals are spaced twice as widely as a binade of its own would be there.
  const std::uint64_t spacing = bit(exponent == 1 ? dropped_bits - 1 : dropped_bits);
  return for_each_sign(cell, [=](Direction toward) {
    if (toward == Direction::away) return least_normal - spacing + 1;
    if (toward == Direction::toward_zero || toward == Direction::odd) return least_normal;
    return least_normal - spacing / 2;
  });
}

Step make_step(const Conversion& cell, const Rules& rules, Kernel kernel) {
  const bool wide = info(cell.from).bits > 32 || info(cell.to).bits > 32;
  Step step{.kernel = kernel,
            .wide = wide,
            .source = describe_source(cell.from),
            .target_size = element_size(cell.to),
            .rounding = describe_rounding(cell, wide)};
  if (is_float(cell.to)) step.to_float = describe_float_target(cell, rules);
  if (is_integer(cell.to)) step.to_integer = describe_integer_target(cell, rules);
  if (kernel == Kernel::narrow || kernel == Kernel::to_hif8) {
    step.to_float.tiny_below = tininess_thresholds(cell, rules);
  }
  if (kernel == Kernel::widen) step.widening = describe_nans(cell.from);
  if (kernel == Kernel::to_bool) {
    if (!has_negative_zero(cell.from)) step.source.value_mask = code_mask(cell.from);
    step.always_true = cell.from == Format::e8m0;
  }
  plan_shortcut(cell, rules, step);
  return step;
}

Step plan_hif8_values() { return plan_look_up(Format::hif8, 4, kHif8Values.data()); }

Step plan_preparation(Format from, Format to) {
  if (from == Format::hif8) return plan_hif8_values();
  const Conversion to_f32{from, Format::f32};
  if (from == Format::e8m0) return make_step(to_f32, {}, Kernel::from_e8m0);
  if (from == Format::f64) return make_step(to_f32, {}, Kernel::fold_f64);
  if (!is_float(from)) {
    if (info(from).bits != 32) return make_step(to_f32, {}, Kernel::clamp_integer);
    const bool overflows_early = to == Format::hif8 || top_exponent(to) <= 24;
    return make_step(to_f32, {}, overflows_early ? Kernel::clamp_word : Kernel::fold_word);
  }
  Step step = make_step(to_f32, {}, Kernel::widen);
  if (has_ieee_nans(from)) {
    step.to_float.nan = {kF32Infinity, kF32Infinity | sign_bit(Format::f32)};
    step.widening.payload_mask = bit(info(Format::f32).mantissa_bits) - 1;
  }
  return step;
}

Step plan_after_preparation(const Conversion& cell, const Rules& rules) {
  Conversion rest = cell;
  rest.from = Format::f32;
  // f32 to itself would round to an integral value. Widening by no bits only replaces the specials.
  Step step = make_step(rest, rules,
                        cell.to == Format::f32
                            ? Kernel::widen
                            : direct_kernel(Format::f32, cell.to).value_or(Kernel::widen));
  if (cell.from == Format::f16) step.rounding.hybrid_offset = bit(30);
  return step;
}

}  // namespace

const std::uint8_t kUnseenZero = 0;

bool has_common_rules(const Conversion& cell, const Rules& rules) {
  if (is_stochastic(cell.round) || (rules.flush_in && is_float(cell.from))) return false;
  if (is_float(cell.to)) {
    return rules.flush_out == FlushOut::off && !keeps_payload(cell, rules) &&
           clamps_overflow(cell, rules) == clamps_infinity(cell, rules) &&
           (has_zero(cell.to) || rules.below_least != BelowLeast::nan);
  }
  if (!is_float(cell.from) || !is_integer(cell.to)) return true;
  return rules.nan_to_int <= NanToInt::zero &&
         (rules.int_overflow <= IntOverflow::wrap || describe_integer_target(cell, rules).saturate);
}

bool narrows(Format from, Format to) {
  const FormatInfo& source = info(from);
  const FormatInfo& target = info(to);
  if (!is_standard(from) || !has_ieee_nans(from) || target.encoding != Encoding::fixed_field)
    return false;
  // The target's least normal must be a normal value of the source.
  const bool in_range = target.bias <= source.bias && 1 - target.bias <= source.bias;
  return low_of(to) == Low::subnormal && in_range && target.mantissa_bits < source.mantissa_bits &&
         target.bits - target.padding_bits < std::max(source.bits, 32) &&
         element_size(to) <= std::max<std::size_t>(element_size(from), 4);
}

Step plan_look_up(Format from, std::size_t target_size, const void* table) {
  return {.kernel = Kernel::look_up,
          .wide = target_size == 8,
          .source = describe_source(from),
          .target_size = target_size,
          .table = table};
}

Plan plan(const Conversion& cell) {
  const Rules rules = rules_of(cell);
  Plan steps{.from = cell.from,
             .input_size = element_size(cell.from),
             .raises_flags = rules.flags && !is_always_exact(cell)};
  if (!is_specialised(cell, rules)) {
    if (cell.from == Format::hif8) steps.preparation = plan_hif8_values();
    steps.result = plan_general(cell, rules);
    plan_shortcut(cell, rules, steps.result);
  } else if (const auto kernel = direct_kernel(cell.from, cell.to)) {
    steps.result = make_step(cell, rules, *kernel);
  } else {
    steps.preparation = plan_preparation(cell.from, cell.to);
    steps.result = plan_after_preparation(cell, rules);
  }
  return steps;
}

}  // namespace castcheck::impl
