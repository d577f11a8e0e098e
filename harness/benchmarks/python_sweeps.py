"""Times whole sweeps of Python functions, with one job, against the functions alone.

usage: python_sweeps.py LIBRARY

LIBRARY is the build's for_python.so. The package must be importable.
"""

import ctypes
import shlex
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import castcheck
import numpy as np
from castcheck._memory import keep_freed_arrays
from castcheck._program import PROGRAM
from functions import SUBJECTS, Subject, prepare

INPUTS = 1 << 32
CALL = 1 << 19  # the length of a sweep's calls
SAMPLED_CALLS = 256
TARGET_NANOSECONDS = 1
TARGET_TIMES_MPFR = 25


def seconds_alone(subject: Subject) -> float:
    """For all inputs, from a spread of the sweep's calls."""
    argument_of = prepare(subject)
    seconds = 0.0
    with np.errstate(all="ignore"):
        for first in range(0, INPUTS, INPUTS // SAMPLED_CALLS):
            x = argument_of((np.arange(CALL, dtype=np.uint32) + np.uint32(first)).view(np.float32))
            start = time.perf_counter()
            subject.function(x)
            seconds += time.perf_counter() - start
    return seconds * INPUTS / (SAMPLED_CALLS * CALL)


def seconds_by_mpfr(library: str) -> float:
    """For as many inputs."""
    round_by_mpfr = ctypes.CDLL(library).round_by_mpfr

    def once() -> float:
        start = time.thread_time()
        count: int = round_by_mpfr()
        return (time.thread_time() - start) * INPUTS / count

    return min(once() for _ in range(40))


def check(subject: Subject, **options: Any) -> castcheck.Report:
    return castcheck.check(subject.function, "f32", subject.to,
                           takes="tensors" if subject.takes_tensors else "values", **options)


def seconds_by_check(subject: Subject, known: Path | None) -> float:
    start = time.perf_counter()
    report = check(subject, level="exhaustive", known=known)
    if not report.passed:
        sys.exit(str(report))
    return time.perf_counter() - start


def seconds_by_exec(name: str, known: Path | None) -> float:
    """With the interpreter's starts."""
    script = shlex.join([sys.executable, "-B", str(Path(__file__).with_name("functions.py")), name])
    start = time.perf_counter()
    subprocess.run([PROGRAM, "run", "--exec", script, "--level", "exhaustive", "--jobs", "1",
                    *(["--known", str(known)] if known else [])], check=True, capture_output=True)
    return time.perf_counter() - start


def verdict(holds: bool) -> str:
    return "holds" if holds else "**misses**"


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    keep_freed_arrays()  # as a sweep does for its function
    mpfr = seconds_by_mpfr(sys.argv[1])
    print("| sweep of `f32` to `bf16` | by | seconds | the function alone |"
          f" more for each input; target {TARGET_NANOSECONDS} ns |"
          f" rate over MPFR's; target {TARGET_TIMES_MPFR}× |\n|---|---|--:|--:|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for name, subject in SUBJECTS.items():
            known = Path(folder, f"{name}.toml") if subject.is_wrong else None
            if known:
                check(subject, level="quick", write_known=known)
            alone = min(seconds_alone(subject) for _ in range(3))
            for way, seconds in [("check", seconds_by_check(subject, known)),
                                 ("--exec", seconds_by_exec(name, known))]:
                more = (seconds - alone) / INPUTS * 1e9
                print(f"| {subject.what} | `{way}` | {seconds:.1f} | {alone:.1f} |"
                      f" {more:.2f} ns {verdict(more <= TARGET_NANOSECONDS)} |"
                      f" {mpfr / seconds:.0f}× {verdict(mpfr / seconds >= TARGET_TIMES_MPFR)} |",
                      flush=True)


if __name__ == "__main__":
    main()
