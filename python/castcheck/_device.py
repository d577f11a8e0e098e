"""The model of an Ascend device. Each call is put to it as a line of a device script."""

from __future__ import annotations

import operator
import re
from typing import Any, Iterable, Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._arrays import held
from ._library import Codes, Engine, Format, checked_codes, format_of
from ._names import FormatLike, Refused
from ._native import core as native


class Device:
    """An Ascend device, with the vendor's operations as methods.

    Arrays go in as for `convert`, and results are codes. An operation that the device rejects
    raises `Refused`, and changes nothing.
    """

    def __init__(self, product: str = "ascend950", *, cores: int = 64, start: str = "reset",
                 engine: Engine = "reference") -> None:
        self._model = native.new_device(product, max(operator.index(cores), 0), start, engine)
        self._text = f"castcheck.Device({product!r}, cores={cores}, start={start!r})"

    def __repr__(self) -> str:
        return self._text

    def set_saturation_flag(self, flag: str, enable: bool, *, core: int = 0) -> None:
        """`flag` is FLOAT, FLOAT8, INT or CAST."""
        self._operate("set_saturation_flag", [flag, _truth(enable)], core=core)

    def get_saturation_flag(self, flag: str, *, core: int = 0) -> bool:
        return bool(self._operate("get_saturation_flag", [flag], core=core).item())

    def set_ctrl_spr(self, first: int, last: int, value: int, *, core: int = 0) -> None:
        self._operate("set_ctrl_spr", [first, last, f"{operator.index(value):#x}"], core=core)

    def get_ctrl_spr(self, first: int = 0, last: int = 63, *, core: int = 0) -> int:
        return int(self._operate("get_ctrl_spr", [first, last], core=core).item())

    def reset_ctrl_spr(self, first: int, last: int, *, core: int = 0) -> None:
        self._operate("reset_ctrl_spr", [first, last], core=core)

    def astype(self, x: ArrayLike, source: FormatLike, to: FormatLike, *,
               round: str | None = None, saturate: bool | None = None, layout: int = 0,
               mask: int | str | Iterable[bool] | None = None, merge: str | None = None,
               core: int = 0) -> Codes:
        """Gives a whole register. A shorter `x` is filled with zeros. `mask` has a bit a byte."""
        facts = format_of(source)
        if isinstance(mask, Iterable) and not isinstance(mask, str):
            mask = sum(bool(on) << bit for bit, on in enumerate(mask))
        if mask is not None and not isinstance(mask, str):
            mask = f"{mask:#x}"
        return self._operate(
            "astype", [facts.name, format_of(to).name, checked_codes(x, facts, "x")], round=round,
            saturate=_truth(saturate), layout=layout, mask=mask, merge=merge, core=core)

    def vcast(self, x: ArrayLike, source: FormatLike, to: FormatLike, *,
              round: str | None = None, saturate: bool | None = None, cast: str | None = None,
              unsigned_mode: str | None = None, result_shape: Sequence[int] | None = None,
              broadcast: Sequence[int] | None = None, transpose: Sequence[int] | None = None,
              core: int = 0) -> Codes:
        facts = format_of(source)
        codes = checked_codes(x, facts, "x")
        return self._operate(
            "vcast", [facts.name, format_of(to).name, codes], round=round,
            saturate=_truth(saturate), cast=cast, unsigned_mode=unsigned_mode, shape=codes.shape,
            result_shape=result_shape, broadcast=broadcast, transpose=transpose, core=core)

    def add(self, x: ArrayLike, y: ArrayLike, type: FormatLike | None = None, *,
            core: int = 0) -> Codes:
        """`type` is that of `x` by default. Codes need it."""
        return self._arithmetic("add", x, y, type, core)

    def sub(self, x: ArrayLike, y: ArrayLike, type: FormatLike | None = None, *,
            core: int = 0) -> Codes:
        return self._arithmetic("sub", x, y, type, core)

    def mul(self, x: ArrayLike, y: ArrayLike, type: FormatLike | None = None, *,
            core: int = 0) -> Codes:
        return self._arithmetic("mul", x, y, type, core)

    def alloc_float_status(self, *, core: int = 0) -> NDArray[np.float32]:
        return self._operate("alloc_float_status", [], core=core).view(np.float32)

    def clear_float_status(self, addr: NDArray[np.float32] | None = None, *,
                           core: int = 0) -> NDArray[np.float32]:
        """Clears the status of every core."""
        return self._status("clear_float_status", addr, core)

    def get_float_status(self, addr: NDArray[np.float32] | None = None, *,
                         core: int = 0) -> NDArray[np.float32]:
        """Changes `addr` in place, as the device does. It is eight zeros by default."""
        return self._status("get_float_status", addr, core)

    def peek_status(self, *, core: int = 0) -> bool:
        """The core's sticky overflow status. The vendor has no such operation."""
        return bool(self._operate("peek_status", [], core=core).item())

    def _arithmetic(self, name: str, x: ArrayLike, y: ArrayLike, type: FormatLike | None,
                    core: int) -> Codes:
        facts = _own_format(x, "x") if type is None else format_of(type)
        left, right = checked_codes(x, facts, "x"), checked_codes(y, facts, "y")
        if left.size == right.size and left.shape != right.shape:
            raise ValueError(f"x has the shape {left.shape}, and y has {right.shape}")
        return self._operate(name, [facts.name, left, right], core=core).reshape(left.shape)

    def _status(self, name: str, addr: Any, core: int) -> NDArray[np.float32]:
        if addr is None:
            addr = np.zeros(8, np.float32)
        facts = _own_format(addr, "addr")
        result, left = self._outcome(name, [checked_codes(addr, facts, "addr")], {
            "type": facts.name, "shape": np.shape(addr), "core": core})
        left = left.reshape(np.shape(addr))
        addr[...] = left if isinstance(addr, np.ndarray) else addr.new_tensor(left)
        return result.view(np.float32)

    def _operate(self, name: str, operands: list[Any], **attributes: Any) -> Codes:
        return self._outcome(name, operands, attributes)[0]

    def _outcome(self, name: str, operands: list[Any],
                 attributes: dict[str, Any]) -> tuple[Codes, NDArray[np.float32]]:
        words, lists = [name], []
        for operand in operands:
            if isinstance(operand, np.ndarray):
                lists.append(operand)
                words.append(f"@{len(lists) - 1}")
            else:
                words.append(_word(operand))
        words += [f"{key}={_word(value)}" for key, value in attributes.items() if value is not None]
        refusal, size, shape, codes, addr = native.operate(self._model, " ".join(words), *lists)
        if refusal is not None:
            raise Refused(refusal)
        result = np.frombuffer(codes, f"u{size}")
        if shape:
            result = result.reshape([int(length) for length in shape.split()])
        return result, np.frombuffer(addr, np.float32)


def _own_format(x: ArrayLike, what: str) -> Format:
    given = held(x)
    if not given.format:
        raise TypeError(f"{what} has dtype {given.type_name}, which is no format")
    return format_of(given.format)


def _truth(value: bool | None) -> str | None:
    if value not in (None, False, True):
        raise ValueError(f"expected True or False, not {value!r}")
    return None if value is None else "on" if value else "off"


def _word(value: Any) -> str:
    if isinstance(value, str):
        if not re.fullmatch(r"[\w.-]+", value):
            raise ValueError(f"expected a name, not {value!r}")
        return value
    if isinstance(value, Iterable):
        return f"[{' '.join(str(operator.index(each)) for each in value)}]"
    return str(operator.index(value))
