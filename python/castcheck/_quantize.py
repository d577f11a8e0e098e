"""Reference values of the scaled and block formats. All arithmetic is the C++ library's."""

from __future__ import annotations

import functools
import itertools
import math
import operator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._arrays import contiguous, held
from ._library import Engine, checked_codes, elements_in, format_of
from ._names import PACKED_FP4, FormatLike, is_dtype, is_torch_dtype
from ._native import core

Shape = tuple[int, ...]
_WIDE_FORMATS = ("f32", "f16", "bf16")
_OWN_DTYPES = {"f32": "f4", "f16": "f2", "i8": "i1"}


class BlockFormat(NamedTuple):
    name: str
    scale: str  # the format that a scale is stored in
    element: str
    rows: int  # of a block; 0 for the whole tensor
    columns: int  # 0 for a whole row
    given_scale: float | None  # the t of nvfp4, or the scale of `scaled`
    derives_tensor_scale: bool

    def shape_of_scales(self, shape: Shape) -> Shape:
        if self.rows == 0:
            return () if math.prod(shape) else (0,)
        sides = (1,) * len(shape) + (self.rows, self.columns)
        return tuple(-(-size // side) if side else min(size, 1)
                     for size, side in zip(shape, sides[len(sides) - len(shape):]))


class _Pair(NamedTuple):
    scales: NDArray[Any]
    elements: NDArray[Any]


class Quantized(_Pair):
    """The pair `scales, elements`.

    `block` is the format that dequantizes them, with the t that `t=amax` found. `tensor_scale` is
    that t, or None for any format but nvfp4.
    """

    block: str
    tensor_scale: float | None


def block_format(block: str) -> BlockFormat:
    if not isinstance(block, str):
        raise TypeError(f"a block format is a text such as 'mx:e2m1', not {block!r:.60}")
    return _named_block_format(block)


@functools.lru_cache(maxsize=256)
def _named_block_format(text: str) -> BlockFormat:
    return BlockFormat(*core.block_facts(text))


def wide_format(x: Any, given: FormatLike | None, what: str, parameter: str) -> str:
    """That which is given, or else that of the array's dtype."""
    if given is not None:
        return format_of(given).name
    own = held(x)
    if own.format in _WIDE_FORMATS:
        return own.format
    raise TypeError(f"{what} has dtype {own.type_name}; it needs float32, float16 or bfloat16, or "
                    f"`{parameter}` to name the format of its codes")


def quantize(x: ArrayLike, block: str, source: FormatLike | None = None, *, packed: bool = False,
             engine: Engine = "impl", values: bool = False) -> Quantized:
    """The scales and elements of `x` in a block format, whose blocks run along the last axis.

    `x` is as for `convert`, and `source` is that of its dtype by default. With `packed`, four-bit
    elements come two to a byte, low first.
    """
    format = block_format(block)
    wide = format_of(wide_format(x, source, "x", "source"))
    array = contiguous(elements_in(x, wide, "x", values))
    shape = array.shape
    if packed and len(shape) > 1 and shape[-1] % 2:
        raise ValueError(f"the rows of the shape {shape} are odd, so they cannot be packed")
    scales = np.empty(format.shape_of_scales(shape), _dtype_of(format.scale))
    elements = np.empty((*shape[:-1], (shape[-1] + 1) // 2) if packed and shape else shape,
                        _dtype_of(format.element))
    result = Quantized(scales, elements)
    result.block = core.quantize(format.name, wide.name, engine, bool(packed), *_sizes(shape),
                                 array, scales, elements)
    is_nvfp4 = format.scale == "e4m3fn"
    result.tensor_scale = block_format(result.block).given_scale if is_nvfp4 else None
    return result


def dequantize(scales: ArrayLike | None, elements: ArrayLike, block: str, to: FormatLike = "f32", *,
               packed: bool = False, engine: Engine = "impl", values: bool = False) -> NDArray[Any]:
    """The values that these stand for, in the shape of the elements.

    Scales are codes, or exact values in any float type; they may be None if the format gives its
    scale. NumPy has no bf16, so that comes as codes unless `to` is the dtype of ml_dtypes.
    """
    format, wide = block_format(block), format_of(to)
    given = held(elements)
    packed = bool(packed) and given.type_name != PACKED_FP4
    if packed and given.array.dtype.kind in "iu" and given.array.itemsize == 1:
        codes = np.atleast_1d(contiguous(given.array))
        shape = (*codes.shape[:-1], 2 * codes.shape[-1])
    elif packed:
        raise TypeError(f"packed elements need uint8, not {given.type_name}")
    else:
        codes = _element_codes(elements, format, values)
        shape = codes.shape
    scale_codes = _scale_codes(scales, format, shape)
    # Elements of (rows, blocks, 32) beside scales of (rows, blocks) are rows of whole blocks.
    if len(shape) > 2 and format.rows == 1 and (*scale_codes.shape, format.columns) == shape:
        shape = (*shape[:-2], shape[-2] * shape[-1])
    result = np.empty(shape, _dtype_of(wide.name))
    core.dequantize(format.name, wide.name, engine, packed, *_sizes(shape), result, scale_codes,
                    codes)
    dtype: Any = to
    return result.view(dtype) if is_dtype(to) and not is_torch_dtype(to) else result


def _element_codes(elements: Any, format: BlockFormat, values: bool) -> NDArray[Any]:
    element = format_of(format.element)
    try:
        return checked_codes(elements, element, "elements", values)
    except ValueError as error:
        if element.bits != 4 or not held(elements).is_unsigned():
            raise
        raise ValueError(f"{error}; with two to a byte, pass packed=True") from None


def _scale_codes(scales: Any, format: BlockFormat, shape: Shape) -> NDArray[Any]:
    wanted = format.shape_of_scales(shape)
    stored = format_of(format.scale)
    has_given_scale = format.scale == "f32" and format.given_scale is not None
    only = np.float32((format.given_scale or 0) if has_given_scale else 0)
    if scales is None and not has_given_scale:
        raise ValueError(f"{format.name} needs scales; only a format with scale=VALUE has its own")
    codes = checked_codes(only if scales is None else scales, stored, "scales", stored.is_float)
    if has_given_scale and (codes.view(np.float32) != only).any():
        raise ValueError(f"scales has another scale than {format.name} gives")
    if has_given_scale and codes.size == 1:
        return np.full(wanted, only)
    own, needed = _strides(codes.shape), _strides(wanted)
    if codes.size != math.prod(wanted) or not (own <= needed or needed <= own):
        raise ValueError(f"scales has the shape {codes.shape}, but {format.name} needs {wanted} "
                         f"for elements of the shape {shape}")
    return codes


def _strides(shape: Shape) -> set[int]:
    """Splitting an axis only adds to these, but transposing changes them."""
    return set(itertools.accumulate(reversed(shape), operator.mul, initial=1))


def _sizes(shape: Shape) -> tuple[int, int, int]:
    rows, columns = (1, 1, *shape)[-2:]
    return columns, rows, math.prod(shape[:-2])


def _dtype_of(format: str) -> str:
    return _OWN_DTYPES.get(format, f"u{format_of(format).size}")
