"""Truncates where it should round. The stored journal and shards name this file by its digest."""
import castcheck
import numpy as np


@castcheck.target("f16", "e5m2", takes="codes")
def chop(x):
    return (x >> 8).astype(np.uint8)


castcheck.serve("chop")
