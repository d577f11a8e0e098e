"""Answers the protocol's requests for device operations and scalar helpers."""

from __future__ import annotations

import inspect
import math
import struct
from typing import Any, Iterable

import numpy as np

from ._declarations import HELPERS, Operation, Parameters, accepts
from ._names import FORMATS, TYPE_NAMES, Unsupported, size_of
from ._results import elements_of, flat

# A request's keys. A function gets operands in order, and facts if it has parameters for them. It
# is asked with an attribute only if it has that parameter.
_OPERANDS = ["flag", "enable", "first", "last", "value"]
_FACTS = ["core", "source", "to", "type", "product", "cores", "start"]
_ATTRIBUTES = ["round", "saturate", "layout", "mask", "merge", "cast", "unsigned_mode", "shape",
               "result_shape", "broadcast", "transpose"]


class Operations:
    def __init__(self, operations: Iterable[Operation]) -> None:
        self.by_name: dict[str, Operation] = {}
        for each in operations:
            if each.name in self.by_name:
                raise ValueError(
                    f"a target has one {'device' if each.name == 'start' else each.name}")
            self.by_name[each.name] = each
        self._device: Any = None

    def answer(self, request: dict[str, Any], elements: bytearray) -> tuple[int, bytes]:
        """The reply's kind and payload."""
        return _result_of(request, self._call(request, elements), elements)

    def _call(self, request: dict[str, Any], elements: bytearray) -> Any:
        name = request["operation"]
        chosen = self.by_name[name]
        keywords = _operation_keywords(request, chosen.parameters)
        if name == "start":
            self._device = chosen.owner(**keywords)
            return None
        operands: list[Any] = [request[key] for key in _OPERANDS if key in request]
        takes_codes = chosen.takes_codes or request.get("cast") == "bitcast"
        offset = 0
        for sent, count in request["lists"]:
            # `addr` is not widened, and may be in a format that NumPy lacks.
            has_type = TYPE_NAMES[sent] in np.sctypeDict
            dtype = TYPE_NAMES[sent] if has_type and not takes_codes else f"u{size_of(sent)}"
            operands.append(np.frombuffer(elements, dtype, count, offset))
            offset += count * size_of(sent)
        if name not in HELPERS:
            return getattr(self._device, name)(*operands, **keywords)
        numbers = operands[0].tolist()
        if request.get("source", "").startswith("complex"):
            numbers = [complex(*numbers)]
        return chosen.owner(*numbers, **keywords)


def _operation_keywords(request: dict[str, Any], parameters: Parameters) -> dict[str, Any]:
    keywords = {key: request[key] for key in _FACTS if key in request and accepts(parameters, key)}
    for key in _ATTRIBUTES if "core" in request else []:
        if key in request and not accepts(parameters, key):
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
    if name in HELPERS or name in ("get_saturation_flag", "get_ctrl_spr", "peek_status"):
        return _number(result)
    kind, elements = elements_of(flat(result, None, "results"), to, size_of(to))
    has_addr = name in ("clear_float_status", "get_float_status")
    return FORMATS.index(kind), elements.tobytes() + bytes(operands) * has_addr


def _number(result: Any) -> tuple[int, bytes]:
    """In a format that holds it, so that castcheck sees a result that its type cannot hold."""
    number = result.item() if hasattr(result, "item") else result
    if not isinstance(number, (int, float)):
        raise TypeError(f"the result must be one real number, not {result!r:.60}")
    if isinstance(number, int) and -2**63 <= number < 2**64:
        name, code = ("i64", "<q") if number < 0 else ("u64", "<Q")
        return FORMATS.index(name), struct.pack(code, number)
    # An integer just below the least i64 must not round to it.
    if isinstance(number, int) and float(number) == -2**63:
        number = math.nextafter(number, -math.inf)
    return FORMATS.index("f64"), struct.pack("<d", number)
