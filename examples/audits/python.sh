#!/usr/bin/env bash
# Audits the Python libraries against their known deviations. Run it as ./dev audit, which builds
# the program first. Arguments go to `castcheck run`.
set -euo pipefail
cd "$(dirname "$0")/../.."

python=$(examples/audits/environment.sh)
failed=()
for library in numpy ml_dtypes torch onnxruntime; do
  known=()
  if [[ -f examples/audits/$library.toml ]]; then known=(--known "examples/audits/$library.toml"); fi
  build/release/castcheck run --exec "${python@Q} examples/python/${library}_casts.py" \
    "${known[@]}" --out "build/audits/$library" "$@" || failed+=("$library")
done
"$python" examples/audits/confirm.py || failed+=(confirm.py)
if ((${#failed[@]} > 0)); then
  echo "audit: FAILED: ${failed[*]}" >&2
  exit 1
fi
