// The choice between two neighbours, for any target.
#include "harness/checks/proof/golden/parts.h"

namespace castcheck::verilog {
namespace {

std::string hybrid_choice(const Golden& g) {
  const int lowest = g.precision - 1 - info(g.cell.from).mantissa_bits;
  const std::string reaches =
      g.cell.from == Format::f32
          ? fmt::format("{} >= {}", fraction_of_steps(g, 14), slice("normal", lowest, 14))
          : fmt::format("{} >= {{{}, 1'b1}}", fraction_of_steps(g, 2), slice("normal", lowest, 1));
  return fmt::format("binade >= {} &&\n      (binade >= {} && binade < {} ? half : {})",
                     exponent(-23), exponent(-3), exponent(4), reaches);
}

}  // namespace

void write_cut(Golden& golden, const std::string& kept, int bits) {
  const int fraction_bits = golden.precision + 1;
  golden.section("Measure the number in steps of the target, with all of its fraction.");
  golden.number("kept", kept);
  golden.line("// Whatever is under half a step rounds alike.");
  golden.vector("shift", kExponentBits,
                fmt::format("kept < {0} ? {0} : {1}", exponent(0), plus("kept", 1)));
  golden.vector("steps", bits + fraction_bits,
                widened("normal", golden.precision, bits + fraction_bits) + " << shift");
  golden.vector("whole", bits, slice("steps", fraction_bits, bits));
}

std::string fraction_of_steps(const Golden& golden, int bits) {
  return slice("steps", golden.precision + 1 - bits, bits);
}

void write_position(Golden& golden) {
  golden.bit("half", fraction_of_steps(golden, 1));
  golden.bit("sticky", "|" + slice("steps", 0, golden.precision));
}

std::string takes_upper(Round mode, const std::string& half, const std::string& sticky,
                        const std::string& is_odd) {
  const std::string between = fmt::format("({} || {})", half, sticky);
  switch (mode) {
    case Round::rint: return fmt::format("{} && ({} || {})", half, sticky, is_odd);
    case Round::floor: return "minus && " + between;
    case Round::ceil: return "!minus && " + between;
    case Round::trunc: return truth(false);
    case Round::odd: return fmt::format("!{} && {}", is_odd, between);
    default: return half;
  }
}

void write_choice(Golden& golden, const std::string& is_odd) {
  const Round mode = golden.cell.round;
  golden.section(fmt::format("Round by {}.", name(mode)));
  golden.bit("up", mode == Round::hybrid ? hybrid_choice(golden)
                                         : takes_upper(mode, "half", "sticky", is_odd));
  golden.bit("inexact", mode == Round::hybrid ? "half || sticky || up" : "half || sticky");
}

}  // namespace castcheck::verilog
