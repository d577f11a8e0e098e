// RISC-V's fcvt.s.d: f64 to f32 in five modes, with flags. It is combinational.
module fcvt_s_d (
    input  wire [63:0] a,
    input  wire [2:0]  rm,
    output wire [31:0] y,
    output wire [4:0]  fflags
);
  wire sign = a[63];
  wire [10:0] exponent = a[62:52];
  wire is_special = &exponent;
  wire is_nan = is_special && |a[51:0];
  wire [52:0] significand = {|exponent, a[51:0]};

  // 897 is the exponent of the least normal f32. Below it, the significand moves right.
  wire is_subnormal = exponent < 11'd897;
  wire [10:0] deficit = 11'd897 - exponent;
  wire [4:0] shift = !is_subnormal ? 5'd0 : deficit > 11'd26 ? 5'd26 : deficit[4:0];
  wire [78:0] aligned = {significand, 26'b0} >> shift;
  wire guard = aligned[54];
  wire sticky = |aligned[53:0];

  wire up;
  round_up rounder (.rm(rm), .sign(sign), .last(aligned[55]), .guard(guard), .sticky(sticky), .up(up));
  wire [10:0] rebiased = is_subnormal ? 11'd0 : exponent - 11'd896;
  // A carry out of the mantissa moves into the exponent.
  wire [33:0] rounded = {rebiased, aligned[77:55]} + {33'b0, up};

  // Tininess is judged after rounding to 24 bits, as if the exponent had no limit.
  wire wide_up;
  round_up wide_rounder (.rm(rm), .sign(sign), .last(a[29]), .guard(a[28]), .sticky(|a[27:0]), .up(wide_up));
  wire is_tiny = is_subnormal && !(exponent == 11'd896 && &a[51:29] && wide_up);

  // An overflow gives infinity in just the modes that would round a large remainder up.
  wire to_infinity;
  round_up overflow_rounder (.rm(rm), .sign(sign), .last(1'b1), .guard(1'b1), .sticky(1'b1), .up(to_infinity));

  wire overflow = !is_special && rounded[33:23] >= 11'd255;
  wire inexact = !is_special && (guard || sticky || overflow);
  wire invalid = is_nan && !a[51];

  assign y = is_nan ? 32'h7FC00000
           : is_special || (overflow && to_infinity) ? {sign, 31'h7F800000}
           : overflow ? {sign, 31'h7F7FFFFF}
           : {sign, rounded[30:0]};
  assign fflags = {invalid, 1'b0, overflow, is_tiny && inexact, inexact};
endmodule
