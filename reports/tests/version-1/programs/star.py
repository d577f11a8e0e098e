"""Declares `*` for all but the source, and is served by the copy of the module beside it."""
import castcheck
import numpy as np


@castcheck.target("bool", "*", round="*", saturate=[False, True], profile="*")
def from_bool(x, cell):
    if cell.to == "e8m0":
        return np.where(x, 0x7F, 0x00).astype(np.uint8)
    return x.astype(np.float64)


castcheck.serve("star")
