// f32 to bf16, rounding to nearest even, with TestFloat's flags.
// Define TIES_AWAY to plant a fault.
module f32_to_bf16 (
    input  [31:0] operand,
    output [15:0] result,
    output [7:0]  flags
);
  wire special = &operand[30:23];
  wire is_nan = special && |operand[22:0];

`ifdef TIES_AWAY
  wire round_up = operand[15];
`else
  wire round_up = operand[15] && (|operand[14:0] || operand[16]);
`endif
  // A carry out of the mantissa moves into the exponent, up to infinity.
  wire [14:0] rounded = operand[30:16] + round_up;

  wire inexact = !special && |operand[15:0];
  wire overflow = !special && &rounded[14:7];
  // Tininess is judged after rounding, where the largest subnormals reach the least normal.
  wire tiny = operand[30:23] == 0 && !(&operand[22:14]);
  wire invalid = is_nan && !operand[22];

  assign result = {operand[31], is_nan ? 15'h7FC0 : rounded};
  assign flags = {3'b0, invalid, 1'b0, overflow, tiny && inexact, inexact};
endmodule
