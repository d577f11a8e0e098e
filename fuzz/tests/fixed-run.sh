#!/usr/bin/env bash
# fixed-run.sh CASTCHECK SUITE RUNS: one fuzzer, from the shipped seeds and a fixed seed.
set -euo pipefail
corpus=$(mktemp -d)
trap 'rm -rf "$corpus"' EXIT
"$1" fuzz --suite "$2" --runs "$3" --seed 1 --jobs 1 --timeout 60 --corpus "$corpus"
