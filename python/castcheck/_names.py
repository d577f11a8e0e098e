"""The names of formats and cells, and the types that stand for them."""

from __future__ import annotations

import os
import sys
from typing import Any, Iterable, NamedTuple, Protocol, Union

import numpy as np

# In the protocol's order, each with its type's name in NumPy or ml_dtypes, if it has one.
TYPE_NAMES = {
    "f64": "float64", "f32": "float32", "f16": "float16", "bf16": "bfloat16",
    "e5m2": "float8_e5m2", "e4m3fn": "float8_e4m3fn",
    "e5m2fnuz": "float8_e5m2fnuz", "e4m3fnuz": "float8_e4m3fnuz",
    "e3m2": "float6_e3m2fn", "e2m3": "float6_e2m3fn", "e2m1": "float4_e2m1fn",
    "e1m2": "", "hif4": "", "e8m0": "float8_e8m0fnu", "hif8": "",
    "i4": "int4", "u4": "uint4", "i8": "int8", "u8": "uint8", "i16": "int16", "u16": "uint16",
    "i32": "int32", "u32": "uint32", "i64": "int64", "u64": "uint64", "bool": "bool",
}
FORMATS = list(TYPE_NAMES)
FORMAT_OF_TYPE = {type_name: name for name, type_name in TYPE_NAMES.items() if type_name} | {
    # These have no number in the protocol.
    "float8_e3m4": "e3m4", "float8_e4m3": "e4m3ieee", "float8_e4m3b11fnuz": "e4m3b11fnuz",
    "int2": "i2", "uint2": "u2",
}
TYPE_OF_FORMAT = {name: type_name for type_name, name in FORMAT_OF_TYPE.items()}
# PyTorch's one type with two elements to a byte.
PACKED_FP4 = "float4_e2m1fn_x2"
BLOCK_OPERATIONS = ("quantize", "dequantize", "fake-quantize")


class TorchDtype(Protocol):
    @property
    def is_floating_point(self) -> bool: ...


FormatLike = Union[str, np.dtype[Any], type, TorchDtype]
Formats = Union[FormatLike, Iterable[FormatLike]]
Names = Union[str, Iterable[str]]
PathLike = Union[str, os.PathLike[str]]


class Cell(NamedTuple):
    """One conversion, in the names that `castcheck list` prints first."""

    source: str
    to: str
    round: str
    saturate: bool
    profile: str


class BlockCell(NamedTuple):
    """What a function does with a block format. A format that it has no use for is None."""

    operation: str  # quantize, dequantize or fake-quantize
    source: str | None
    block: str
    to: str | None


class Refused(Exception):
    """Raise it, with the cause, where the device or the helper rejects the operands."""


class Unsupported(Exception):
    """Raise it for what the model leaves out. Nothing is then judged."""


def is_torch_dtype(thing: object) -> bool:
    # Whoever has one has imported PyTorch.
    return "torch" in sys.modules and isinstance(thing, sys.modules["torch"].dtype)


def is_dtype(thing: object) -> bool:
    return isinstance(thing, (np.dtype, type)) or is_torch_dtype(thing)


def name_of_dtype(dtype: Any) -> str:
    return str(dtype).rpartition(".")[2] if is_torch_dtype(dtype) else str(np.dtype(dtype).name)


def format_name(format: FormatLike) -> str:
    """A name stays as it is spelled, for the program or the library to read."""
    if isinstance(format, str):
        return format
    if not is_dtype(format):
        raise TypeError(f"a format is a name or a dtype, not {format!r:.60}")
    type_name = name_of_dtype(format)
    if type_name == PACKED_FP4:
        return "e2m1"
    if type_name not in FORMAT_OF_TYPE:
        raise TypeError(f"castcheck has no format for {format!r:.60}")
    return FORMAT_OF_TYPE[type_name]


def listed(choice: Any) -> list[Any]:
    is_one = isinstance(choice, str) or is_dtype(choice) or not isinstance(choice, Iterable)
    return [choice] if is_one else list(choice)


def word(choice: Formats) -> str:
    """One name or several, as the protocol and the command line take them."""
    names = [format_name(each) if is_dtype(each) else each for each in listed(choice)]
    if not names or not all(isinstance(name, str) and name.strip() for name in names):
        raise ValueError(f"expected a name or a list of names, not {choice!r}")
    return "".join(",".join(names).split())


def saturation_word(saturate: bool | Iterable[bool]) -> str:
    saturations = listed(saturate)
    if not all(on in (False, True) for on in saturations):
        raise ValueError(f"saturate must be False, True or a list of them, not {saturate!r}")
    return word(["on" if on else "off" for on in saturations])


def is_on(saturate: bool) -> bool:
    if saturate not in (False, True):
        raise ValueError(f"saturate must be False or True, not {saturate!r}")
    return bool(saturate)


def size_of(standard_format: str) -> int:
    return {"64": 8, "32": 4, "16": 2}.get(standard_format[-2:], 1)
