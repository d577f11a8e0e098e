#include "harness/checks/proof/golden/golden.h"

#include "harness/checks/proof/golden/parts.h"

namespace castcheck {
namespace {

constexpr const char* kGoldenModule = R"({mark} for {cell}
//
// flags       invalid, divide by zero (never), overflow, underflow, inexact; from the top
// is_open     the profile accepts any answer{invalid}
// case_class  0 nan, 1 infinity, 2 zero, 3 overflow, 4 tiny, 5 tie, 6 rounded, 7 exact
{nan}module {name} (
    input  wire [{in}:0] in,
    output wire [{out}:0] out,
    output wire [4:0] flags,
    output wire is_open,
    output wire [2:0] case_class
);
  localparam [4:0] NONE = 5'h00, INEXACT = 5'h01, UNDERFLOW = 5'h02, OVERFLOW = 5'h04,
                   INVALID = 5'h10;
{body}
  assign case_class =
      is_nan ? 3'd0 : is_infinite ? 3'd1 : is_zero ? 3'd2 : overflows ? 3'd3 :
      below_normal ? 3'd4 : half && !sticky ? 3'd5 : inexact ? 3'd6 : 3'd7;
endmodule
)";

void write_table(verilog::Golden& golden) {
  golden.section("The first rule that applies decides.");
  golden.line("assign {out, flags, is_open} =");
  for (const verilog::Rule& rule : golden.table) {
    const std::string answer = fmt::format("{{{}, {}, {}}}", rule.out,
                                           golden.rules.flags ? rule.flags : "NONE", rule.is_open);
    golden.line(fmt::format("    // {}.", rule.comment));
    golden.line(rule.condition.empty() ? fmt::format("    {};", answer)
                                       : fmt::format("    {} ? {} :", rule.condition, answer));
  }
}

}  // namespace

std::string golden_module(const std::string& name, const Conversion& cell, const Rules& rules,
                          bool shows_inexact) {
  if (is_stochastic(cell.round)) {
    throw std::invalid_argument(fmt::format(
        "there is no golden circuit for the stochastic mode {}; `castcheck run` checks it",
        castcheck::name(cell.round)));
  }
  verilog::Golden golden{.cell = cell, .rules = rules, .shows_inexact = shows_inexact};
  if (is_float(cell.to)) {
    verilog::write_into_float(golden);
  } else if (is_integer(cell.to)) {
    verilog::write_into_integer(golden);
  } else {
    verilog::write_into_bool(golden);
  }
  write_table(golden);
  const bool takes_any_nan = has_nan(cell.to) && golden.rules.nan == NanRule::any;
  const bool binds_invalid = is_integer(cell.to) && golden.rules.flags;
  return fmt::format(
      fmt::runtime(kGoldenModule), fmt::arg("mark", kGoldenMark), fmt::arg("cell", describe(cell)),
      fmt::arg("name", name), fmt::arg("invalid", binds_invalid ? " that raises invalid" : ""),
      fmt::arg("nan",
               takes_any_nan ? "//\n// Where `out` is a NaN, the profile accepts any NaN.\n" : ""),
      fmt::arg("in", info(cell.from).bits - 1), fmt::arg("out", info(cell.to).bits - 1),
      fmt::arg("body", golden.text));
}

}  // namespace castcheck
