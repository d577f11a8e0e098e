#!/bin/sh
# Generates vectors, simulates and verifies, in the current folder. Needs castcheck and Icarus
# Verilog on PATH. Arguments go to iverilog: -DTIES_AWAY plants a fault.
set -eu
here=$(dirname "$0")

castcheck gen --from f32 --to bf16 --level quick vectors.txt
iverilog -o bench.vvp -Pbench.VECTORS="$(wc -l <vectors.txt)" "$@" \
  "$here/bench.v" "$here/f32_to_bf16.v"
vvp bench.vvp
castcheck verify --from f32 --to bf16 vectors.txt results.txt
