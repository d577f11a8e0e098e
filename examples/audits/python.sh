#!/usr/bin/env bash
# Audits the Python libraries against their known deviations. Run it as ./dev audit, which builds
# the package first. Arguments go to libraries.py.
set -euo pipefail
cd "$(dirname "$0")/../.."

python=$(examples/audits/environment.sh)
failed=()
for library in numpy ml_dtypes torch onnxruntime; do
  PYTHONPATH=build/release/python "$python" -B examples/audits/libraries.py "$library" \
    --out "build/audits/$library" "$@" || failed+=("$library")
done
"$python" examples/audits/confirm.py || failed+=(confirm.py)
if ((${#failed[@]} > 0)); then
  echo "audit: FAILED: ${failed[*]}" >&2
  exit 1
fi
