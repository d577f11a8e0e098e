// The conversion rules, one function for each row of the tables in docs/formats.md and
// docs/profiles.md.
#include "model/cells.h"
#include "model/format.h"
#include "reference/encode.h"
#include "reference/placement.h"

namespace castcheck::reference {
namespace {

using Kind = Placement::Kind;

bool is_nan(const Placement& x) {
  return x.kind == Kind::quiet_nan || x.kind == Kind::signalling_nan;
}

Flags raise_if(bool condition, Flags flags) { return condition ? flags : 0; }

// Every rank of such a format is a power of two, and none is more even than another.
bool ties_go_up(Format to) { return !has_zero(to) && info(to).mantissa_bits == 0; }

bool rounds_up(const Conversion& c, const Placement& x) {
  if (c.round == Round::hybrid) return x.hybrid_takes_upper;
  if (x.position == Position::on_lower) return false;
  if (c.round == Round::stochastic) return x.random != 0;
  if (takes_random_bits(c.round))
    return (x.random & random_mask(c.round)) >= flip_point(c.round, x.fraction);
  if (c.round == Round::rint && x.position == Position::midpoint && ties_go_up(c.to)) return true;
  return takes_upper(c.round, x.position, x.negative, x.lower_rank_is_odd);
}

const char* rounding_rule(const Conversion& c, const Placement& x, bool up) {
  if (c.round == Round::hybrid && x.kind != Kind::zero) {
    if (x.hybrid_rule == HybridRule::flush) return "hybrid gives zero below 2^-23";
    if (x.hybrid_rule == HybridRule::as_round) return "from 2^-3 up to 16, hybrid is round";
    return up ? "hybrid takes the larger magnitude: the fraction reaches its threshold"
              : "hybrid takes the smaller magnitude: the fraction is under its threshold";
  }
  if (x.position == Position::on_lower) return "the target has this value";
  const bool tie = x.position == Position::midpoint;
  switch (c.round) {
    case Round::rint:
      if (!tie) return "rint takes the nearer neighbour";
      if (c.to == Format::e8m0) return "into e8m0, rint sends a tie to the larger magnitude";
      return ties_go_up(c.to) ? "among powers of two, rint sends a tie to the larger magnitude"
                              : "rint sends a tie to the even rank";
    case Round::round:
      return tie ? "round sends a tie to the larger magnitude" : "round takes the nearer neighbour";
    case Round::floor: return "floor takes the neighbour toward -infinity";
    case Round::ceil: return "ceil takes the neighbour toward +infinity";
    case Round::trunc: return "trunc takes the smaller magnitude";
    case Round::odd: return "odd takes the odd rank, however near the other is";
    case Round::stochastic: return "stochastic takes either neighbour, the nearer more often";
    default:
      return up ? "the random bits carry the fraction over, to the larger magnitude"
                : "the random bits leave the fraction short, at the smaller magnitude";
  }
}

CaseClass class_in_range(const Placement& x, bool inexact) {
  if (x.kind == Kind::zero) return CaseClass::zero;
  if (x.below_least_normal) return CaseClass::tiny;
  if (x.position == Position::midpoint) return CaseClass::tie;
  return inexact ? CaseClass::rounded : CaseClass::exact;
}

// What stands beyond the largest finite value.
std::uint64_t beyond(Format to, bool negative) {
  if (has_infinity(to)) return infinity_code(to, negative);
  return has_nan(to) ? nan_code(to, negative) : largest_code(to, negative);
}

Conclusion nan_into_float(const Conversion& c, const Rules& rules, const Placement& x) {
  const Result zero{0, kInvalid, CaseClass::nan};
  if (rules.nan == NanRule::zero && has_nan(c.to)) {
    return {zero, c.profile == Profile::ascend ? "in ascend, saturation turns NaN into +0"
                                               : "the profile turns NaN into +0"};
  }
  if (!has_nan(c.to)) {
    const NanMissing rule = rules.nan == NanRule::zero ? NanMissing::zero : rules.nan_missing;
    if (rule == NanMissing::max) {
      return {{largest_code(c.to, false), kInvalid, CaseClass::nan},
              "the target has no NaN, and the profile gives the largest value"};
    }
    return {{0, kInvalid, CaseClass::nan, rule == NanMissing::open},
            "the target has no NaN, so NaN gives +0"};
  }
  const auto nan = [&](bool negative, std::uint64_t payload) {
    return Result{nan_code(c.to, negative, payload),
                  raise_if(x.kind == Kind::signalling_nan, kInvalid), CaseClass::nan};
  };
  switch (rules.nan) {
    case NanRule::positive: return {nan(false, 0), "NaN gives the positive canonical NaN"};
    case NanRule::ones:
      return {nan(false, ~std::uint64_t{0}), "NaN gives the positive NaN with every bit set"};
    case NanRule::payload:
      return {nan(x.negative, x.payload), "NaN keeps its sign and what fits of its payload"};
    default: return {nan(x.negative, 0), "NaN stays NaN"};
  }
}

const char* clamping_rule(const Conversion& c) {
  return c.profile == Profile::ascend ? "in ascend, e8m0 clamps whatever the saturation"
                                      : "the profile clamps whatever the saturation";
}

Conclusion infinity_into_float(const Conversion& c, const Rules& rules, const Placement& x) {
  if (rules.infinity == InfinityRule::usual ? c.saturate
                                            : rules.infinity == InfinityRule::largest) {
    return {{largest_code(c.to, x.negative), kInvalid, CaseClass::infinity},
            c.saturate ? "saturation clamps infinity to the largest value" : clamping_rule(c)};
  }
  return {{beyond(c.to, x.negative), raise_if(!has_infinity(c.to), kInvalid), CaseClass::infinity},
          "infinity gives the target's infinity, else its NaN, else its largest value"};
}

Conclusion overflow_into_float(const Conversion& c, const Rules& rules, const Placement& x) {
  Result result{largest_code(c.to, x.negative), kOverflow | kInexact, CaseClass::overflow};
  if (c.saturate) return {result, "the rounded value overflows, and saturation clamps it"};
  if (rules.overflow == OverflowRule::largest) return {result, clamping_rule(c)};

  if (c.round == Round::rint || c.round == Round::round || c.round == Round::hybrid ||
      is_stochastic(c.round) || is_away_from_zero(c.round, x.negative)) {
    result.bits = beyond(c.to, x.negative);
    return {result, "overflow gives the target's infinity, else its NaN, else its largest value"};
  }
  result.open =
      rules.overflow == OverflowRule::inward_open && (has_nan(c.to) || has_infinity(c.to));
  return {result, "overflow by a mode that does not round away from zero gives the largest value"};
}

Conclusion below_least(const Conversion& c, const Rules& rules, const Placement& x) {
  Result result{0, x.kind == Kind::zero ? kInvalid : Flags{kUnderflow | kInexact},
                class_in_range(x, true), rules.below_least == BelowLeast::open};
  if (rules.below_least == BelowLeast::nan && has_nan(c.to)) {
    result.bits = nan_code(c.to, false);
    return {result, "the target has no zero, and the profile gives NaN below its least value"};
  }
  return {result, c.to == Format::e8m0
                      ? "into e8m0, anything below 2^-127 gives 00"
                      : "the target has no zero, so anything below its least value gives that"};
}

bool is_tiny(const Conversion& c, const Rules& rules, const Placement& x) {
  if (!x.below_least_normal || rounds_to_integral(c.from, c.to)) return false;
  const FormatInfo& to = info(c.to);
  const bool has_no_mantissa = to.encoding == Encoding::fixed_field && to.mantissa_bits == 0;
  if (rules.tininess == Tininess::before || has_no_mantissa) return true;
  // The value under a power of two has an odd significand. With low=zero the least normal is odd.
  return !takes_upper(c.round, x.approach_to_normal, x.negative, to.low == Low::subnormal);
}

// Of anything but NaN, with a sign that the target can show.
Conclusion number_into_float(const Conversion& c, const Rules& rules, const Placement& x) {
  if (x.kind == Kind::infinity) return infinity_into_float(c, rules, x);
  if ((x.kind == Kind::zero || x.below_least_normal) && !has_zero(c.to))
    return below_least(c, rules, x);
  const bool tiny = is_tiny(c, rules, x);
  if (tiny && rules.flush_out != FlushOut::off) {
    const Flags flags =
        kUnderflow | raise_if(rules.flush_out == FlushOut::underflow_inexact, kInexact);
    return {{encode(c.to, x.negative, 0), flags, CaseClass::tiny},
            "the profile flushes a tiny result to zero"};
  }

  const bool up = rounds_up(c, x);
  const Neighbour& rounded = up ? x.upper : x.lower;
  if (rounded.out_of_range) return overflow_into_float(c, rules, x);

  const bool inexact = up || x.position != Position::on_lower;
  const Flags flags = raise_if(inexact, kInexact) | raise_if(inexact && tiny, kUnderflow);
  return {{rounded.code, flags, class_in_range(x, inexact)}, rounding_rule(c, x, up)};
}

Conclusion into_float(const Conversion& c, const Rules& rules, const Placement& x) {
  if (is_nan(x)) return nan_into_float(c, rules, x);
  if (!x.negative || has_sign(c.to)) return number_into_float(c, rules, x);

  Placement magnitude = x;
  magnitude.negative = false;
  Conclusion conclusion = number_into_float(c, rules, magnitude);
  if (x.kind == Kind::zero && has_zero(c.to)) return conclusion;
  conclusion.result.flags = kInvalid;
  conclusion.result.open |= rules.negative == NegativeRule::open;
  return conclusion;
}

Conclusion nan_into_integer(const Conversion& c, const Rules& rules) {
  Result result{0, kInvalid, CaseClass::nan, rules.nan_to_int == NanToInt::open};
  if (rules.nan_to_int == NanToInt::max) {
    result.bits = largest_code(c.to, false);
    return {result, "NaN gives the largest integer"};
  }
  if (rules.nan_to_int == NanToInt::msb) {
    result.bits = std::uint64_t{1} << (info(c.to).bits - 1);
    return {result, "NaN gives the top bit alone"};
  }
  return {result, "NaN gives the integer 0"};
}

// Of an infinity, or of a number that rounds to `rounded`.
Conclusion out_of_integers(const Conversion& c, const Rules& rules, const Placement& x,
                           const Neighbour& rounded) {
  const bool infinite = x.kind == Kind::infinity;
  IntOverflow rule = is_float(c.from) ? rules.int_overflow : IntOverflow::wrap;
  if (c.saturate || (rule == IntOverflow::via_i32 && info(c.to).bits >= 32))
    rule = IntOverflow::clamp;
  Result result{largest_code(c.to, x.negative), kInvalid,
                infinite ? CaseClass::infinity : CaseClass::overflow, rule == IntOverflow::open};
  if (rule == IntOverflow::indefinite) {
    result.bits = largest_code(c.to, is_signed_integer(c.to));
    return {result, "out of range gives the least signed integer, or the largest unsigned one"};
  }
  if (rule == IntOverflow::via_i32) {
    const bool clamps = infinite || rounded.out_of_i32;
    result.bits = clamps ? largest_code(Format::i32, x.negative) & code_mask(c.to) : rounded.code;
    return {result, "out of range is clamped to i32, and then its low bits are kept"};
  }
  if (infinite) return {result, "infinity gives the nearer limit"};
  if (rule == IntOverflow::clamp) {
    return {result,
            c.saturate
                ? "the rounded integer is out of range, and saturation takes the nearer limit"
                : "the rounded integer is out of range, and the profile takes the nearer limit"};
  }
  result.bits = rounded.code;
  return {result, "the rounded integer is out of range, and its low bits are kept"};
}

Conclusion into_integer(const Conversion& c, const Rules& rules, const Placement& x) {
  if (is_nan(x)) return nan_into_integer(c, rules);
  const bool up = rounds_up(c, x);
  const Neighbour& rounded = up ? x.upper : x.lower;
  if (x.kind == Kind::infinity || rounded.out_of_range)
    return out_of_integers(c, rules, x, rounded);
  const bool inexact = x.position != Position::on_lower;
  return {{rounded.code, raise_if(inexact, kInexact), class_in_range(x, inexact)},
          rounding_rule(c, x, up)};
}

Conclusion into_bool(const Placement& x) {
  if (x.kind == Kind::zero) return {{0, 0, CaseClass::zero}, "either zero gives false"};
  const bool is_one = x.position == Position::on_lower && !x.lower.out_of_range;
  CaseClass case_class = is_one ? CaseClass::exact : CaseClass::rounded;
  if (x.kind == Kind::infinity) case_class = CaseClass::infinity;
  if (is_nan(x)) case_class = CaseClass::nan;
  return {{1, 0, case_class}, "everything but zero gives true"};
}

Conclusion into_any(const Conversion& c, const Rules& rules, const Placement& x) {
  if (c.to == Format::boolean) return into_bool(x);
  return is_float(c.to) ? into_float(c, rules, x) : into_integer(c, rules, x);
}

Conclusion flushed(const Conversion& c, const Rules& rules, const Placement& x) {
  const Placement zero{
      .lower = {encode(c.to, x.negative, 0)}, .kind = Kind::zero, .negative = x.negative};
  Result result = into_any(c, rules, zero).result;
  result.case_class = into_any(c, rules, x).result.case_class;
  return {result, "the profile reads a subnormal input as zero"};
}

}  // namespace

Conclusion conclude(const Conversion& conversion, const Rules& rules, const Placement& input) {
  Conclusion conclusion = rules.flush_in && input.subnormal_input
                              ? flushed(conversion, rules, input)
                              : into_any(conversion, rules, input);
  if (!rules.flags) conclusion.result.flags = 0;
  return conclusion;
}

Result convert(const Conversion& conversion, std::uint64_t input) {
  require_no_random_bits(conversion);
  return conclude(conversion, place(conversion.from, conversion.to, input)).result;
}

Result convert_stochastic(const Conversion& conversion, std::uint64_t input, std::uint32_t random) {
  require_given_bits(conversion);
  Placement placed = place(conversion.from, conversion.to, input);
  placed.random = random;
  return conclude(conversion, placed).result;
}

}  // namespace castcheck::reference
