"""Make NumPy functions and device models targets of `castcheck run --exec 'python3 mine.py'`.

    import castcheck
    import numpy as np

    @castcheck.target("f32", "f16")
    def to_half(x):
        return x.astype(np.float16)

    castcheck.serve()
"""

from __future__ import annotations

import inspect
import json
import math
import os
import re
import shlex
import struct
import sys
import traceback
from typing import Any, BinaryIO, Callable, Iterable, Literal, Mapping, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

__all__ = ["Cell", "Refused", "Unsupported", "device", "helper", "serve", "target"]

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
_REQUEST = struct.Struct("<8B2I")
_NAMED_REQUEST = 2
_OPERATION_REQUEST = 3
_UNSUPPORTED = 0xFC
_REFUSED = 0xFD
_UNNUMBERED = 0xFE
_ERROR = 0xFF

_DEVICE_OPERATIONS = [
    "set_saturation_flag", "get_saturation_flag", "set_ctrl_spr", "get_ctrl_spr", "reset_ctrl_spr",
    "astype", "vcast", "add", "sub", "mul",
    "alloc_float_status", "clear_float_status", "get_float_status", "peek_status",
]
# Each with the types that it takes.
_HELPERS = {"overflows": "*", "is_float_equal": "f32,f64"} | dict.fromkeys(
    ["floor_div", "ceil_div", "floor_align", "ceil_align", "kernel_ceil_div", "kernel_ceil_align"],
    "i8,u8,i16,u16,i32,u32,i64,u64")
# A request's keys. A function gets operands in order, and facts if it has parameters for them. It
# is asked with an attribute only if it has that parameter.
_OPERANDS = ["flag", "enable", "first", "last", "value"]
_FACTS = ["core", "source", "to", "type", "product", "cores", "start"]
_ATTRIBUTES = ["round", "saturate", "layout", "mask", "merge", "cast", "unsigned_mode", "shape",
               "result_shape", "broadcast", "transpose"]

_Function = TypeVar("_Function", bound=Callable[..., Any])
_Class = TypeVar("_Class", bound=type)


class Cell(NamedTuple):
    """One conversion, in the names that `castcheck list` prints first."""

    source: str
    to: str
    round: str
    saturate: bool
    profile: str


class Refused(Exception):
    """Raise it, with the cause, where the device or the helper rejects the operands."""


class Unsupported(Exception):
    """Raise it for what the model leaves out. Nothing is then judged."""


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


class _Operation(NamedTuple):
    declaration: str
    function: Callable[..., Any]  # the class, for "start"
    takes_codes: bool
    parameters: Mapping[str, inspect.Parameter]


_targets: list[_Target] = []
_operations: dict[str, _Operation] = {}
_device: Any = None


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
    _check_takes(takes)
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


def device(
    products: str | Iterable[str] = "ascend950",
    *,
    starts: str | Iterable[str] | None = None,
    takes: Literal["values", "codes"] = "values",
) -> Callable[[_Class], _Class]:
    """Declare that the decorated class models an Ascend device, with a method for each operation.

    Each scenario gets a new instance, and the constructor gets those of `product`, `cores` and
    `start` that it has parameters for. Without `start`, it must begin where `starts` says, which is
    at reset by default. Every method needs a parameter named `core`.
    """
    _check_takes(takes)
    if isinstance(products, type):
        raise TypeError("write @castcheck.device(), with the brackets")

    def register(model: _Class) -> _Class:
        methods = {name: getattr(model, name)
                   for name in _DEVICE_OPERATIONS if hasattr(model, name)}
        if not methods:
            raise ValueError(f"{model.__name__} has none of {', '.join(_DEVICE_OPERATIONS)}")
        usual = "*" if "start" in _parameters(model) else "reset"
        _add_operation("start", f"device {_word(products)} {_word(starts or usual)}", model, takes)
        for name, method in methods.items():
            if not _takes(_parameters(method), "core"):
                raise ValueError(f"{model.__name__}.{name} needs a parameter named `core`")
            _add_operation(name, f"operation {name} * *", method, takes)
        return model

    return register


def helper(
    name: str,
    types: str | Iterable[str] | None = None,
    to: str | Iterable[str] = "*",
) -> Callable[[_Function], _Function]:
    """Declare that the decorated function is this scalar helper, by default in all of its types.

    It is given Python numbers, and the type's name if it has a parameter named `type`. For
    `overflows`, those parameters are `source` and `to`.
    """
    if name not in _HELPERS:
        raise ValueError(f"unknown helper {name!r}; choose from {', '.join(_HELPERS)}")
    if to != "*" and name != "overflows":
        raise ValueError(f"{name} has one type, so it takes no `to`")
    declaration = f"operation {name} {_word(types or _HELPERS[name])} {_word(to)}"

    def register(function: _Function) -> _Function:
        _add_operation(name, declaration, function, "values")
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
    lines = [" ".join((name or "").split()), *(each.declaration for each in _targets),
             *(each.declaration for each in _operations.values())]
    version = 3 if _operations else 1 if os.environ["CASTCHECK_PROTOCOL"] == "1" else 2
    _send(replies, b"\x89CASTCHK" + struct.pack("<I", version), _utf8("\n".join(lines)))
    # Overflows and NaNs are what the inputs are for.
    with requests, replies, np.errstate(all="ignore"):
        while header := requests.read(_REQUEST.size):
            if header[0] == _OPERATION_REQUEST:
                kind, payload = _operate(header, requests)
            else:
                kind, payload = _answer(_read_request(header, requests))
            _send(replies, b"\x89RE" + bytes([kind]), payload)


