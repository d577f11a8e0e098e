#include "impl/plan.h"

#include "impl/value_tables.h"
#include "model/format.h"

namespace castcheck::impl {
namespace {

constexpr std::uint64_t bit(int index) { return std::uint64_t{1} << index; }

constexpr bool is_fixed_field(Format format) { return is_plain_float(format); }

constexpr bool is_ieee(Format format) { return has_ieee_nans(format); }

constexpr bool is_f32_or_f64(Format format) {
  return format == Format::f32 || format == Format::f64;
}

constexpr std::uint64_t sign_bit(Format format) {
  const bool has_sign = is_float(format) ? format != Format::e8m0 : is_signed_integer(format);
  return has_sign ? bit(info(format).bits - 1) : 0;
}

constexpr std::uint64_t magnitude_mask(Format format) {
  return code_mask(format) & ~sign_bit(format);
}

// In a format that has infinity or NaN, the next rank is what lies beyond the finite values.
constexpr std::uint64_t largest_rank(Format format) {
  if (format == Format::hif8) return (15 + kHif8Bias) << kHif8RankBits;
  switch (info(format).nan) {
    case NanKind::ieee: return magnitude_mask(format) - bit(info(format).mantissa_bits);
    case NanKind::ones: return magnitude_mask(format) - 1;
    default: return magnitude_mask(format);
  }
}

constexpr std::uint64_t canonical_nan(Format format) {
  switch (info(format).nan) {
    case NanKind::ieee: return largest_rank(format) + 1 + bit(info(format).mantissa_bits - 1);
    case NanKind::ones: return magnitude_mask(format);
    default: return sign_bit(format);
  }
}

// The kernel that converts the pair in one pass, if there is one.
std::optional<Kernel> direct_kernel(Format from, Format to) {
  if (to == Format::boolean) return Kernel::to_bool;
  if (!is_float(from)) {
    if (is_integer(to)) return Kernel::integer_to_integer;
    if (to != Format::hif8) return Kernel::integer_to_float;
    return std::nullopt;
  }
  if (rounds_to_integral(from, to)) return Kernel::to_integral;
  if (is_fixed_field(from) && is_f32_or_f64(to) && info(from).bits < info(to).bits) {
    return Kernel::widen;
  }
  if (from == Format::e8m0 && to == Format::f32) return Kernel::from_e8m0;
  if (!is_ieee(from)) return std::nullopt;
  if (is_integer(to)) return Kernel::float_to_integer;
  if (is_fixed_field(to)) {
    if (info(to).mantissa_bits < info(from).mantissa_bits && info(to).bias <= info(from).bias) {
      return Kernel::narrow;
    }
  }
  if (to == Format::hif8 && from == Format::f32) return Kernel::to_hif8;
  if (to == Format::e8m0 && is_f32_or_f64(from)) return Kernel::to_e8m0;
  return std::nullopt;
}

Shortcut find_shortcut(const Conversion& cell, Kernel kernel) {
  if (kernel == Kernel::widen && cell.to == Format::f32) {
    if (cell.from == Format::f16) return Shortcut::f16_to_f32;
    if (cell.from == Format::bf16) return Shortcut::bf16_to_f32;
    if (info(cell.from).bits <= 8 && !(cell.saturate && has_infinity(cell.from))) {
      return Shortcut::byte_to_f32;
    }
  }
  if (cell.from == Format::f32 && cell.to == Format::f64) return Shortcut::f32_to_f64;
  if (kernel == Kernel::integer_to_float && cell.to == Format::f64 && info(cell.from).bits <= 32) {
    return Shortcut::integer_to_f64;
  }
  if (kernel == Kernel::narrow && cell.from == Format::f32) {
    if (cell.to == Format::f16) return Shortcut::f32_to_f16;
    const bool plain = cell.round == Round::rint && !cell.saturate;
    if (cell.to == Format::bf16) return plain ? Shortcut::f32_to_plain_bf16 : Shortcut::f32_to_bf16;
  }
  if (kernel == Kernel::float_to_integer && cell.from == Format::f32 && info(cell.to).bits == 64) {
    return Shortcut::f32_to_64_bits;
  }
  if (cell.round != Round::rint) return Shortcut::none;
  if (kernel == Kernel::float_to_integer && cell.from == Format::f32 && info(cell.to).bits <= 8) {
    return Shortcut::f32_to_byte;
  }
  if (kernel != Kernel::narrow || !is_f32_or_f64(cell.from)) return Shortcut::none;
  return Shortcut::narrow_by_addition;
}

// A mode, seen from the magnitude of an input of one sign.
enum class Direction : std::uint8_t { nearest_even, nearest_away, away, toward_zero, odd };

Direction direction(const Conversion& cell, bool negative) {
  const bool e8m0 = cell.to == Format::e8m0;
  if (e8m0) negative = false;
  switch (cell.round) {
    case Round::rint: return e8m0 ? Direction::nearest_away : Direction::nearest_even;
    case Round::floor: return negative ? Direction::away : Direction::toward_zero;
    case Round::ceil: return negative ? Direction::toward_zero : Direction::away;
    case Round::trunc: return Direction::toward_zero;
    case Round::odd: return Direction::odd;
    default: return Direction::nearest_away;  // also `hybrid`, wherever it does not differ
  }
}

template <class Function>
BySign for_each_sign(const Conversion& cell, Function function) {
  return {function(direction(cell, false)), function(direction(cell, true))};
}

Source describe_source(Format format) {
  const FormatInfo& source = info(format);
  return {.size = element_size(format),
          .sign_bit = sign_bit(format),
          .value_mask = is_float(format) ? magnitude_mask(format) : code_mask(format),
          .bits = source.bits,
          .mantissa_bits = source.mantissa_bits,
          .bias = source.bias,
          .infinity = is_ieee(format) ? largest_rank(format) + 1 : ~std::uint64_t{0}};
}

Rounding describe_rounding(const Conversion& cell, bool wide) {
  const std::uint64_t half = bit(wide ? 63 : 31);
  const auto threshold = [half](Direction toward) -> std::uint64_t {
    switch (toward) {
      case Direction::nearest_even: return half;
      case Direction::nearest_away: return half - 1;
      case Direction::toward_zero: return ~std::uint64_t{0};
      default: return 0;  // under `odd`, an odd rank wraps this around to "never"
    }
  };
  const Direction positive = direction(cell, false);
  return {.threshold = for_each_sign(cell, threshold),
          .parity_mask = positive == Direction::nearest_even || positive == Direction::odd,
          .mode = cell.round};
}

// The source magnitudes from which rounding, with no lower limit on the exponent, reaches the
// target's least normal.
BySign tininess_thresholds(const Conversion& cell) {
  const FormatInfo& source = info(cell.from);
  const bool hif8 = cell.to == Format::hif8;
  const int exponent = source.bias + (hif8 ? -15 : 1 - info(cell.to).bias);
  const int dropped_bits = source.mantissa_bits - (hif8 ? 1 : info(cell.to).mantissa_bits);
  const std::uint64_t least_normal = static_cast<std::uint64_t>(exponent) << source.mantissa_bits;
  // The source's subnormals are spaced twice as widely as a binade of its own would be there.
  const std::uint64_t spacing = bit(exponent == 1 ? dropped_bits - 1 : dropped_bits);
  return for_each_sign(cell, [=](Direction toward) {
    if (toward == Direction::away) return least_normal - spacing + 1;
    if (toward == Direction::toward_zero || toward == Direction::odd) return least_normal;
    return least_normal - spacing / 2;
  });
}

FloatTarget describe_float_target(const Conversion& cell, Kernel kernel) {
  const Format to = cell.to;
  const bool ascend = cell.profile == Profile::ascend;
  const bool hif8 = to == Format::hif8;
  const bool e8m0 = to == Format::e8m0;
  const bool clamps = cell.saturate || !has_nan(to) || (e8m0 && ascend);
  const bool keeps_nan = has_nan(to) && (e8m0 || !(ascend && cell.saturate));

  const std::uint64_t largest = largest_rank(to);
  const std::uint64_t rank_step = hif8 ? bit(kHif8RankBits - 1) : 1;
  const std::uint64_t beyond = clamps ? largest : largest + rank_step;
  const auto overflow = [=](Direction toward) {
    return toward == Direction::toward_zero || toward == Direction::odd ? largest : beyond;
  };

  FloatTarget target{.mantissa_bits = info(to).mantissa_bits,
                     .bias = info(to).bias,
                     .sign_bit = sign_bit(to),
                     .unsigned_below = !has_negative_zero(to),
                     .largest = largest,
                     .overflow = for_each_sign(cell, overflow),
                     .infinity = beyond,
                     .infinity_flags = has_infinity(to) && !clamps ? Flags{0} : kInvalid};
  if (kernel == Kernel::narrow || kernel == Kernel::to_hif8) {
    target.tiny_below = tininess_thresholds(cell);
  }
  if (keeps_nan) {
    const std::uint64_t nan = canonical_nan(to);
    target.nan = {nan, has_negative_zero(cell.from) ? nan | sign_bit(to) : nan};
    target.quiet_mask =
        is_ieee(cell.from) ? bit(info(cell.from).mantissa_bits - 1) : code_mask(cell.from);
  }
  return target;
}

IntegerTarget describe_integer_target(const Conversion& cell) {
  return {.code_mask = code_mask(cell.to),
          .limit = {magnitude_mask(cell.to), sign_bit(cell.to)},
          .saturate = cell.saturate};
}

Widening describe_widening(Format from) {
  const std::uint64_t magnitude = magnitude_mask(from);
  switch (info(from).nan) {
    case NanKind::ieee: return {.nan_mask = magnitude, .nan_above = largest_rank(from) + 1};
    case NanKind::negzero:  // flipping the magnitude makes NaN the greatest code
      return {.nan_mask = code_mask(from), .nan_flip = magnitude, .nan_above = code_mask(from) - 1};
    default: return {.nan_mask = magnitude, .nan_above = largest_rank(from)};
  }
}

Step make_step(const Conversion& cell, Kernel kernel) {
  const bool wide =
      kernel != Kernel::to_hif8 && (info(cell.from).bits == 64 || info(cell.to).bits == 64);
  Step step{.kernel = kernel,
            .shortcut = find_shortcut(cell, kernel),
            .wide = wide,
            .source = describe_source(cell.from),
            .target_size = element_size(cell.to),
            .rounding = describe_rounding(cell, wide)};
  if (is_float(cell.to)) step.to_float = describe_float_target(cell, kernel);
  if (is_integer(cell.to)) step.to_integer = describe_integer_target(cell);
  if (kernel == Kernel::widen) step.widening = describe_widening(cell.from);
  if (kernel == Kernel::to_bool) {
    if (!has_negative_zero(cell.from)) step.source.value_mask = code_mask(cell.from);
    step.always_true = cell.from == Format::e8m0;
  }
  return step;
}

// Makes a step from f64 read folded inputs. They are a float format with 20 mantissa bits, which is
// plenty for hif8, and they double the elements per vector.
void fold_source(Step& step) {
  Source& source = step.source;
  FloatTarget& target = step.to_float;
  source.size -= 4;
  source.bits -= 32;
  source.mantissa_bits -= 32;
  source.value_mask >>= 32;
  for (std::uint64_t* code : {&source.sign_bit, &source.infinity, &target.quiet_mask,
                              &target.tiny_below.positive, &target.tiny_below.negative}) {
    *code = *code >> 32 | ((*code & 0xFFFFFFFF) != 0 ? 1 : 0);
  }
}

}  // namespace

Step plan_look_up(Format from, std::size_t target_size, const void* table) {
  return {.kernel = Kernel::look_up,
          .wide = target_size == 8,
          .source = describe_source(from),
          .target_size = target_size,
          .table = table};
}

std::optional<Step> plan_preparation(const Conversion& cell) {
  if (direct_kernel(cell.from, cell.to)) return std::nullopt;
  if (cell.from == Format::hif8) return plan_look_up(cell.from, 4, kHif8Values.data());
  const Conversion to_f32{cell.from, Format::f32};
  if (cell.from == Format::e8m0) return make_step(to_f32, Kernel::from_e8m0);
  if (cell.from == Format::f64) return make_step(to_f32, Kernel::fold_f64);
  if (!is_float(cell.from)) return make_step(to_f32, Kernel::clamp_integer);
  Step step = make_step(to_f32, Kernel::widen);
  if (is_ieee(cell.from)) {
    step.to_float.nan = {kF32Infinity, kF32Infinity | sign_bit(Format::f32)};
    step.widening.payload_mask = bit(info(Format::f32).mantissa_bits) - 1;
  }
  return step;
}

Step plan_result(const Conversion& cell) {
  if (const auto kernel = direct_kernel(cell.from, cell.to)) return make_step(cell, *kernel);
  Conversion rest = cell;
  rest.from = info(cell.from).bits == 64 ? Format::f64 : Format::f32;
  // f32 to itself would round to an integral value. Widening by no bits only replaces the specials.
  Step step = make_step(rest, cell.to == Format::f32
                                  ? Kernel::widen
                                  : direct_kernel(Format::f32, cell.to).value_or(Kernel::widen));
  if (rest.from == Format::f64) fold_source(step);
  if (cell.from == Format::f16) step.rounding.hybrid_offset = bit(30);
  return step;
}

}  // namespace castcheck::impl
