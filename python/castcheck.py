"""Make NumPy functions targets of `castcheck run --exec 'python3 mine.py'`.

    import castcheck
    import numpy as np

    @castcheck.target("f32", "f16")
    def to_half(x):
        return x.astype(np.float16)

    castcheck.serve()
"""

from __future__ import annotations

import inspect
import os
import re
import shlex
import struct
import sys
import traceback
from typing import Any, BinaryIO, Callable, Iterable, Literal, Mapping, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

__all__ = ["Cell", "serve", "target"]

# In the protocol's order, each with its type's name in NumPy or ml_dtypes, if it has one.
_TYPE_NAMES = {
    "f64": "float64", "f32": "float32", "f16": "float16", "bf16": "bfloat16",
    "e5m2": "float8_e5m2", "e4m3fn": "float8_e4m3fn",
    "e5m2fnuz": "float8_e5m2fnuz", "e4m3fnuz": "float8_e4m3fnuz",
    "e3m2": "float6_e3m2fn", "e2m3": "float6_e2m3fn", "e2m1": "float4_e2m1fn",
    "e1m2": "", "hif4": "", "e8m0": "float8_e8m0fnu", "hif8": "",
    "i4": "int4", "u4": "uint4", "i8": "int8", "u8": "uint8", "i16": "int16", "u16": "uint16",
    "i32": "int32", "u32": "uint32", "i64": "int64", "u64": "uint64", "bool": "bool",
}
_FORMATS = list(_TYPE_NAMES)
_FORMAT_OF_TYPE = {type_name: name for name, type_name in _TYPE_NAMES.items()} | {
    # These have no number in the protocol.
    "float8_e3m4": "e3m4", "float8_e4m3": "e4m3ieee", "float8_e4m3b11fnuz": "e4m3b11fnuz",
    "int2": "i2", "uint2": "u2",
}
_ROUNDS = ["rint", "round", "floor", "ceil", "trunc", "odd", "hybrid"]
_PROFILES = ["ieee", "ascend"]
_VERSION = 2
_REQUEST = struct.Struct("<8B2I")
_NAMED_REQUEST = 2
_UNNUMBERED = 0xFE
_ERROR = 0xFF

_Function = TypeVar("_Function", bound=Callable[..., Any])


class Cell(NamedTuple):
    """One conversion, in the names that `castcheck list` prints first."""

    source: str
    to: str
    round: str
    saturate: bool
    profile: str


class _Target(NamedTuple):
    declaration: str
    function: Callable[..., Any]
    takes_codes: bool
    parameters: Mapping[str, inspect.Parameter]
    gives_flags: bool


class _Request(NamedTuple):
    target: _Target
    cell: Cell
    inputs: NDArray[Any]
    random: NDArray[np.uint32] | None
    result_size: int
    wants_flags: bool


_targets: list[_Target] = []


def target(
    source: str | Iterable[str],
    to: str | Iterable[str],
    *,
    round: str | Iterable[str] = "rint",
    saturate: bool | Iterable[bool] = False,
    profile: str | Iterable[str] = "ieee",
    takes: Literal["values", "codes"] = "values",
    flags: bool = False,
) -> Callable[[_Function], _Function]:
    """Declare that the decorated function converts in every combination of these choices.

    It is given a one-dimensional array of values (in a wider type for a format that NumPy lacks)
    or of unsigned codes, and the Cell if it has a parameter named `cell`. In the modes sr-a:N,
    sr-b:N and sr-c:N, its parameter `random` gets each input's random bits. It returns as many
    codes or rounded values; with `flags`, a pair of those and each element's flags.
    """
    if takes not in ("values", "codes"):
        raise ValueError(f"takes must be 'values' or 'codes', not {takes!r}")
    saturations = list(saturate) if isinstance(saturate, Iterable) else [saturate]
    if not all(on in (False, True) for on in saturations):
        raise ValueError(f"saturate must be False, True or a list of them, not {saturate!r}")
    choices = [source, to, round, ["on" if on else "off" for on in saturations], profile]
    words = [_word(choice) for choice in choices]
    words += ["flags"] * bool(flags) + ["widen"] * (takes == "values")

    def register(function: _Function) -> _Function:
        parameters = _parameters(function)
        if "random" not in parameters and "sr-" in words[2].lower():
            raise ValueError(f"a function for {words[2]} needs a parameter named `random`; for one "
                             "that draws its own bits, declare round='stochastic'")
        _targets.append(_Target(" ".join(words), function, takes == "codes", parameters, flags))
        return function

    return register


def serve(name: str | None = None) -> None:
    """Answer castcheck until it is done. `name` is what its reports call this target."""
    if "CASTCHECK_PROTOCOL" not in os.environ:
        command = shlex.quote(shlex.join([sys.executable, *sys.argv]))
        print(f"This script is a castcheck target. Check it with:\n"
              f"  castcheck run --exec {command}", file=sys.stderr)
        sys.exit(2)
    requests, replies = _take_standard_streams()
    lines = [" ".join((name or "").split()), *(each.declaration for each in _targets)]
    version = 1 if os.environ["CASTCHECK_PROTOCOL"] == "1" else _VERSION
    _send(replies, b"\x89CASTCHK" + struct.pack("<I", version), _utf8("\n".join(lines)))
    # Overflows and NaNs are what the inputs are for.
    with requests, replies, np.errstate(all="ignore"):
        while header := requests.read(_REQUEST.size):
            kind, payload = _answer(_read_request(header, requests))
            _send(replies, b"\x89RE" + bytes([kind]), payload)


