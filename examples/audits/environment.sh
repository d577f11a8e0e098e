#!/usr/bin/env bash
# Prints the path of a Python that has the peer libraries, after installing them from conda-forge
# if need be. CASTCHECK_AUDIT_ENV names an environment to use instead.
set -euo pipefail
cd "$(dirname "$0")/../.."
# shellcheck source=cmake/dev-packages.sh
source cmake/dev-packages.sh

# The versions that the audits' pages and known-deviation files describe.
readonly PACKAGES=(python=3.12 numpy=2.5.4 ml_dtypes=0.5.4 pytorch-cpu=2.10.0 onnxruntime=1.24.2
  onnx=1.21.0 compressed-tensors=0.14.0.1 pytest safetensors)
readonly ENVIRONMENT=${CASTCHECK_AUDIT_ENV:-build/audit-env}

[[ -n ${CASTCHECK_AUDIT_ENV:-} ]] || conda_environment "$ENVIRONMENT" "${PACKAGES[@]}"
python=$ENVIRONMENT/bin/python
if [[ ! -x $python ]]; then
  echo "peers: there is no $python" >&2
  exit 2
fi
echo "$python"
