"""ggml's reference MXFP4 and NVFP4: castcheck run --exec 'python3 ggml_blocks.py'

CASTCHECK_GGML names libggml-base.so, unless the loader finds it.
"""

import ctypes
import os
from typing import Any

import castcheck
import numpy as np
from numpy.typing import NDArray

GGML = ctypes.CDLL(os.environ.get("CASTCHECK_GGML", "libggml-base.so"))
NAME = "ggml"
Array = NDArray[Any]
# ggml's name, the elements of a block, and the blocks in one of its records. A record has their
# scales, and then their elements: a block's first half in the low nibbles, its second in the high.
LAYOUTS = {"mx:e2m1": ("mxfp4", 32, 1), "nvfp4": ("nvfp4", 16, 4)}


def call(function: str, given: Array, result: Array, count: int) -> None:
    GGML[function](ctypes.c_void_p(given.ctypes.data), ctypes.c_void_p(result.ctypes.data),
                   ctypes.c_int64(count))


def in_rows_of(length: int, array: Array) -> Array:
    return np.pad(array.ravel(), (0, -array.size % length)).reshape(-1, length)


@castcheck.target("f32", block=LAYOUTS, whole_blocks=True)
def quantize(x: Array, cell: castcheck.BlockCell) -> tuple[Array, Array]:
    name, size, together = LAYOUTS[cell.block]
    inputs = in_rows_of(size * together, x)
    records = np.zeros((len(inputs), together * (1 + size // 2)), np.uint8)
    call(f"quantize_row_{name}_ref", inputs, records, inputs.size)
    pairs = records[:, together:].reshape(-1, size // 2)
    elements = np.concatenate([pairs & 15, pairs >> 4], axis=1)
    return records[:, :together].ravel()[:x.size // size], elements.ravel()[:x.size]


@castcheck.target(None, "f32", block=LAYOUTS, whole_blocks=True)
def dequantize(scales: Array, elements: Array, cell: castcheck.BlockCell) -> Array:
    name, size, together = LAYOUTS[cell.block]
    halves = elements.reshape(-1, 2, size // 2)
    pairs = in_rows_of(together * size // 2, halves[:, 0] | halves[:, 1] << 4)
    records = np.concatenate([in_rows_of(together, scales), pairs], axis=1)
    values = np.zeros(2 * pairs.size, np.float32)
    call(f"dequantize_row_{name}", records, values, values.size)
    return values[:elements.size]


FUNCTIONS = [quantize, dequantize]
if __name__ == "__main__":
    castcheck.serve(NAME)
