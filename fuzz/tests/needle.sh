#!/usr/bin/env bash
# needle.sh CASTCHECK NEEDLE: `run` passes the plug-in that is wrong for one input; `fuzz` finds it.
set -euo pipefail
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT

"$1" run --plugin "$2" --from f64 --to f32

status=0
"$1" fuzz --plugin "$2" --runs 100000 --seed 1 --jobs 1 --timeout 60 --no-seeds --stop-at-first \
  --corpus "$folder/corpus" --out "$folder" || status=$?
((status == 1))
grep -q '^inputs = "40C35A7E19D2B64F"$' "$folder"/cases/*.toml
