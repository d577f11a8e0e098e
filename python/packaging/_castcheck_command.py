"""A wheel's `castcheck` command. It is outside the package, so that it need not load NumPy."""

import os
import signal
import sys


def main() -> None:
    program = os.path.join(os.path.dirname(__file__), "castcheck", "bin", "castcheck")
    # Python ignores these, and the program would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.execv(program, ["castcheck", *sys.argv[1:]])