def _word(choice: str | Iterable[str]) -> str:
    names = [choice] if isinstance(choice, str) else list(choice)
    if not names or not all(isinstance(name, str) and name.strip() for name in names):
        raise ValueError(f"expected a name or a list of names, not {choice!r}")
    return "".join(",".join(names).split())


def _parameters(function: Callable[..., Any]) -> Mapping[str, inspect.Parameter]:
    try:
        return inspect.signature(function).parameters
    except ValueError:  # compiled functions may have no signature
        return {}


def _take_standard_streams() -> tuple[BinaryIO, BinaryIO]:
    """Move the exchange to private descriptors, where no print, even from C, can reach it."""
    streams = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    with open(os.devnull, "rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    os.dup2(2, 1)
    sys.stdout.flush()
    return streams


def _utf8(text: str) -> bytes:
    return text.encode(errors="backslashreplace")


def _send(replies: BinaryIO, header: bytes, payload: bytes) -> None:
    sys.stdout.flush()  # castcheck may end this process once it has the reply
    replies.write(header + struct.pack("<I", len(payload)) + payload)
    replies.flush()


def _read_request(header: bytes, requests: BinaryIO) -> _Request:
    kind, source, to, mode, saturate, profile, flags, sent, index, count = _REQUEST.unpack(header)
    if kind == _NAMED_REQUEST:
        words = requests.readline().decode().split()
        cell = Cell(words[0], words[1], words[2], bool(saturate), words[4])
        size, result_size = int(words[5]), int(words[6])
    else:
        cell = Cell(_FORMATS[source], _FORMATS[to], _ROUNDS[mode], bool(saturate),
                    _PROFILES[profile])
        size, result_size = _size(_FORMATS[sent]), _size(cell.to)
    chosen = _targets[index]
    dtype = f"u{size}" if chosen.takes_codes else _TYPE_NAMES[_FORMATS[sent]]
    inputs = np.frombuffer(requests.read(count * size), dtype).copy()
    random = None
    if cell.round.startswith("sr-"):
        random = np.frombuffer(requests.read(count * 4), np.uint32).copy()
    return _Request(chosen, cell, inputs, random, result_size, bool(flags))


def _keywords(request: _Request) -> dict[str, Any]:
    parameters = request.target.parameters
    keywords: dict[str, Any] = {"cell": request.cell} if "cell" in parameters else {}
    # In a mode without random bits, `random` keeps its default, and is None if it has none. The
    # first parameter takes the inputs, whatever its name.
    if "random" in list(parameters)[1:] and (
            request.random is not None or parameters["random"].default is inspect.Parameter.empty):
        keywords["random"] = request.random
    return keywords


def _answer(request: _Request) -> tuple[int, bytes]:
    chosen, count = request.target, request.inputs.size
    try:
        result = chosen.function(request.inputs, **_keywords(request))
        if chosen.gives_flags != isinstance(result, tuple):
            raise TypeError("a function returns (results, flags) if and only if it has flags=True")
        result, flags = result if chosen.gives_flags else (result, None)
        name, elements = _elements(
            _flat(result, count, "results"), request.cell.to, request.result_size)
        payload = elements.tobytes()
        if request.wants_flags:
            payload += _codes(_flat(flags, count, "flags"), 1).tobytes()
        return _FORMATS.index(name) if name in _FORMATS else _UNNUMBERED, payload
    except Exception as error:
        return _ERROR, _utf8(_describe(error))


def _size(name: str) -> int:
    return {"64": 8, "32": 4, "16": 2}.get(name[-2:], 1)


def _flat(result: Any, count: int, what: str) -> NDArray[Any]:
    array = np.asarray(result)
    if array.dtype.kind in "OSUcmM":
        raise TypeError(f"the {what} must be an array of real numbers, not {result!r:.60}")
    if array.size != count:
        raise ValueError(f"the function returned {array.size} {what} for {count} inputs")
    if not array.dtype.isnative:
        array = array.astype(array.dtype.newbyteorder())
    return array.ravel()


def _elements(result: NDArray[Any], to: str, size: int) -> tuple[str, NDArray[Any]]:
    """The results and the format they are in. castcheck itself tests that values fit `to`."""
    to_integer = re.fullmatch(r"[iu]\d+|int1|bool", to)
    if result.dtype.kind == "u" or (result.dtype.kind == "i" and not to_integer):
        return to, _codes(result, size)
    name = _FORMAT_OF_TYPE.get(result.dtype.type.__name__.rstrip("_"), "")
    if name == to or name in _FORMATS:
        return name, result
    if result.dtype.kind == "i":
        return "i64", result.astype(np.int64)
    values = result.astype(np.float64)
    changed = (values != result) & ~np.isnan(values)
    if changed.any():
        raise ValueError(f"the function returned {result[changed][0]!s}, which {to} cannot hold")
    return "f64", values


def _codes(result: NDArray[Any], size: int) -> NDArray[Any]:
    if result.dtype.kind not in "iub":
        raise TypeError(f"flags must be integers, not {result.dtype}")
    codes = result.astype(f"u{size}")
    if result.itemsize != size:
        changed = (result < 0) | (codes != result)
        if changed.any():
            raise ValueError(f"the function returned {result[changed][0]} as a {size}-byte code")
    return codes


def _describe(error: Exception) -> str:
    text = f"{type(error).__name__}: {str(error):.1000}"
    frames = [f for f in traceback.extract_tb(error.__traceback__) if f.filename != __file__]
    if not frames:
        return text
    return f"{os.path.basename(frames[-1].filename)}:{frames[-1].lineno} raised {text}"
