// The table of results for an integer target, and for bool.
#include "harness/checks/proof/golden/parts.h"

namespace castcheck::verilog {
namespace {

struct IntegerLimits {
  std::uint64_t least;  // as a magnitude, which in two's complement is its code too
  std::uint64_t most;
};

IntegerLimits integer_limits(Format format) {
  const int bits = info(format).bits;
  if (!is_signed_integer(format)) return {0, ones(bits)};
  return {ones(bits - 1) + 1, ones(bits - 1)};
}

// `rounded` has `bits` + 1 bits.
std::string lies_outside(Format format, int bits) {
  const IntegerLimits limits = integer_limits(format);
  return fmt::format("is_huge || rounded > (minus ? {} : {})", literal(bits + 1, limits.least),
                     literal(bits + 1, limits.most));
}

Rule integer_rule_for_nan(const Golden& g) {
  const int bits = info(g.cell.to).bits;
  const NanToInt rule = g.rules.nan_to_int;
  const std::uint64_t code = rule == NanToInt::max   ? integer_limits(g.cell.to).most
                             : rule == NanToInt::msb ? ones(bits - 1) + 1
                                                     : 0;
  return {"NaN", "is_nan", literal(bits, code), "INVALID", truth(rule == NanToInt::open)};
}

IntOverflow overflow_rule(const Golden& g) {
  if (g.cell.saturate) return IntOverflow::clamp;
  if (!is_float(g.cell.from)) return IntOverflow::wrap;
  const bool is_wide = info(g.cell.to).bits >= 32;
  return g.rules.int_overflow == IntOverflow::via_i32 && is_wide ? IntOverflow::clamp
                                                                 : g.rules.int_overflow;
}

Rule integer_rule_out_of_range(const Golden& g, IntOverflow rule) {
  const int bits = info(g.cell.to).bits;
  const IntegerLimits limits = integer_limits(g.cell.to);
  const std::string nearer_limit =
      fmt::format("minus ? {} : {}", literal(bits, limits.least), literal(bits, limits.most));
  std::string out = fmt::format("is_infinite ? ({}) : low_bits", nearer_limit);
  if (rule == IntOverflow::clamp) out = nearer_limit;
  if (rule == IntOverflow::indefinite)
    out = literal(bits, is_signed_integer(g.cell.to) ? limits.least : limits.most);
  if (rule == IntOverflow::via_i32)
    out = fmt::format("is_infinite || outside_i32 ? {{{}{{!minus}}}} : low_bits", bits);
  return {"Out of range", "is_infinite || overflows", out, "INVALID",
          truth(rule == IntOverflow::open)};
}

}  // namespace

void write_into_integer(Golden& golden) {
  const int bits = info(golden.cell.to).bits;
  const IntOverflow rule = overflow_rule(golden);
  const int whole_bits = rule == IntOverflow::via_i32 ? 32 : bits;
  write_decoder(golden, 1);
  golden.bit("minus", "negative");
  write_cut(golden, plus("binade", 1), whole_bits);
  write_position(golden);
  write_choice(golden, "whole[0]");
  golden.vector("rounded", whole_bits + 1, "{1'b0, whole} + " + widened("up", 1, whole_bits + 1));
  golden.bit("is_huge", "binade >= " + exponent(whole_bits));
  golden.bit("overflows", lies_outside(golden.cell.to, whole_bits));
  if (rule == IntOverflow::via_i32)
    golden.bit("outside_i32", lies_outside(Format::i32, whole_bits));
  golden.vector("low_bits", bits, fmt::format("minus ? -{0} : {0}", slice("rounded", 0, bits)));
  golden.bit("below_normal", truth(false));

  if (has_nan(golden.cell.from)) golden.table.push_back(integer_rule_for_nan(golden));
  golden.table.push_back({"Zero", "reads_as_zero", literal(bits, 0), "NONE"});
  golden.table.push_back(integer_rule_out_of_range(golden, rule));
  golden.table.push_back({"The rounded integer", "", "low_bits",
                          golden.shows_inexact ? "inexact ? INEXACT : NONE" : "NONE"});
}

void write_into_bool(Golden& golden) {
  write_decoder(golden, 2);
  golden.section("Only 1 is exact.");
  golden.bit("inexact", fmt::format("negative || binade != {} || {} != 0", exponent(0),
                                    slice("normal", 0, golden.precision - 1)));
  for (const char* never : {"overflows", "below_normal", "half", "sticky"})
    golden.bit(never, truth(false));
  golden.table.push_back({"Everything but zero is true", "", "!reads_as_zero", "NONE"});
}

}  // namespace castcheck::verilog
