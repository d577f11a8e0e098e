// Applies the inputs of vectors.txt to the converter, and writes its answers to results.txt.
module bench;
  parameter VECTORS = 16000;

  // $readmemh takes each field as one word: input, expected result, expected flags.
  reg [31:0] words[0:3*VECTORS-1];
  reg [31:0] operand;
  wire [15:0] result;
  wire [7:0] flags;
  integer i, file;

  f32_to_bf16 converter (.operand(operand), .result(result), .flags(flags));

  initial begin
    $readmemh("vectors.txt", words);
    file = $fopen("results.txt", "w");
    for (i = 0; i < VECTORS; i = i + 1) begin
      operand = words[3*i];
      #1 $fdisplay(file, "%h %h %h", operand, result, flags);
    end
    $fclose(file);
  end
endmodule
