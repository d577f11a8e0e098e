"""What a function returned, as the elements of a reply."""

from __future__ import annotations

import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._arrays import Held, held
from ._names import FORMATS, PACKED_FP4

_UNNUMBERED = 0xFE


def number_of_format(name: str) -> int:
    return FORMATS.index(name) if name in FORMATS else _UNNUMBERED


def flat(result: Any, count: int | None, what: str) -> Held:
    # NumPy would round a list of large and small integers to floats.
    if isinstance(result, list) and all(type(each) is int and each >= 0 for each in result) and (
            1 << 63 <= max(result, default=0) < 1 << 64):
        result = np.array(result, np.uint64)
    elements = held(result)
    array = elements.array
    if array.dtype.kind in "OSUcmM":
        raise TypeError(f"the {what} must be an array of real numbers, not {result!r:.60}")
    array = array.ravel()
    if elements.type_name == PACKED_FP4 and array.size - 1 == count:
        array = array[:-1]
    if count is not None and array.size != count:
        raise ValueError(f"the function returned {array.size} {what} for {count} inputs")
    return elements._replace(array=array)


def elements_of(returned: Held, to: str, size: int) -> tuple[str, NDArray[Any]]:
    """The results and the format they are in. castcheck itself tests that values fit `to`."""
    result = returned.array
    to_integer = re.fullmatch(r"[iu]\d+|int1|bool", to)
    if result.dtype.kind == "u" or (result.dtype.kind == "i" and not to_integer):
        return to, codes_of(result, size)
    if returned.format == to or returned.format in FORMATS:
        return returned.format, result
    values = result.astype(np.float64)
    changed = (values != result) & ~np.isnan(values)
    if changed.any():
        raise ValueError(f"the function returned {result[changed][0]!s}, which {to} cannot hold")
    return "f64", values


def codes_of(result: NDArray[Any], size: int) -> NDArray[Any]:
    if result.dtype.kind not in "iub":
        raise TypeError(f"flags must be integers, not {result.dtype}")
    if result.itemsize == size:
        return result.view(f"u{size}") if result.dtype.kind != "b" else result.astype(np.uint8)
    codes = result.astype(f"u{size}")
    if result.size and (result.dtype.kind == "i" and result.min() < 0
                        or int(result.max()) >> 8 * size):
        changed = (result < 0) | (codes != result)
        raise ValueError(f"the function returned {result[changed][0]} as a {size}-byte code")
    return codes
