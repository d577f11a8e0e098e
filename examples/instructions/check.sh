#!/usr/bin/env bash
# Checks Arm's and RISC-V's instructions under qemu against their profiles. Run it as
# ./dev instructions, which installs the tools. Arguments go to `castcheck run`, after any of the
# names arm and riscv, which check only that processor.
set -euo pipefail
cd "$(dirname "$0")/../.."

readonly OUT=build/instructions
readonly CASTCHECK=${CASTCHECK_PROGRAM:-build/release/castcheck}
readonly COMPILE=(-O2 -static -Wall -Wextra)

check_arm() {
  aarch64-linux-gnu-gcc "${COMPILE[@]}" -march=armv8.2-a+fp16+bf16 examples/instructions/arm.c \
    -o $OUT/arm.elf &&
    "$CASTCHECK" run --exec "qemu-aarch64 -cpu max $OUT/arm.elf" --out $OUT/arm "$@"
}

check_riscv() {
  local cpu=rv64,Zfh=true,v=true,vext_spec=v1.0
  # Newer releases of qemu spell those options differently, and have a model with all of them.
  if [[ $(qemu-riscv64 -cpu help) =~ (^|[[:space:]])max($|[[:space:]]) ]]; then cpu=max; fi
  riscv64-linux-gnu-gcc "${COMPILE[@]}" -march=rv64gcv_zfh examples/instructions/riscv.c \
    -o $OUT/riscv.elf &&
    "$CASTCHECK" run --exec "qemu-riscv64 -cpu $cpu $OUT/riscv.elf" --out $OUT/riscv "$@"
}

names=()
while [[ ${1:--} != -* ]]; do
  if ! declare -F "check_$1" >/dev/null; then
    echo "instructions: unknown processor '$1'; choose from arm, riscv" >&2
    exit 2
  fi
  names+=("$1")
  shift
done
((${#names[@]} > 0)) || names=(arm riscv)

mkdir -p $OUT
failed=()
for name in "${names[@]}"; do "check_$name" "$@" || failed+=("$name"); done
if ((${#failed[@]} > 0)); then
  echo "instructions: FAILED: ${failed[*]}" >&2
  exit 1
fi
