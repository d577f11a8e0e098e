// RISC-V's fcvt.w.d: f64 to i32 in five modes, with flags. It is a pipeline of two stages.
module fcvt_w_d (
    input  logic        clk,
    input  logic        rst_n,
    input  logic        enable,
    input  logic [63:0] a,
    input  logic [2:0]  rm,
    output logic [31:0] y,
    output logic [4:0]  fflags
);
  // The first stage aligns the significand. Exponent 1054 puts its top bit at 2^31.
  logic [10:0] exponent, deficit;
  logic [85:0] aligned;
  assign exponent = a[62:52];
  assign deficit = 11'd1054 - exponent;
  assign aligned = {|exponent, a[51:0], 33'b0} >> (deficit > 11'd33 ? 6'd33 : deficit[5:0]);

  logic [31:0] whole;
  logic [2:0] mode;
  logic sign, guard, sticky, is_huge, is_nan;
  always_ff @(posedge clk) begin
    if (enable) begin
      whole <= aligned[85:54];
      guard <= aligned[53];
      sticky <= |aligned[52:0];
      sign <= a[63];
      mode <= rm;
      is_huge <= exponent > 11'd1054;
      is_nan <= &exponent && |a[51:0];
    end
  end

  // The second rounds, and then tests the range.
  logic up, invalid;
  logic [32:0] rounded;
  round_up rounder (.rm(mode), .sign(sign), .last(whole[0]), .guard(guard), .sticky(sticky), .up(up));
  assign rounded = {1'b0, whole} + {32'b0, up};
  assign invalid = is_huge || rounded > (sign ? 33'h80000000 : 33'h7FFFFFFF);

  always_ff @(posedge clk or negedge rst_n) begin
    if (!rst_n) begin
      y <= '0;
      fflags <= '0;
    end else if (enable) begin
      if (invalid) y <= sign && !is_nan ? 32'h80000000 : 32'h7FFFFFFF;
      else y <= sign ? -rounded[31:0] : rounded[31:0];
      fflags <= {invalid, 3'b0, !invalid && (guard || sticky)};
    end
  end
endmodule
