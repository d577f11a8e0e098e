"""Times the kernels against PyTorch and ml_dtypes, in one process and on one thread.

usage: peers.py LIBRARY avx512|avx2

LIBRARY is the build's for_python.so. The result is rows of the table that peers.sh prints.
"""

import ctypes
import os
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import ml_dtypes
import numpy as np
from numpy.typing import NDArray

COUNT = 1 << 16
WARM_UP_SECONDS = 0.0005
REPETITIONS = 40
ML_DTYPES = {
    "e4m3fn": ml_dtypes.float8_e4m3fn, "e5m2": ml_dtypes.float8_e5m2,
    "e4m3fnuz": ml_dtypes.float8_e4m3fnuz, "e5m2fnuz": ml_dtypes.float8_e5m2fnuz,
    "e3m2": ml_dtypes.float6_e3m2fn, "e2m3": ml_dtypes.float6_e2m3fn,
    "e2m1": ml_dtypes.float4_e2m1fn,
}

Array = NDArray[Any]
Call = Callable[[], object]


@dataclass
class Race:
    cell: str
    ours: Call
    peer: Call
    our_rate: float = 0  # the best so far, in elements a second
    peer_rate: float = 0


def aligned(count: int, dtype: Any) -> Array:
    size = count * np.dtype(dtype).itemsize
    raw = np.zeros(size + 64, np.uint8)
    return raw[-raw.ctypes.data % 64:][:size].view(dtype)


def normal_values() -> Array:
    random = np.random.default_rng(1)
    values = aligned(COUNT, np.float32)
    values[:] = random.uniform(1, 6, COUNT) * random.choice([-1, 1], COUNT)
    return values


def rate(call: Call) -> float:
    # After scalar code, a core needs a while to run wide vectors at full speed.
    calls = 0
    warm = time.perf_counter() + WARM_UP_SECONDS
    while calls == 0 or time.perf_counter() < warm:
        call()
        calls += 1
    start = time.thread_time()
    for _ in range(calls):
        call()
    return calls * COUNT / (time.thread_time() - start)


class Bench:
    def __init__(self, library: str, instruction_set: str) -> None:
        self.library = ctypes.CDLL(library)
        self.library.prepare.restype = ctypes.c_void_p
        self.library.run.restype = None
        self.instruction_set = instruction_set

    def prepare(self, source: str, to: str, inputs: Array, output: Array) -> ctypes.c_void_p:
        return ctypes.c_void_p(self.library.prepare(
            source.encode(), to.encode(), self.instruction_set.encode(),
            ctypes.c_void_p(inputs.ctypes.data), ctypes.c_void_p(output.ctypes.data),
            ctypes.c_size_t(inputs.size)))

    def race(self, source: str, to: str, inputs: Array, output: Array, peer: Call) -> Race:
        """Both sides use the same buffers, and must fill them alike."""
        ours = partial(self.library.run, self.prepare(source, to, inputs, output))
        peer()
        theirs = output.tobytes()
        output.view(np.uint8)[:] = 0
        ours()
        if output.tobytes() != theirs:
            sys.exit(f"peers.py: the results of {source} to {to} differ from the peer's")
        return Race(f"{source}>{to}", ours, peer)

    def against_torch(self, to: str, type_name: str) -> Race:
        # PyTorch reads this when it is first imported.
        os.environ["ATEN_CPU_CAPABILITY"] = self.instruction_set
        import torch
        torch.set_num_threads(1)
        dtype = getattr(torch, type_name)
        inputs, output = normal_values(), aligned(COUNT, f"u{dtype.itemsize}")
        peer = partial(torch.from_numpy(output).view(dtype).copy_, torch.from_numpy(inputs))
        return self.race("f32", to, inputs, output, peer)

    def against_ml_dtypes(self) -> tuple[list[Race], list[Race]]:
        narrowing, widening = [], []
        for name, dtype in ML_DTYPES.items():
            wide, narrow = normal_values(), aligned(COUNT, dtype)
            narrowing.append(self.race("f32", name, wide, narrow,
                                       partial(np.copyto, narrow, wide, "unsafe")))
            back = aligned(COUNT, np.float32)
            widening.append(self.race(name, "f32", narrow, back,
                                      partial(np.copyto, back, narrow, "unsafe")))
        return narrowing, widening


def main() -> None:
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    bench = Bench(*sys.argv[1:])
    if not bench.prepare("f32", "f16", np.zeros(0), np.zeros(0)):
        print(f"peers.py: this machine lacks {bench.instruction_set}", file=sys.stderr)
        return
    narrowing, widening = bench.against_ml_dtypes()
    goals: list[tuple[str, str, float, list[Race]]] = [
        ("`f32` to `e4m3fn` and `e5m2`", "PyTorch", 1.7,
         [bench.against_torch(to, f"float8_{to}") for to in ("e4m3fn", "e5m2")]),
        ("`f32` to `f16`", "PyTorch", 1, [bench.against_torch("f16", "float16")]),
        ("`f32` to `bf16`", "PyTorch", 1, [bench.against_torch("bf16", "bfloat16")]),
        ("`f32` to FP8, FP6 and FP4", "ml_dtypes", 20, narrowing),
        ("FP8, FP6 and FP4 to `f32`", "ml_dtypes", 20, widening),
    ]

    # Each race's repetitions are spread over the whole run, so that some meet a quiet moment.
    for race in [race for *_, races in goals for race in races] * REPETITIONS:
        race.our_rate = max(race.our_rate, rate(race.ours))
        race.peer_rate = max(race.peer_rate, rate(race.peer))

    for what, against, target, races in goals:
        worst = min(races, key=lambda race: race.our_rate / race.peer_rate)
        ratio = worst.our_rate / worst.peer_rate
        print(f"| {what}, in cache | {against} | {target}× | {bench.instruction_set} |"
              f" {ratio:.2f}× {'holds' if ratio >= target else '**misses**'} (`{worst.cell}`) |"
              f" {worst.our_rate / 1e6:.0f} | {worst.peer_rate / 1e6:.0f} |")


if __name__ == "__main__":
    main()
