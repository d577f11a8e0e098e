// Three casts of a quantizing kernel, for `castcheck mlir`.
func.func @quantize(%x : tensor<4x64xf32>, %h : tensor<4x64xf16>, %q : tensor<4x64xi8>) {
  %half = hivm.hir.vcast ins(%x : tensor<4x64xf32>) outs(%h : tensor<4x64xf16>) -> tensor<4x64xf16>
  %wrapped = hivm.hir.vcast ins(%half : tensor<4x64xf16>) outs(%q : tensor<4x64xi8>)
      round_mode = <floor> -> tensor<4x64xi8>
  %clamped = hivm.hir.vcast {enable_saturate = true} ins(%x : tensor<4x64xf32>)
      outs(%q : tensor<4x64xi8>) -> tensor<4x64xi8>
  return
}
