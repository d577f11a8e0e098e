#!/usr/bin/env bash
# Audits the Python libraries against their known deviations. Run it as ./dev audit, which builds
# the program first. Arguments go to `castcheck run`.
set -euo pipefail
cd "$(dirname "$0")/../.."

# The versions that docs/audits.md and the known-deviation files describe.
readonly PACKAGES=(python=3.12 numpy=2.5.4 ml_dtypes=0.5.4 pytorch-cpu=2.10.0 onnxruntime=1.24.2
  onnx=1.21.0)
readonly ENVIRONMENT=${CASTCHECK_AUDIT_ENV:-build/audit-env}

if [[ -z ${CASTCHECK_AUDIT_ENV:-} && $(cat "$ENVIRONMENT/made" 2>/dev/null) != "${PACKAGES[*]}" ]]; then
  if ! command -v micromamba >/dev/null; then
    echo "audit: micromamba is not on PATH. Install it, or set CASTCHECK_AUDIT_ENV to an" \
      "environment that has ${PACKAGES[*]}" >&2
    exit 2
  fi
  rm -rf "$ENVIRONMENT"
  micromamba create --yes --quiet --prefix "$PWD/$ENVIRONMENT" --override-channels \
    --channel conda-forge "${PACKAGES[@]}" >&2
  echo "${PACKAGES[*]}" >"$ENVIRONMENT/made"
fi
python=$ENVIRONMENT/bin/python
if [[ ! -x $python ]]; then
  echo "audit: there is no $python" >&2
  exit 2
fi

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
