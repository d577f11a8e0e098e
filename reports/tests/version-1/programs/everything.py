"""Declares `*` for everything. Its answers are wrong, but it must be able to give them."""
import castcheck
import numpy as np


@castcheck.target("*", "*", round="*", saturate=[False, True], profile="*", takes="codes")
def zeros(x):
    return np.zeros(len(x), np.uint8)


castcheck.serve("everything")
