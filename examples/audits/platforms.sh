#!/usr/bin/env bash
# Audits CUDA's host headers under ptx and Rust's casts under rust, each where it is installed. Run
# it as ./dev platforms, which builds the program first. Arguments go to `castcheck run`.
set -euo pipefail
cd "$(dirname "$0")/../.."

readonly OUT=build/audits
readonly CASTCHECK=${CASTCHECK_PROGRAM:-build/release/castcheck}
mkdir -p $OUT

cuda_home=${CUDA_HOME:-/usr/local/cuda}
if [[ -z ${CUDA_HOME:-} ]] && nvcc=$(type -P nvcc); then
  cuda_home=$(dirname "$(realpath "$nvcc")")/..
fi

has_cuda() { [[ -f $cuda_home/include/cuda_fp4.h ]]; }
has_rust() { type -P rustc >/dev/null; }

audit_cuda() {
  "${CXX:-g++}" -std=c++20 -O2 -shared -fPIC -Iharness/include -isystem "$cuda_home/include" \
    -x c++ examples/plugins/cuda.cu -o $OUT/cuda.so &&
    "$CASTCHECK" run --plugin $OUT/cuda.so --out $OUT/cuda "$@"
}

audit_rust() {
  rustc -O examples/rust/casts.rs -o $OUT/rust-casts &&
    "$CASTCHECK" run --exec $OUT/rust-casts --out $OUT/rust "$@"
}

audited=0
failed=()
for platform in cuda rust; do
  if ! "has_$platform"; then
    echo "platforms: $platform is not installed, and was not checked" >&2
    continue
  fi
  audited=$((audited + 1))
  "audit_$platform" "$@" || failed+=("$platform")
done
if ((${#failed[@]} > 0)); then
  echo "platforms: FAILED: ${failed[*]}" >&2
  exit 1
fi
((audited > 0)) || exit 2
