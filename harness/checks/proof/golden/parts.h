// The stages of the golden circuit. Each writes wires that the next ones read by name.
#pragma once

#include "harness/checks/proof/golden/text.h"
#include "model/format.h"
#include "model/rules.h"

namespace castcheck::verilog {

// One line of the table of results. The first whose condition holds decides.
struct Rule {
  std::string comment;
  std::string condition;  // empty for the last
  std::string out;
  std::string flags;
  std::string is_open = truth(false);
};

struct Golden : Body {
  Conversion cell;
  Rules rules;
  bool shows_inexact = true;
  int precision = 0;  // the bits of `normal`
  std::vector<Rule> table;
};

// Of a float, the bits between its sign and its padding.
inline int magnitude_bits(Format format) {
  return info(format).bits - info(format).padding_bits - (has_sign(format) ? 1 : 0);
}

// Of the largest finite float. The infinity, if there is one, is the next.
std::uint64_t largest_magnitude(Format format);

// decode.cpp: negative, is_nan, is_signalling, is_infinite, is_zero and reads_as_zero. A number is
// `normal`, whose top bit is set and stands for 2^binade. It gets at least `least_bits` bits.
void write_decoder(Golden& golden, int least_bits);

// rounding.cpp: cuts `normal` below its `kept` leading bits, into the fixed-point number `steps`.
// Its whole part is `whole`, of `bits` bits.
void write_cut(Golden& golden, const std::string& kept, int bits);
// The bits of `steps` that follow the point.
std::string fraction_of_steps(const Golden& golden, int bits);
// half and sticky, from that fraction.
void write_position(Golden& golden);
// `up` and `inexact`, from those and from `minus`.
void write_choice(Golden& golden, const std::string& is_odd);
// Whether the mode takes the upper of two neighbours.
std::string takes_upper(Round mode, const std::string& half, const std::string& sticky,
                        const std::string& is_odd);

// These fill the table, and write overflows, below_normal, half, sticky and inexact.
void write_into_float(Golden& golden);
void write_into_integer(Golden& golden);
void write_into_bool(Golden& golden);

// float_rounding.cpp: what write_into_float promises, and is_tiny and the result's `magnitude`.
void write_float_rounding(Golden& golden);

}  // namespace castcheck::verilog
