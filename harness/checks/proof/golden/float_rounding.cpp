// Rounds a number to the magnitude of a float.
#include <bit>

#include "harness/checks/proof/golden/parts.h"

namespace castcheck::verilog {
namespace {

// Whether the number rounds up when `bits` bits of it are kept, whatever its exponent.
std::string rounds_up_at(const Golden& g, int bits) {
  const int last = g.precision - bits;
  return takes_upper(g.cell.round, slice("normal", last - 1, 1),
                     fmt::format("(|{})", slice("normal", 0, last - 1)), slice("normal", last, 1));
}

// `just_below` is whether the number lies within one step, of `bits` bits, of the least normal.
void write_tininess(Golden& g, const std::string& just_below, int bits) {
  if (g.rules.tininess == Tininess::before || bits == 1) return g.bit("is_tiny", "below_normal");
  g.line("// Tininess is judged after rounding, as if the exponent had no limit.");
  g.bit("reaches_normal", fmt::format("{} &&\n      {}", just_below, rounds_up_at(g, bits)));
  g.bit("is_tiny", "below_normal && !reaches_normal");
}

std::string last_step_of_binade(const Golden& g, int binade, int bits) {
  return fmt::format("binade == {} && &{}", exponent(binade),
                     slice("normal", g.precision - bits, bits));
}

// With low=zero, the step from zero to the least normal is longer than the others.
void write_first_gap(Golden& g, int least, int mantissa_bits) {
  const int rest = g.precision - 1 - mantissa_bits;
  g.line("// Zero and the least normal are neighbours.");
  g.vector("leading", mantissa_bits, slice("normal", rest, mantissa_bits));
  g.bit("below_normal",
        fmt::format("binade < {0} || (binade == {0} && leading == 0)", exponent(least)));
  g.bit("gap_half", fmt::format("binade == {} || (binade == {} && leading != 0)", exponent(least),
                                exponent(least - 1)));
  g.bit("gap_tie", fmt::format("binade == {} && leading == 1 && {} == 0", exponent(least - 1),
                               slice("normal", 0, rest)));
  g.bit("half", "below_normal ? gap_half : " + fraction_of_steps(g, 1));
  g.bit("sticky", "below_normal ? !gap_tie : |" + slice("steps", 0, g.precision));
}

void round_to_fields(Golden& g) {
  const FormatInfo& to = info(g.cell.to);
  const int bits = to.mantissa_bits + 1;
  const int rank_bits = kExponentBits + to.mantissa_bits;
  const bool has_first_gap = to.low == Low::zero && bits > 1;
  const int least = (to.low == Low::normal || has_first_gap ? 0 : 1) - to.bias;
  g.number("result_binade", fmt::format("binade < {0} ? {0} : binade", exponent(least)));
  write_cut(g, plus("binade - result_binade", bits), bits);
  if (has_first_gap) {
    write_first_gap(g, least, to.mantissa_bits);
  } else {
    g.bit("below_normal", "binade < " + exponent(least));
    write_position(g);
  }
  g.line("// The leading bit of `whole` adds one to the exponent field.");
  g.number("field_below", plus("result_binade", to.bias - 1));
  g.vector("lower", rank_bits,
           fmt::format("{}{} + {}",
                       has_first_gap ? "below_normal ? " + literal(rank_bits, 0) + " : " : "",
                       joined({"field_below", literal(to.mantissa_bits, 0)}),
                       widened("whole", bits, rank_bits)));
  // Among powers of two with no zero, a tie goes up.
  const bool ties_go_up = g.cell.round == Round::rint && to.low == Low::normal && bits == 1;
  write_choice(g, ties_go_up ? truth(true) : "lower[0]");
  g.vector("rounded", rank_bits, "lower + " + widened("up", 1, rank_bits));
  g.bit("overflows",
        "!below_normal && rounded > " + literal(rank_bits, largest_magnitude(to.format)));
  g.vector("magnitude", magnitude_bits(to.format), slice("rounded", 0, magnitude_bits(to.format)));
  write_tininess(
      g, has_first_gap ? "binade == " + exponent(least) : last_step_of_binade(g, least - 1, bits),
      bits);
}

void round_to_integral(Golden& g) {
  const FormatInfo& to = info(g.cell.to);
  const int bits = to.mantissa_bits + 1;
  const int rank_bits = magnitude_bits(to.format);
  write_cut(g, fmt::format("binade < {0} ? {1} : {0}", exponent(bits), plus("binade", 1)), bits);
  write_position(g);
  write_choice(g, "whole[0]");
  g.vector("rounded", rank_bits,
           fmt::format("{} + {}", widened("whole", bits, rank_bits), widened("up", 1, rank_bits)));
  g.line("// Write that integer as a float again. Its leading bit adds one to the exponent field.");
  g.number("field_below",
           plus(fmt::format("(binade < {0} ? {0} : binade)", exponent(0)), to.bias - 1));
  g.number("spare", fmt::format("{0} - (kept < {1} ? {1} : kept)", exponent(bits), exponent(1)));
  g.vector("magnitude", rank_bits,
           fmt::format(
               "rounded == 0 ? rounded : {} + (rounded << spare)",
               joined({slice("field_below", 0, to.exponent_bits), literal(to.mantissa_bits, 0)})));
  g.bit("overflows", truth(false));
  g.bit("below_normal", "binade < " + exponent(1 - to.bias));
  g.bit("is_tiny", truth(false));
}

// The bits of hif8's mantissa in a binade, and the code of its first value.
std::pair<int, unsigned> tapered_binade(int binade) {
  if (binade < -15) return {0, binade + 23};
  const auto distance = static_cast<unsigned>(std::abs(binade));
  if (distance == 0) return {3, 0b0001'000};
  const int exponent_bits = static_cast<int>(std::bit_width(distance));
  const int mantissa_bits = std::min(3, 5 - exponent_bits);
  const unsigned prefix = exponent_bits == 1 ? 0b001'0000 : (exponent_bits - 1U) << 5;
  // The sign takes the place of the magnitude's leading 1.
  const unsigned field = binade < 0 ? distance : distance - std::bit_floor(distance);
  return {mantissa_bits, prefix | field << mantissa_bits};
}

void round_to_tapered(Golden& g) {
  constexpr int kLeast = -22;
  constexpr int kLeastNormal = -15;
  constexpr int kGreatest = 15;
  g.section("The bits of the mantissa in each binade of hif8, and its first code.");
  g.line(fmt::format("function [8:0] layout(input signed [{}:0] of);", kExponentBits - 1));
  g.line("  case (of)");
  for (int binade = kLeast; binade <= kGreatest; ++binade) {
    const auto [mantissa_bits, code] = tapered_binade(binade);
    g.line(fmt::format("    {}: layout = {{2'd{}, 7'h{:02X}}};", exponent(binade), mantissa_bits,
                       code));
  }
  g.line("    default: layout = 9'h0;");
  g.line("  endcase");
  g.line("endfunction");
  g.vector("here", 9, "layout(binade)");
  g.vector("above", 9, fmt::format("layout({})", plus("binade", 1)));
  g.bit("below_least", "binade < " + exponent(kLeast));
  write_cut(
      g,
      fmt::format("below_least ? {} : {}", plus("binade", 1 - kLeast),
                  plus(fmt::format("$signed({})", widened("here[8:7]", 2, kExponentBits)), 1)),
      4);
  write_position(g);
  g.vector("leading_one", 7, "below_least ? 7'd0 : 7'd1 << here[8:7]");
  g.vector("lower", 7, "here[6:0] + {3'b0, whole} - leading_one");
  write_choice(g, "lower[0]");
  g.vector("rounded", 7, "{3'b0, whole} + {6'b0, up}");
  g.vector("magnitude", 7, "up && rounded == leading_one << 1 ? above[6:0] : lower + {6'b0, up}");
  g.bit("overflows",
        fmt::format("binade > {0} || (binade == {0} && rounded > 7'd2)", exponent(kGreatest)));
  g.bit("below_normal", "binade < " + exponent(kLeastNormal));
  const int bits = tapered_binade(kLeastNormal).first + 1;
  write_tininess(g, last_step_of_binade(g, kLeastNormal - 1, bits), bits);
}

}  // namespace

void write_float_rounding(Golden& golden) {
  if (rounds_to_integral(golden.cell.from, golden.cell.to)) return round_to_integral(golden);
  if (golden.cell.to == Format::hif8) return round_to_tapered(golden);
  round_to_fields(golden);
}

}  // namespace castcheck::verilog
