// The conversion rules, one function for each row of the tables in docs/formats.md.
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

bool is_ieee(const Conversion& c) { return c.profile == Profile::ieee; }

Flags raise_if(bool condition, Flags flags) { return condition ? flags : 0; }

bool rounds_up(const Conversion& c, const Placement& x) {
  if (c.round == Round::hybrid) return x.hybrid_takes_upper;
  if (c.to == Format::e8m0) {
    // The sign is dropped first, and rint sends a tie to the larger magnitude.
    const Round mode = c.round == Round::rint ? Round::round : c.round;
    return takes_upper(mode, x.position, false, x.lower_rank_is_odd);
  }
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
      return c.to == Format::e8m0 ? "into e8m0, rint sends a tie to the larger magnitude"
                                  : "rint sends a tie to the even rank";
    case Round::round:
      return tie ? "round sends a tie to the larger magnitude" : "round takes the nearer neighbour";
    case Round::floor: return "floor takes the neighbour toward -infinity";
    case Round::ceil: return "ceil takes the neighbour toward +infinity";
    case Round::trunc: return "trunc takes the smaller magnitude";
    default: return "odd takes the odd rank, however near the other is";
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

bool always_clamps(const Conversion& c) { return c.to == Format::e8m0 && !is_ieee(c); }

Conclusion nan_into_float(const Conversion& c, const Placement& x) {
  if (!has_nan(c.to)) {
    return {{0, kInvalid, CaseClass::nan, is_ieee(c)}, "the target has no NaN, so NaN gives +0"};
  }
  if (c.saturate && !is_ieee(c) && c.to != Format::e8m0) {
    return {{0, kInvalid, CaseClass::nan}, "in ascend, saturation turns NaN into +0"};
  }
  const Flags flags = raise_if(x.kind == Kind::signalling_nan, kInvalid);
  return {{nan_code(c.to, x.negative), flags, CaseClass::nan}, "NaN stays NaN"};
}

Conclusion infinity_into_float(const Conversion& c, const Placement& x) {
  if (c.saturate || always_clamps(c)) {
    return {{largest_code(c.to, x.negative), kInvalid, CaseClass::infinity},
            c.saturate ? "saturation clamps infinity to the largest value"
                       : "in ascend, e8m0 clamps whatever the saturation"};
  }
  return {{beyond(c.to, x.negative), raise_if(!has_infinity(c.to), kInvalid), CaseClass::infinity},
          "infinity gives the target's infinity, else its NaN, else its largest value"};
}

Conclusion overflow_into_float(const Conversion& c, const Placement& x) {
  Result result{largest_code(c.to, x.negative), kOverflow | kInexact, CaseClass::overflow};
  if (c.saturate) return {result, "the rounded value overflows, and saturation clamps it"};
  if (always_clamps(c)) return {result, "in ascend, e8m0 clamps whatever the saturation"};

  const bool negative = x.negative && c.to != Format::e8m0;
  if (c.round == Round::rint || c.round == Round::round || c.round == Round::hybrid ||
      is_away_from_zero(c.round, negative)) {
    result.bits = beyond(c.to, negative);
    return {result, "overflow gives the target's infinity, else its NaN, else its largest value"};
  }
  result.open = !is_ieee(c) && has_nan(c.to);
  return {result, "overflow by a mode that does not round away from zero gives the largest value"};
}

// Judged after rounding. The last value under the least normal has an odd significand.
bool is_tiny(const Conversion& c, const Placement& x) {
  return x.below_least_normal && !takes_upper(c.round, x.approach_to_normal, x.negative, true);
}

Conclusion into_float(const Conversion& c, const Placement& x) {
  if (is_nan(x)) return nan_into_float(c, x);
  if (x.kind == Kind::infinity) return infinity_into_float(c, x);

  const bool up = rounds_up(c, x);
  const Neighbour& rounded = up ? x.upper : x.lower;
  if (rounded.out_of_range) return overflow_into_float(c, x);

  const bool inexact = up || x.position != Position::on_lower;
  const bool underflow = inexact && is_tiny(c, x) && !rounds_to_integral(c.from, c.to);
  const Flags flags = raise_if(inexact, kInexact) | raise_if(underflow, kUnderflow);
  return {{rounded.code, flags, class_in_range(x, inexact)}, rounding_rule(c, x, up)};
}

Conclusion into_e8m0(const Conversion& c, const Placement& x) {
  if (is_nan(x)) return nan_into_float(c, x);

  const bool below_least = x.kind == Kind::zero || x.below_least_normal;
  Conclusion conclusion = below_least
                              ? Conclusion{{0, kUnderflow | kInexact, class_in_range(x, true)},
                                           "into e8m0, anything below 2^-127 gives 00"}
                              : into_float(c, x);
  if (x.kind == Kind::zero || x.negative) conclusion.result.flags = kInvalid;
  conclusion.result.open = is_ieee(c) && (below_least || x.negative);
  return conclusion;
}

Conclusion into_integer(const Conversion& c, const Placement& x) {
  if (is_nan(x)) return {{0, kInvalid, CaseClass::nan, is_ieee(c)}, "NaN gives the integer 0"};
  if (x.kind == Kind::infinity) {
    return {
        {largest_code(c.to, x.negative), kInvalid, CaseClass::infinity, is_ieee(c) && !c.saturate},
        "infinity gives the nearer limit"};
  }

  const bool up = rounds_up(c, x);
  const Neighbour& rounded = up ? x.upper : x.lower;
  if (!rounded.out_of_range) {
    const bool inexact = x.position != Position::on_lower;
    return {{rounded.code, raise_if(inexact, kInexact), class_in_range(x, inexact)},
            rounding_rule(c, x, up)};
  }
  if (c.saturate) {
    return {{largest_code(c.to, x.negative), kInvalid, CaseClass::overflow},
            "the rounded integer is out of range, and saturation takes the nearer limit"};
  }
  return {{rounded.code, kInvalid, CaseClass::overflow, is_ieee(c) && is_float(c.from)},
          "the rounded integer is out of range, and its low bits are kept"};
}

Conclusion into_bool(const Placement& x) {
  if (x.kind == Kind::zero) return {{0, 0, CaseClass::zero}, "either zero gives false"};
  const bool is_one = x.position == Position::on_lower && !x.lower.out_of_range;
  CaseClass case_class = is_one ? CaseClass::exact : CaseClass::rounded;
  if (x.kind == Kind::infinity) case_class = CaseClass::infinity;
  if (is_nan(x)) case_class = CaseClass::nan;
  return {{1, 0, case_class}, "everything but zero gives true"};
}

}  // namespace

Conclusion conclude(const Conversion& conversion, const Placement& input) {
  if (conversion.to == Format::boolean) return into_bool(input);
  if (conversion.to == Format::e8m0) return into_e8m0(conversion, input);
  return is_float(conversion.to) ? into_float(conversion, input) : into_integer(conversion, input);
}

Result convert(const Conversion& conversion, std::uint64_t input) {
  require_exists(conversion);
  return conclude(conversion, place(conversion.from, conversion.to, input)).result;
}

}  // namespace castcheck::reference
