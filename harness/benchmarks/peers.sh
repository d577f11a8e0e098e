#!/usr/bin/env bash
# Times the kernels against the Python peers. Run it as ./dev bench, which builds the library first.
set -euo pipefail
cd "$(dirname "$0")/../.."

python=$(examples/audits/environment.sh)
echo "| what | against | target | set | ratio | ours, M/s | peer, M/s |"
echo "|---|---|---|---|---|--:|--:|"
for set in avx512 avx2; do
  "$python" harness/benchmarks/peers.py build/release/harness/benchmarks/for_python.so "$set"
done
echo
PYTHONPATH=build/release/python "$python" -B harness/benchmarks/package.py \
  build/release/harness/benchmarks/for_python.so
echo
PYTHONPATH=build/release/python "$python" -B harness/benchmarks/python_sweeps.py \
  build/release/harness/benchmarks/for_python.so
