"""Checks a Python library in this interpreter, against its known deviations."""

import argparse
import importlib
import sys
from pathlib import Path

import castcheck

AUDITS = Path(__file__).parent


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, argument_default=argparse.SUPPRESS)
    parser.add_argument("library", help="an adapter in examples/python; _casts may be left out")
    parser.add_argument("--from", dest="source")
    for name in "to", "round", "profile", "block", "level", "out", "write-known":
        parser.add_argument(f"--{name}")
    parser.add_argument("--sat", dest="saturate", type={"on": True, "off": False}.__getitem__)
    parser.add_argument("--seed", type=int)
    parser.add_argument("--strict", action="store_true")
    options = vars(parser.parse_args())

    library = options.pop("library").removesuffix("_casts")
    sys.path.insert(0, str(AUDITS.parent / "python"))
    suffix = "" if library.endswith("_blocks") else "_casts"
    adapter = importlib.import_module(library + suffix)
    if not suffix:
        options.setdefault("level", "quick")  # at which the deviations were recorded
    known = AUDITS / f"{library}.toml"
    report = castcheck.check(adapter.FUNCTIONS, name=adapter.NAME,
                             known=known if known.exists() else None, **options)
    print(report)
    sys.exit(0 if report.passed else 1)


if __name__ == "__main__":
    main()
