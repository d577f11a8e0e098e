#include "impl/target_codes.h"

namespace castcheck::impl {
namespace {

bool has_beyond(Format to) { return has_nan(to) || has_infinity(to); }

BySign nan_codes(const Conversion& cell, const Rules& rules) {
  const Format to = cell.to;
  if (rules.nan == NanRule::zero) return {0, 0};
  if (!has_nan(to)) {
    const std::uint64_t code = rules.nan_missing == NanMissing::max ? largest_rank(to) : 0;
    return {code, code};
  }
  const bool all_ones = rules.nan == NanRule::ones && has_ieee_nans(to);
  const std::uint64_t nan = all_ones ? magnitude_mask(to) : canonical_nan(to);
  const bool keeps_sign = rules.nan != NanRule::positive && rules.nan != NanRule::ones;
  return {nan, keeps_sign && has_negative_zero(cell.from) ? nan | sign_bit(to) : nan};
}

}  // namespace

Direction direction(const Conversion& cell, bool negative) {
  if (is_unsigned_float(cell.to)) negative = false;
  switch (is_stochastic(cell.round) ? Round::rint : cell.round) {
    case Round::rint: {
      const bool powers_of_two = !has_zero(cell.to) && info(cell.to).mantissa_bits == 0;
      return powers_of_two ? Direction::nearest_away : Direction::nearest_even;
    }
    case Round::floor: return negative ? Direction::away : Direction::toward_zero;
    case Round::ceil: return negative ? Direction::toward_zero : Direction::away;
    case Round::trunc: return Direction::toward_zero;
    case Round::odd: return Direction::odd;
    default: return Direction::nearest_away;  // also `hybrid`, wherever it does not differ
  }
}

bool clamps_overflow(const Conversion& cell, const Rules& rules) {
  return cell.saturate || rules.overflow == OverflowRule::largest || !has_beyond(cell.to);
}

bool clamps_infinity(const Conversion& cell, const Rules& rules) {
  if (!has_beyond(cell.to)) return true;
  return rules.infinity == InfinityRule::usual ? cell.saturate
                                               : rules.infinity == InfinityRule::largest;
}

bool keeps_payload(const Conversion& cell, const Rules& rules) {
  return rules.nan == NanRule::payload && has_ieee_nans(cell.from) && has_ieee_nans(cell.to);
}

Source describe_source(Format format) {
  const FormatInfo& source = info(format);
  const bool fixed_infinity = source.infinity && source.encoding == Encoding::fixed_field;
  return {.size = element_size(format),
          .sign_bit = sign_bit(format),
          .value_mask = is_float(format) ? magnitude_mask(format) : code_mask(format),
          .bits = source.bits,
          .mantissa_bits = source.mantissa_bits,
          .bias = source.bias,
          .infinity = fixed_infinity ? largest_rank(format) + 1 : ~std::uint64_t{0}};
}

Widening describe_nans(Format from) {
  const std::uint64_t magnitude = magnitude_mask(from);
  const std::uint64_t code = unpadded_mask(from);
  switch (info(from).nan) {
    case NanKind::ieee: return {.nan_mask = magnitude, .nan_above = largest_rank(from) + 1};
    case NanKind::ones: return {.nan_mask = magnitude, .nan_above = magnitude - 1};
    case NanKind::negzero:  // flipping the magnitude makes NaN the greatest code
      return {.nan_mask = code, .nan_flip = magnitude, .nan_above = code - 1};
    default: return {};
  }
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

FloatTarget describe_float_target(const Conversion& cell, const Rules& rules) {
  const Format to = cell.to;
  const std::uint64_t largest = largest_rank(to);
  const std::uint64_t beyond = largest + (to == Format::hif8 ? bit(kHif8RankBits - 1) : 1);
  const auto overflow = [&](Direction toward) {
    const bool inward = toward == Direction::toward_zero || toward == Direction::odd;
    return inward || clamps_overflow(cell, rules) ? largest : beyond;
  };
  const bool clamps = clamps_infinity(cell, rules);
  FloatTarget target{.mantissa_bits = info(to).mantissa_bits,
                     .bias = info(to).bias,
                     .padding_bits = info(to).padding_bits,
                     .sign_bit = sign_bit(to),
                     .unsigned_below = !has_negative_zero(to),
                     .largest = largest,
                     .overflow = for_each_sign(cell, overflow),
                     .infinity = clamps ? largest : beyond,
                     .infinity_flags = has_infinity(to) && !clamps ? Flags{0} : kInvalid,
                     .nan = nan_codes(cell, rules)};
  if (has_nan(to) && rules.nan != NanRule::zero) {
    target.quiet_mask = has_ieee_nans(cell.from) ? bit(info(cell.from).mantissa_bits - 1)
                                                 : unpadded_mask(cell.from);
  }
  return target;
}

IntegerTarget describe_integer_target(const Conversion& cell, const Rules& rules) {
  const bool profile_clamps =
      rules.int_overflow == IntOverflow::clamp ||
      (rules.int_overflow == IntOverflow::via_i32 && info(cell.to).bits >= 32);
  return {.code_mask = code_mask(cell.to),
          .limit = {magnitude_mask(cell.to), sign_bit(cell.to)},
          .saturate = cell.saturate || (profile_clamps && is_float(cell.from))};
}

}  // namespace castcheck::impl
