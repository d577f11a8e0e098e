"""Part of an Ascend 950 in NumPy: CTRL, two of vcast's paths, and two scalar helpers.

    castcheck run --exec 'python3 ascend_device.py' --level quick
"""

from __future__ import annotations

from typing import Any

import castcheck
import numpy as np
from numpy.typing import NDArray

FIRST_CTRL = {"reset": 0x1000000000000008, "kernel": 0x1001000000000008,
              "compiled": 0x0001000000000008}
WRITABLE = {6, 7, 8, 9, 10, 45, 48, 50, 53, 59, 60}
ROUNDINGS: dict[str, np.ufunc] = {
    "rint": np.rint, "floor": np.floor, "ceil": np.ceil, "trunc": np.trunc}


@castcheck.device("ascend950")
class Ascend950:
    def __init__(self, cores: int, start: str) -> None:
        self.ctrl = [FIRST_CTRL[start]] * cores

    def get_ctrl_spr(self, first: int, last: int, core: int) -> int:
        if core >= len(self.ctrl) or not 0 <= first <= last <= 63:
            raise castcheck.Refused("no such core or range")
        return self.ctrl[core] >> first & (2 << last - first) - 1

    def set_ctrl_spr(self, first: int, last: int, value: int, core: int) -> None:
        old = self.get_ctrl_spr(first, last, core)
        if not WRITABLE.issuperset(range(first, last + 1)) or value >> last - first + 1:
            raise castcheck.Refused("not writable, or too wide")
        self.ctrl[core] ^= (old ^ value) << first

    # It has no parameter for the shapes or for `cast`, so it is never asked with those.
    def vcast(self, x: NDArray[Any], source: str, to: str, core: int, round: str = "rint",
              saturate: bool = False) -> NDArray[Any]:
        if self.get_ctrl_spr(60, 60, core):
            bit = 48 if to == "f16" else 59
            saturate = not self.get_ctrl_spr(bit, bit, core)
        if (source, to, round) == ("f32", "f16", "rint"):
            return (np.nan_to_num(x).clip(-65504, 65504) if saturate else x).astype(np.float16)
        if (source, to) == ("f32", "i16") and round in ROUNDINGS:
            whole = ROUNDINGS[round](x.astype(np.float64))
            clamped = np.nan_to_num(whole).clip(-32768, 32767)
            kept = np.where(np.isinf(whole) | saturate, clamped, np.nan_to_num(whole) % 65536)
            return kept.astype(np.int64).astype(np.int16)
        raise castcheck.Unsupported


@castcheck.helper("ceil_div", ["u32", "u64"])
def ceil_div(x: int, y: int) -> int:
    return -(-x // y) if y else x


@castcheck.helper("kernel_ceil_align", ["u8", "i32"])
def kernel_ceil_align(x: int, y: int) -> int:
    if y == 0:
        raise castcheck.Refused("the alignment is 0")
    return -(-x // y) * y


castcheck.serve("Ascend 950 in NumPy")