def _check_takes(takes: str) -> None:
    if takes not in ("values", "codes"):
        raise ValueError(f"takes must be 'values' or 'codes', not {takes!r}")


def _add_operation(name: str, declaration: str, function: Callable[..., Any], takes: str) -> None:
    if name in _operations:
        raise ValueError(f"a script has one {'device' if name == 'start' else name}")
    widen = " widen" * (takes == "values" and name != "start")
    _operations[name] = _Operation(declaration + widen, function, takes == "codes",
                                   _parameters(function))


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


def _takes(parameters: Mapping[str, inspect.Parameter], key: str) -> bool:
    return key in parameters or any(each.kind is each.VAR_KEYWORD for each in parameters.values())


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


def _operate(header: bytes, requests: BinaryIO) -> tuple[int, bytes]:
    text_size, elements_size = _REQUEST.unpack(header)[-2:]
    request = json.loads(requests.read(text_size).decode())
    elements = bytearray(requests.read(elements_size))
    try:
        return _result_of(request, _call_operation(request, elements), elements)
    except Refused as refusal:
        return _REFUSED, _utf8(f"{refusal!s:.1000}")
    except Unsupported:
        return _UNSUPPORTED, b""
    except Exception as error:
        return _ERROR, _utf8(_describe(error))


def _call_operation(request: dict[str, Any], elements: bytearray) -> Any:
    global _device
    name = request["operation"]
    chosen = _operations[name]
    keywords = _operation_keywords(request, chosen.parameters)
    if name == "start":
        _device = chosen.function(**keywords)
        return None
    operands: list[Any] = [request[key] for key in _OPERANDS if key in request]
    takes_codes = chosen.takes_codes or request.get("cast") == "bitcast"
    offset = 0
    for sent, count in request["lists"]:
        # `addr` is not widened, and may be in a format that NumPy lacks.
        has_type = _TYPE_NAMES[sent] in np.sctypeDict
        dtype = _TYPE_NAMES[sent] if has_type and not takes_codes else f"u{_size(sent)}"
        operands.append(np.frombuffer(elements, dtype, count, offset))
        offset += count * _size(sent)
    if name not in _HELPERS:
        return getattr(_device, name)(*operands, **keywords)
    numbers = operands[0].tolist()
    if request.get("source", "").startswith("complex"):
        numbers = [complex(*numbers)]
    return chosen.function(*numbers, **keywords)


def _operation_keywords(request: dict[str, Any],
                        parameters: Mapping[str, inspect.Parameter]) -> dict[str, Any]:
    keywords = {key: request[key] for key in _FACTS if key in request and _takes(parameters, key)}
    for key in _ATTRIBUTES if "core" in request else []:
        if key in request and not _takes(parameters, key):
            if (request["operation"], request[key]) == ("vcast", "rint"):
                continue
            raise Unsupported
        if key in request:
            keywords[key] = np.array(request[key], bool) if key == "mask" else request[key]
        elif key in parameters and parameters[key].default is inspect.Parameter.empty:
            keywords[key] = None
    return keywords


def _result_of(request: dict[str, Any], result: Any, operands: bytearray) -> tuple[int, bytes]:
    name, to = request["operation"], request.get("result")
    if to is None:
        return 0, b""
    if name in _HELPERS or name in ("get_saturation_flag", "get_ctrl_spr", "peek_status"):
        return _number(result)
    kind, elements = _elements(_flat(result, np.size(result), "results"), to, _size(to))
    has_addr = name in ("clear_float_status", "get_float_status")
    return _FORMATS.index(kind), elements.tobytes() + bytes(operands) * has_addr


def _number(result: Any) -> tuple[int, bytes]:
    """In a format that holds it, so that castcheck sees a result that its type cannot hold."""
    number = result.item() if hasattr(result, "item") else result
    if not isinstance(number, (int, float)):
        raise TypeError(f"the result must be one real number, not {result!r:.60}")
    if isinstance(number, int) and -2**63 <= number < 2**64:
        name, code = ("i64", "<q") if number < 0 else ("u64", "<Q")
        return _FORMATS.index(name), struct.pack(code, number)
    # An integer just below the least i64 must not round to it.
    if isinstance(number, int) and float(number) == -2**63:
        number = math.nextafter(number, -math.inf)
    return _FORMATS.index("f64"), struct.pack("<d", number)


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
