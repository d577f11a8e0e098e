"""Times the Python package: `convert` against the C++ library, and a quick check of PyTorch.

usage: package.py LIBRARY

LIBRARY is the build's for_python.so. The package must be importable.
"""

import ctypes
import sys
import time

import castcheck
import torch
from peers import COUNT, REPETITIONS, Bench, Race, aligned, normal_values, rate

PAIRS = [("f32", to) for to in ("f16", "bf16", "e4m3fn", "e5m2", "e2m1", "hif8", "i8")] + [
    ("f64", "f16"), ("f16", "f32"), ("bf16", "e4m3fn"), ("e4m3fn", "f32"), ("e2m1", "f32")]
# In a row, inside C++, so that its side pays nothing for Python.
CALLS = 20


def race(bench: Bench, source: str, to: str) -> Race:
    x = aligned(COUNT, f"u{castcheck.formats()[source].size}")
    x[:] = castcheck.convert(normal_values().astype("f8"), "f64", source, saturate=True)
    output = aligned(COUNT, f"u{castcheck.formats()[to].size}")
    job = bench.prepare(source, to, x, output)

    def in_cpp(kept_alive: object = output) -> None:
        bench.library.repeat(job, CALLS)

    def in_python() -> None:
        for _ in range(CALLS):
            castcheck.convert(x, source, to)

    return Race(f"{source}>{to}", in_python, in_cpp)


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    library = ctypes.CDLL(sys.argv[1])
    library.best_set.restype = ctypes.c_char_p
    bench = Bench(sys.argv[1], library.best_set().decode())
    races = [race(bench, *pair) for pair in PAIRS]
    for each in races * REPETITIONS:
        each.our_rate = max(each.our_rate, CALLS * rate(each.ours))
        each.peer_rate = max(each.peer_rate, CALLS * rate(each.peer))
    print(f"| `convert`, on {bench.instruction_set} | of the C++ rate | Python, M/s | C++, M/s |")
    print("|---|--:|--:|--:|")
    for each in races:
        ratio = each.our_rate / each.peer_rate
        print(f"| `{each.cell}` | {ratio:.2f}{'' if ratio >= 0.8 else ' **misses**'} |"
              f" {each.our_rate / 1e6:.0f} | {each.peer_rate / 1e6:.0f} |")

    print("\n| PyTorch's cast, at `quick` | verdict | seconds |\n|---|---|--:|")
    for source, to in [(torch.float32, torch.bfloat16), (torch.float32, torch.float8_e4m3fn),
                       (torch.bfloat16, torch.float8_e5m2), (torch.float64, torch.float16)]:
        start = time.perf_counter()
        report = castcheck.check(lambda x: x.to(to), source, to, level="quick")
        print(f"| `{source}` to `{to}` | {report.verdict} | {time.perf_counter() - start:.2f} |")


if __name__ == "__main__":
    main()
