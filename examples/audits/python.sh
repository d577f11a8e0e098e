#!/usr/bin/env bash
# Audits the Python libraries and ggml against their known deviations. Run it as ./dev audit, which
# builds the package first. Arguments are the audits to run, by default all, and then the flags of
# libraries.py.
set -euo pipefail
cd "$(dirname "$0")/../.."
readonly CASTS=(numpy ml_dtypes torch onnxruntime)
readonly BLOCKS=(ggml_blocks onnx_blocks onnxruntime_blocks compressed_tensors_blocks)

audits=()
while [[ ${1:--} != -* ]]; do
  case $1 in
    casts) audits+=("${CASTS[@]}") ;;
    blocks) audits+=("${BLOCKS[@]}") ;;
    *)
      if [[ " ${CASTS[*]} ${BLOCKS[*]} " != *" $1 "* ]]; then
        echo "audit: unknown audit '$1'; choose from casts, blocks, ${CASTS[*]} ${BLOCKS[*]}" >&2
        exit 2
      fi
      audits+=("$1")
      ;;
  esac
  shift
done
if ((${#audits[@]} == 0)); then
  # A filter of one kind would leave the other kind nothing to check.
  [[ " $*" == *" --block"* ]] || audits+=("${CASTS[@]}")
  [[ " $*" =~ \ --(from|to|round|sat|profile) && " $*" != *" --block"* ]] || audits+=("${BLOCKS[@]}")
fi

python=$(examples/audits/environment.sh)
confirmations=(confirm.py)
if [[ ${audits[*]} == *_blocks* ]]; then
  CASTCHECK_GGML=$(harness/benchmarks/ggml.sh)
  export CASTCHECK_GGML
  confirmations+=(confirm_blocks.py)
fi
failed=()
for audit in "${audits[@]}"; do
  PYTHONPATH=build/release/python "$python" -B examples/audits/libraries.py "$audit" \
    --out "build/audits/$audit" "$@" || failed+=("$audit")
done
for script in "${confirmations[@]}"; do
  "$python" "examples/audits/$script" || failed+=("$script")
done
if ((${#failed[@]} > 0)); then
  echo "audit: FAILED: ${failed[*]}" >&2
  exit 1
fi
