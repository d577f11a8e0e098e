#!/usr/bin/env bash
# stories.sh CASTCHECK PLUGIN STORY: campaigns on wrong targets, as a user runs them.
set -euxo pipefail
castcheck=$1 plugin=$2
# shellcheck source=fuzz/tests/scratch.sh
source "$(dirname "$0")/scratch.sh"

fuzz=("$castcheck" fuzz --plugin "$plugin" --seed 1 --jobs 1 --timeout 60 --corpus corpus --no-seeds)
case $3 in
  finding)
    export CASTCHECK_FAULT=double_through_float
    expect 1 "${fuzz[@]}" --runs 1500 --out report --write-known known.toml
    grep -q 'rounds twice, through f32' out
    grep -q 'conversion: 1,5[0-9][0-9] executions' out
    expect 1 "$castcheck" replay report/cases --plugin "$plugin"
    expect 0 "$castcheck" replay report/cases
    expect 0 "${fuzz[@]}" --runs 300 --known known.toml
    grep -q ' [1-9][0-9,]* known' out
    ;;
  crash)
    export CASTCHECK_FAULT=aborts_on_nan
    expect 1 "${fuzz[@]}" --runs 1000
    grep -q 'crash: killed by signal 6' out
    grep -q 'input .*nan' out
    expect 1 "$castcheck" replay corpus/cases --plugin "$plugin"
    ;;
  hidden_crash)
    expect 1 "${fuzz[@]}" --runs 1000
    grep -q 'rounds by trunc' out
    grep -q 'recurred only inside the fuzzer' out
    grep -q 'deadly signal' corpus/*.log
    ;;
  late_hang)
    export CASTCHECK_FAULT=normalises_zero
    expect 1 "$castcheck" fuzz --plugin "$plugin" --seed 1 --jobs 1 --timeout 2 --time 1 --corpus corpus --no-seeds
    grep -q 'hang' out
    ;;
  interrupt)
    "$castcheck" fuzz --suite scalar --jobs 1 --time 500 --corpus corpus --out report >out &
    until [[ -d corpus/scalar ]] && (($(find corpus/scalar -type f | wc -l) > 50)); do
      kill -0 $!
      sleep 0.1
    done
    kill -TERM $!
    expect 2 wait $!
    grep -q '"verdict":"incomplete"' report/report.json
    before=$(find corpus/scalar -type f | wc -l)
    cp "$(find corpus/scalar -type f -print -quit)" corpus/scalar/repeat
    expect 0 "$castcheck" fuzz --suite scalar --corpus corpus --minimize
    after=$(find corpus/scalar -type f | wc -l)
    ((after > 0 && after <= before))
    ;;
esac
