#!/usr/bin/env bash
# Packs build/release as a wheel in build/dist/. Run it as ./dev wheel, which builds first.
set -euo pipefail
cd "$(dirname "$0")/../.."
# shellcheck source=cmake/dev-packages.sh
source cmake/dev-packages.sh

readonly TOOLS=$PWD/build/wheel-env
conda_environment "$TOOLS" python pip scikit-build-core auditwheel patchelf
plain=$(mktemp -d)
trap 'rm -rf "$plain"' EXIT
export PATH=$TOOLS/bin:$PATH
python -m pip wheel --quiet --no-build-isolation --no-deps --no-index --wheel-dir "$plain" \
  --config-settings "cmake.define.CASTCHECK_BUILT=$PWD/build/release" . >&2
# This takes in Highway, fmt and toml++, under names that no other package's copies have.
rm -f build/dist/castcheck-*.whl
if ! auditwheel repair --wheel-dir build/dist "$plain"/*.whl >"$plain/log" 2>&1; then
  cat "$plain/log" >&2
  exit 1
fi
ls build/dist/castcheck-*.whl
