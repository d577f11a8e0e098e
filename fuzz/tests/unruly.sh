#!/usr/bin/env bash
# unruly.sh CASTCHECK STORY: campaigns on a plug-in that ends, stalls or strains its process.
set -euxo pipefail
castcheck=$1 here=$(realpath "$(dirname "$0")")
# shellcheck source=fuzz/tests/scratch.sh
source "$here/scratch.sh"

# build COMPILER FLAG...
build() { "$@" -O1 -shared -fPIC -I "$here/../../harness/include" "$here/unruly.c" -o mine.so; }
# A corpus file that converts infinity, on which the plug-in misbehaves.
infinity() { printf '\1\3\0\0\0\0\0\200\177'; }

mkdir -p corpus/conversion
fuzz=("$castcheck" fuzz --plugin mine.so --seed 1 --jobs 1 --corpus corpus --no-seeds)
replay=("$castcheck" replay corpus/cases --plugin mine.so --jobs 1)
build clang
case $2 in
  endings)
    infinity >corpus/conversion/infinity
    for how in '_exit 0' '_exit 3' 'exit 0' 'quick_exit 0' 'signal '{TRAP,KILL,USR1,TERM,ALRM}; do
      [[ $how != signal* ]] || how="signal $(kill -l "${how#* }")"
      UNRULY=$how expect 1 "${fuzz[@]}" --runs 20
      grep -qE 'crash: (exited with status|killed by signal) '"${how#* }" out
      grep -q 'input .*inf' out
    done
    UNRULY=$how expect 1 "${replay[@]}"
    ;;
  hang)
    infinity >corpus/conversion/infinity
    UNRULY=hang expect 1 "${fuzz[@]}" --runs 20 --timeout 0.3
    grep -q 'hang: .*--timeout' out
    ;;
  slow)
    UNRULY='slow 2' expect 0 "${fuzz[@]}" --time 1 --timeout 0.9
    grep -qE 'conversion: [0-9,]{2,} executions' out
    ;;
  starts)
    touch 1 2 3
    UNRULY='start 0' expect 0 "${fuzz[@]}" --runs 20
    grep -q 'conversion: 20 executions' out
    [[ ! -e 3 ]]
    UNRULY='never 0' expect 2 "${fuzz[@]}" --runs 20 2>errors
    grep -q 'fuzzer does not start: exited with status 0' errors
    ;;
  memory)
    UNRULY='memory 2100' expect 0 "${fuzz[@]}" --runs 20
    UNRULY='memory 500' expect 1 "${fuzz[@]}" --runs 20 --memory-limit 400
    grep -q -- '--memory-limit' out
    ;;
  sanitized_by_*)
    infinity >corpus/conversion/infinity
    for sanitizers in address undefined address,undefined; do
      build "${2##*_}" -fsanitize=$sanitizers
      expect 0 "${fuzz[@]}" --runs 20
      how=shift words=UndefinedBehaviorSanitizer
      [[ $sanitizers != address ]] || how=overflow words=heap-buffer-overflow
      # Naming the functions of a stack would take most of this test's time.
      export ASAN_OPTIONS=symbolize=0 UBSAN_OPTIONS=symbolize=0:halt_on_error=0
      UNRULY=$how expect 1 "${fuzz[@]}" --runs 20
      grep -q "crash: .*$words" out
      UNRULY=$how expect 1 "${replay[@]}"
      expect 0 "${replay[@]}"
      rm -r corpus/cases
    done
    build "${2##*_}" -fsanitize=thread
    expect 2 "${fuzz[@]}" --runs 20 2>errors
    grep -q 'only -fsanitize=address and -fsanitize=undefined' errors
    ;;
  minimize)
    odd=$'a (b) [c] "d" \'$e;\nf:'
    corpus=$odd/corpus/conversion
    mkdir -p "$corpus/folder"
    cp "${CASTCHECK_FUZZERS:-$(dirname "$castcheck")}/castcheck-fuzz-conversion" "$odd"
    printf '\1\3\0\0\0\0\0\200\77' | tee "$corpus/one" "$corpus/folder/own" >"$corpus/one again"
    infinity >"$corpus/infinity"
    printf '\1\3\0\0\0\0\0\300\177\1\0\0\0' >"$corpus/nan"
    export TMPDIR=$PWD/$odd CASTCHECK_FUZZERS=$PWD/$odd
    minimize=("$castcheck" fuzz --plugin mine.so --corpus "$odd/corpus" --minimize)

    UNRULY='never 0' expect 2 "${minimize[@]}" 2>errors
    grep -q 'the corpus is as it was' errors
    [[ -f "$corpus/one again" ]]
    cp "$corpus/one" "$corpus/one more"
    UNRULY='_exit 0' expect 0 "${minimize[@]}" --to f16
    grep -q 'kept of 5, with 1 on which the target crashes' out
    [[ -f $corpus/infinity && -f $corpus/nan && -f $corpus/one && -f $corpus/folder/own ]]
    [[ ! -e "$corpus/one more" ]]
    ;;
  *) exit 2 ;;
esac
