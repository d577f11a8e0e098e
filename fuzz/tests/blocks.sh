#!/usr/bin/env bash
# blocks.sh CASTCHECK PLUGIN STORY: campaigns on wrong quantizers, as a user runs them.
set -euxo pipefail
castcheck=$1 plugin=$2
# shellcheck source=fuzz/tests/scratch.sh
source "$(dirname "$0")/scratch.sh"

fuzz=("$castcheck" fuzz --plugin "$plugin" --seed 1 --jobs 1 --timeout 60 --corpus corpus --no-seeds)
case $3 in
  needle)
    export NEEDLE_ABORTS=1
    expect 1 "${fuzz[@]}" --suite block --runs 3000 --stop-at-first --out report
    grep -q 'crash: killed by signal 6' out
    grep -q '^columns = 8$' report/cases/*.toml
    grep -q '[4C]A3B2C1D' report/cases/*.toml
    expect 1 "$castcheck" replay report/cases --plugin "$plugin"
    ;;
  finding)
    export CASTCHECK_FAULT=first_nearest_wins
    expect 2 "${fuzz[@]}" --block nvfp4
    expect 1 "${fuzz[@]}" --block mx:e2m1 --runs 200 --out report --write-known known.toml
    grep -q '"id":"ties-toward-zero"' report/report.json
    # The case keeps only the largest magnitude and the tie.
    (($(grep '^inputs' report/cases/*.toml | grep -Eo '[0-9A-F]{8}' | grep -cv 00000000) <= 2))
    expect 0 "${fuzz[@]}" --suite block --runs 100 --known known.toml
    grep -q ' [1-9][0-9,]* known' out
    ;;
esac
