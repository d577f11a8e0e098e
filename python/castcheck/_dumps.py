"""The files and arrays that a command reads."""

from __future__ import annotations

import os
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._arrays import held
from ._library import (can_hold_values, checked_codes, convert, format_of, holds_codes,
                       is_widened_integer, small_numbers, wrong_dtype)
from ._names import PACKED_FP4, FormatLike, PathLike
from ._quantize import BlockFormat, Quantized, block_format, wide_format


def operand(path: PathLike) -> str:
    text = os.fspath(path)
    return os.path.join(".", text) if text.startswith(("-", "<")) else text


class Dumps:
    """The files and arrays that one command reads. Each method returns the name to give it."""

    def __init__(self, values: bool, packed: bool) -> None:
        self.options = {"values": bool(values), "packed": bool(packed)}
        self.arrays: dict[str, NDArray[Any]] = {}

    def add(self, what: str, data: Any, format: FormatLike, values: bool = False) -> str:
        if _is_path(data):
            return operand(data)
        facts, given = format_of(format), held(data)
        array = given.array
        is_numpys = given.format in ("f16", "f32", "f64") or array.dtype.kind in "iub"
        if is_widened_integer(given, facts) and not any(self.options.values()):
            array = checked_codes(data, facts, what)
        elif holds_codes(given, facts) or is_widened_integer(given, facts):
            array = array if is_numpys else array.view(f"V{array.itemsize}")
        elif not (values or self.options["values"]) or not can_hold_values(given, facts):
            raise wrong_dtype(given, facts, what, True)
        elif not is_numpys:
            # A .npy file has no name for its type, and float32 holds all of its values.
            array = convert(array.view(f"u{array.itemsize}"), given.format, "f32").view(np.float32)
        self.arrays[f"<{what}>"] = array
        return f"<{what}>"

    def add_numbers(self, what: str, data: Any, dtype: Any) -> str | None:
        if data is None or _is_path(data):
            return None if data is None else operand(data)
        self.arrays[f"<{what}>"] = small_numbers(data, what, np.iinfo(dtype).max, dtype)
        return f"<{what}>"

    def add_blocks(self, x: Any, y: Any, block: str, source: FormatLike | None,
                   to: FormatLike | None) -> tuple[list[str], dict[str, Any]]:
        """The operands and options of a command on blocks. A tuple is scales and elements."""
        format = block_format(block)
        options: dict[str, Any] = {"block": format.name}
        if isinstance(x, tuple):
            if source is not None:
                raise TypeError("a dequantizer has no source; name its values' format as `to`")
            operands = self._add_pair(x, format)
        else:
            options["from"] = _wide_format(x, source, "x", "source")
            operands = [self.add("x", x, options["from"])]
        if isinstance(y, tuple):
            if isinstance(x, tuple) or to is not None:
                raise TypeError("scales and elements come from inputs, and take no `to`")
            operands += self._add_pair(y, format)
        else:
            is_like_x = to is None and "from" in options and (
                _is_path(y) or held(y).is_unsigned())
            options["to"] = options["from"] if is_like_x else _wide_format(y, to, "y", "to")
            operands.append(self.add("y", y, options["to"]))
        pair = x if isinstance(x, tuple) else y
        if isinstance(pair, Quantized) and format.derives_tensor_scale:
            options["tensor_scale"] = self.add_scale("tensor_scale", pair.tensor_scale)
        return operands, options

    def add_scale(self, what: str, scale: Any) -> str | None:
        """A Python number is rounded to f32, as it is in a block format's name."""
        if scale is None:
            return None
        return self.add(what, np.float32(scale) if type(scale) in (int, float) else scale, "f32",
                        values=True)

    def _add_pair(self, pair: tuple[Any, ...], format: BlockFormat) -> list[str]:
        if len(pair) != 2:
            raise TypeError(f"a tuple must be the scales and the elements, not {len(pair)} things")
        scales, elements = pair
        if type(scales) is float:
            scales = np.float32(scales)
        if not _is_path(elements) and held(elements).type_name == PACKED_FP4:
            self.options["packed"] = False
        return ["none" if scales is None else self.add("scales", scales, format.scale, values=True),
                self.add("elements", elements, format.element)]


def _is_path(data: Any) -> bool:
    return isinstance(data, (str, os.PathLike))


def _wide_format(data: Any, given: FormatLike | None, what: str, parameter: str) -> str:
    if given is None and _is_path(data):
        raise TypeError(f"{what} is a file, so `{parameter}` must name its format")
    return wide_format(data, given, what, parameter)
