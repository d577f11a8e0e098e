"""The memory that castcheck shares with a target, so that elements need not pass through pipes."""

from __future__ import annotations

import mmap
import os
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

_TOKEN_SIZE = 16


def keep_freed_arrays() -> None:
    """Once glibc has freed a large block, it keeps smaller ones for reuse.

    Otherwise each of a function's temporaries is new pages, which cost more than its arithmetic.
    """
    np.empty(24 << 20, np.uint8)


class Memory(NamedTuple):
    token: str  # tells castcheck that this is its memory
    requests: NDArray[np.uint8]
    replies: NDArray[np.uint8]  # two rows, so that castcheck can read one while we write the other

    @staticmethod
    def at(path: str) -> Memory | None:
        """None if it is out of reach, as in a container or on another machine."""
        try:
            if not os.readlink(path).startswith("/memfd:castcheck"):
                return None
            with open(path, "r+b") as file:
                whole = np.frombuffer(mmap.mmap(file.fileno(), 0), np.uint8)
        except (OSError, ValueError):
            return None
        keep_freed_arrays()
        half = whole.size // 2
        return Memory(whole[:_TOKEN_SIZE].tobytes().hex(), whole[:half],
                      whole[half:].reshape(2, -1))

    def store(self, parts: list[NDArray[Any]], row: int) -> int:
        """Returns their size."""
        end = 0
        for part in parts:
            self.replies[row, end:end + part.nbytes] = part.view(np.uint8)
            end += part.nbytes
        return end
