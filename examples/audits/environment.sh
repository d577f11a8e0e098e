#!/usr/bin/env bash
# Prints the path of a Python that has the peer libraries, after installing them from conda-forge
# if need be.
set -euo pipefail
cd "$(dirname "$0")/../.."

# The versions that docs/audits.md and the known-deviation files describe.
readonly PACKAGES=(python=3.12 numpy=2.5.4 ml_dtypes=0.5.4 pytorch-cpu=2.10.0 onnxruntime=1.24.2
  onnx=1.21.0)
readonly ENVIRONMENT=${CASTCHECK_AUDIT_ENV:-build/audit-env}

if [[ -z ${CASTCHECK_AUDIT_ENV:-} && $(cat "$ENVIRONMENT/made" 2>/dev/null) != "${PACKAGES[*]}" ]]; then
  if ! command -v micromamba >/dev/null; then
    echo "peers: micromamba is not on PATH. Install it, or set CASTCHECK_AUDIT_ENV to an" \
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
  echo "peers: there is no $python" >&2
  exit 2
fi
echo "$python"
