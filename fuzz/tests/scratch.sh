# shellcheck shell=bash
# What every story starts with: a folder of its own, and a way to check an exit status.
cd "$(mktemp -d)" || exit
trap 'rm -rf "$PWD"' EXIT

# expect STATUS COMMAND...: the output goes to the file `out`.
expect() {
  local wanted=$1 status=0
  shift
  "$@" >out || status=$?
  cat out
  ((status == wanted))
}
