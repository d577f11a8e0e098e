#!/usr/bin/env bash
# Prints the path of the first release's program, after building it from git's history if need be.
set -euo pipefail
cd "$(dirname "$0")/../.."

readonly COMMIT=1ae0192
readonly FOLDER=$PWD/build/bench-first-release

if [[ ! -x $FOLDER/build/castcheck ]]; then
  mkdir -p "$FOLDER/source"
  git archive $COMMIT | tar -x -C "$FOLDER/source"
  # As today's program is built: at -O2, and from unity files.
  cmake -S "$FOLDER/source" -B "$FOLDER/build" -G Ninja -DCASTCHECK_TESTS=OFF \
    -DCMAKE_BUILD_TYPE=Release "-DCMAKE_CXX_FLAGS_RELEASE=-O2 -DNDEBUG" \
    "-DCMAKE_PROJECT_INCLUDE=$FOLDER/source/cmake/Unity.cmake" >&2
  cmake --build "$FOLDER/build" --target castcheck \
    --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" >&2
fi
echo "$FOLDER/build/castcheck"
