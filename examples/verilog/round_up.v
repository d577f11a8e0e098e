// Whether a RISC-V round mode takes the larger magnitude.
module round_up (
    input  wire [2:0] rm,
    input  wire sign, last, guard, sticky,
    output reg  up
);
  always @* begin
    case (rm)
      3'd0: up = guard && (sticky || last);  // rne
      3'd2: up = sign && (guard || sticky);  // rdn
      3'd3: up = !sign && (guard || sticky);  // rup
      3'd4: up = guard;  // rmm
      default: up = 1'b0;  // rtz
    endcase
  end
endmodule
