#!/usr/bin/env bash
# Prints the path of the library that has ggml's reference quantizers, after installing it from
# conda-forge if need be. CASTCHECK_GGML names a libggml-base.so to use instead.
set -euo pipefail
cd "$(dirname "$0")/../.."
# shellcheck source=cmake/dev-packages.sh
source cmake/dev-packages.sh

# The version that docs/performance.md describes. This one library needs only the C++ runtime.
readonly PACKAGES=(--no-deps 'llama.cpp=9222=cpu_*')
readonly ENVIRONMENT=build/bench-ggml

[[ -n ${CASTCHECK_GGML:-} ]] || conda_environment "$ENVIRONMENT" "${PACKAGES[@]}"
echo "${CASTCHECK_GGML:-$PWD/$ENVIRONMENT/lib/libggml-base.so}"
