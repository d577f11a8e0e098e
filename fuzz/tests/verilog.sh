#!/usr/bin/env bash
# verilog.sh CASTCHECK EXAMPLES: `fuzz` passes a right module, and finds a planted fault.
set -euo pipefail
export XDG_CACHE_HOME=${1%/*}/test-cache
# shellcheck source=fuzz/tests/scratch.sh
source "$(dirname "$0")/scratch.sh"

module=(--verilog "$2/f32_to_bf16.v" --top f32_to_bf16 --port 'in=operand,out=result,flags=flags')
fuzz=("$1" fuzz --from f32 --to bf16 "${module[@]}" --runs 500 --seed 1 --jobs 1 --corpus corpus)
expect 0 "${fuzz[@]}"
expect 1 "${fuzz[@]}" --define TIES_AWAY --stop-at-first --out report
grep -q 'rounds by round' out
expect 1 "$1" replay report/cases "${module[@]}" --define TIES_AWAY
expect 0 "$1" replay report/cases "${module[@]}"
