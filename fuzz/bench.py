"""Times how long `castcheck fuzz` takes to find each wrong target. Run it as ./dev fuzz-bench."""

import argparse
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

LIMIT_SECONDS = 60
SUITES = {"value": "conversion", "flag": "conversion", "device": "device", "scalar": "scalar"}


@dataclass(frozen=True)
class WrongTarget:
    name: str
    kind: str
    suite: str
    plugin: Path


def wrong_targets(catalogue: Path, needles: Path) -> list[WrongTarget]:
    table = Path("harness/tests/catalogue/catalogue.h").read_text()
    rows = re.findall(r'^ *\{"(\w+)", (?:Kind::)?(\w+),', table, re.MULTILINE)
    if not SUITES.keys() <= {kind for _, kind in rows}:
        sys.exit("fuzz-bench: cannot read the table in catalogue.h")
    targets = [WrongTarget(name, kind, SUITES[kind], catalogue)
               for name, kind in rows if kind in SUITES]
    table = Path("harness/tests/catalogue/block_catalogue.h").read_text()
    quantizers = re.findall(r'^ *\{"(\w+)", "', table, re.MULTILINE)
    if not quantizers:
        sys.exit("fuzz-bench: cannot read the table in block_catalogue.h")
    return [*targets, *(WrongTarget(name, "block", "block", catalogue) for name in quantizers),
            WrongTarget("needle", "one input", "conversion", needles / "castcheck_needle.so"),
            WrongTarget("block_needle", "one magnitude", "block",
                        needles / "castcheck_block_needle.so")]


def seconds_to_find(program: Path, target: WrongTarget, seed: int) -> float:
    """From an empty corpus, on one core. Infinite if it is not found in time."""
    with tempfile.TemporaryDirectory() as folder:
        run = subprocess.run(
            [str(program), "fuzz", "--plugin", str(target.plugin), "--suite", target.suite,
             "--time", str(LIMIT_SECONDS), "--seed", str(seed), "--jobs", "1", "--no-seeds",
             "--stop-at-first", "--corpus", f"{folder}/corpus", "--out", folder],
            env={**os.environ, "CASTCHECK_FAULT": target.name}, capture_output=True, text=True)
        if run.returncode == 0:
            return float("inf")
        if run.returncode != 1:
            sys.exit(f"fuzz-bench: {target.name}: {run.stderr.strip()}")
        report = json.loads(Path(folder, "report.json").read_text())
    # None of these targets crashes or hangs, so that would be the fuzzer's own failure.
    faults = {finding["fault"] for finding in report["findings"]}
    if faults & {"crash", "hang"}:
        sys.exit(f"fuzz-bench: {target.name}: the fuzzer failed\n{run.stdout}")
    return float(report["fuzz"]["first_finding_seconds"])


def shown(seconds: float) -> str:
    return f"{seconds:.1f}" if seconds <= LIMIT_SECONDS else "not found"


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev fuzz-bench", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help="targets; all by default")
    parser.add_argument("--repeats", type=int, default=3, metavar="N",
                        help="campaigns for each target, with seeds 1 to N; 3 by default")
    arguments = parser.parse_args()
    release = Path("build/release").resolve()
    targets = wrong_targets(release / "castcheck_catalogue.so", Path("build/sanitize").resolve())
    if unknown := set(arguments.names) - {target.name for target in targets}:
        parser.error(f"no such target: {', '.join(sorted(unknown))}")
    if arguments.repeats < 1:
        parser.error("--repeats must be at least 1")

    print("| wrong target | kind | median, s | longest, s |\n|---|---|---|---|")
    longest = []
    for target in targets:
        if arguments.names and target.name not in arguments.names:
            continue
        times = [seconds_to_find(release / "castcheck", target, seed)
                 for seed in range(1, arguments.repeats + 1)]
        longest.append(max(times))
        print(f"| `{target.name}` | {target.kind} | {shown(statistics.median(times))} "
              f"| {shown(max(times))} |", flush=True)
    found = sum(seconds <= LIMIT_SECONDS for seconds in longest)
    print(f"\n{found} of {len(longest)} were found within {LIMIT_SECONDS} s in every campaign.")
    return 0 if found == len(longest) else 1


if __name__ == "__main__":
    sys.exit(main())
