// The table of results for a float target.
#include "harness/checks/proof/golden/parts.h"

namespace castcheck::verilog {
namespace {

class FloatCodes {
 public:
  explicit FloatCodes(Format format) : to_(info(format)), bits_(magnitude_bits(format)) {}

  std::string code(const std::string& sign, const std::string& magnitude) const {
    return joined({has_sign(to_) ? sign : "", magnitude, literal(to_.padding_bits, 0)});
  }
  std::string zero(const std::string& sign) const {
    return code(has_negative_zero(to_.format) ? sign : truth(false), literal(bits_, 0));
  }
  std::string largest(const std::string& sign) const {
    return code(sign, literal(bits_, largest_magnitude(to_.format)));
  }
  std::string nan(const std::string& sign) const {
    if (to_.nan == NanKind::negzero) return code(truth(true), literal(bits_, 0));
    const int zeros = to_.nan == NanKind::ieee ? to_.mantissa_bits - 1 : 0;
    return code(sign, literal(bits_, ones(bits_) - ones(zeros)));
  }
  std::string beyond() const {
    if (to_.infinity) return code("minus", literal(bits_, largest_magnitude(to_.format) + 1));
    return has_nan(to_.format) ? nan("minus") : largest("minus");
  }
  std::string nan_of_ones() const {
    return to_.nan == NanKind::ieee ? code(truth(false), literal(bits_, ones(bits_)))
                                    : nan(truth(false));
  }
  std::string nan_with_payload(const FormatInfo& from) const {
    if (from.nan != NanKind::ieee || to_.nan != NanKind::ieee) return nan("minus");
    const int kept = std::min(from.mantissa_bits, to_.mantissa_bits) - 1;
    return code("minus", joined({literal(to_.exponent_bits + 1, ones(to_.exponent_bits + 1)),
                                 slice("rank", from.mantissa_bits - 1 - kept, kept),
                                 literal(to_.mantissa_bits - 1 - kept, 0)}));
  }

 private:
  const FormatInfo& to_;
  int bits_;
};

Rule float_rule_for_nan(const Golden& g, const FloatCodes& codes) {
  const std::string positive = truth(false);
  if (g.rules.nan == NanRule::zero)
    return {"NaN gives +0", "is_nan", codes.zero(positive), "INVALID"};
  if (!has_nan(g.cell.to)) {
    return {"The target has no NaN", "is_nan",
            g.rules.nan_missing == NanMissing::max ? codes.largest(positive) : codes.zero(positive),
            "INVALID", truth(g.rules.nan_missing == NanMissing::open)};
  }
  Rule rule{"NaN stays NaN", "is_nan", codes.nan("minus"), "is_signalling ? INVALID : NONE"};
  if (g.rules.nan == NanRule::positive) rule.out = codes.nan(positive);
  if (g.rules.nan == NanRule::ones) rule.out = codes.nan_of_ones();
  if (g.rules.nan == NanRule::payload) rule.out = codes.nan_with_payload(info(g.cell.from));
  return rule;
}

Rule float_rule_for_infinity(const Golden& g, const FloatCodes& codes) {
  const InfinityRule rule = g.rules.infinity;
  if (rule == InfinityRule::largest || (rule == InfinityRule::usual && g.cell.saturate))
    return {"Infinity is clamped", "is_infinite", codes.largest("minus"), "INVALID"};
  return {"Infinity", "is_infinite", codes.beyond(), has_infinity(g.cell.to) ? "NONE" : "INVALID"};
}

Rule float_rule_near_zero(const Golden& g, const FloatCodes& codes) {
  if (has_zero(g.cell.to)) return {"Zero", "reads_as_zero", codes.zero("minus"), "NONE"};
  const bool gives_nan = g.rules.below_least == BelowLeast::nan && has_nan(g.cell.to);
  return {"The target has no zero", "reads_as_zero || below_normal",
          gives_nan ? codes.nan(truth(false)) : codes.zero(truth(false)),
          "reads_as_zero ? INVALID : UNDERFLOW | INEXACT",
          truth(g.rules.below_least == BelowLeast::open)};
}

void add_overflow_rules(Golden& g, const FloatCodes& codes) {
  const Round mode = g.cell.round;
  const bool clamps = g.cell.saturate || g.rules.overflow == OverflowRule::largest;
  const bool is_directed = mode == Round::floor || mode == Round::ceil;
  if (!clamps && mode != Round::trunc && mode != Round::odd) {
    const char* const outward = !is_directed           ? ""
                                : mode == Round::floor ? " && minus"
                                                       : " && !minus";
    g.table.push_back({"Overflow goes beyond the largest value", std::string("overflows") + outward,
                       codes.beyond(), "OVERFLOW | INEXACT"});
    if (!is_directed) return;
  }
  const bool has_beyond = has_nan(g.cell.to) || has_infinity(g.cell.to);
  g.table.push_back(
      {"Overflow stops at the largest value", "overflows", codes.largest("minus"),
       "OVERFLOW | INEXACT",
       truth(!clamps && has_beyond && g.rules.overflow == OverflowRule::inward_open)});
}

// The magnitude is converted, and only the flags and the openness tell of the sign.
void account_for_lost_sign(Golden& g) {
  g.bit("loses_sign",
        has_zero(g.cell.to) ? "negative && !is_nan && !reads_as_zero" : "negative && !is_nan");
  for (Rule& rule : g.table) {
    rule.flags = fmt::format("loses_sign ? INVALID : {}", rule.flags);
    if (g.rules.negative == NegativeRule::open) rule.is_open = "loses_sign || " + rule.is_open;
  }
}

}  // namespace

void write_into_float(Golden& golden) {
  const Format to = golden.cell.to;
  // The target's bits, and two more to judge tininess by.
  write_decoder(golden, to == Format::hif8 ? 4 : info(to).mantissa_bits + 3);
  golden.bit("minus", has_sign(to) ? "negative" : truth(false));
  write_float_rounding(golden);

  const FloatCodes codes(to);
  std::vector<Rule>& table = golden.table;
  if (has_nan(golden.cell.from)) table.push_back(float_rule_for_nan(golden, codes));
  if (has_infinity(golden.cell.from)) table.push_back(float_rule_for_infinity(golden, codes));
  table.push_back(float_rule_near_zero(golden, codes));
  if (const FlushOut flush = golden.rules.flush_out; flush != FlushOut::off) {
    table.push_back({"A tiny result is flushed", "is_tiny", codes.zero("minus"),
                     flush == FlushOut::underflow ? "UNDERFLOW" : "UNDERFLOW | INEXACT"});
  }
  add_overflow_rules(golden, codes);
  table.push_back(
      {"The rounded number", "",
       codes.code(has_negative_zero(to) ? "minus" : "minus && magnitude != 0", "magnitude"),
       golden.shows_inexact ? "!inexact ? NONE : is_tiny ? UNDERFLOW | INEXACT : INEXACT"
                            : "NONE"});
  if (!has_sign(to)) account_for_lost_sign(golden);
}

}  // namespace castcheck::verilog
