"""Reference values. All arithmetic is the C++ library's."""

from __future__ import annotations

import functools
import math
import operator
from decimal import Decimal
from pathlib import Path
from typing import Any, Literal, NamedTuple, overload

import numpy as np
from numpy import ndarray
from numpy.typing import ArrayLike, NDArray

from ._arrays import Held, Presentation, Takes, contiguous, held
from ._names import (TYPE_NAMES, TYPE_OF_FORMAT, FormatLike, PathLike, format_name, is_dtype, is_on,
                     name_of_dtype)
from ._native import core

Codes = NDArray[np.unsignedinteger[Any]]
Engine = Literal["impl", "reference"]

_COMPLEX_TYPES = ("complex64", "complex128")
# By convert's arguments and the input's dtype: what to call, its plan, and the codes' dtype.
_plain_calls: dict[tuple[Any, ...], tuple[Any, int, np.dtype[Any]]] = {}
_loaded_profiles: set[bytes] = set()


class Format(NamedTuple):
    """A format's limits. They are `int` for an integer format."""

    name: str
    bits: int
    size: int  # of an element, in bytes
    is_float: bool
    largest: float
    least: float
    least_positive: float
    least_normal: float
    has_nan: bool
    has_infinity: bool
    aliases: tuple[str, ...]


def formats(*wanted: FormatLike) -> dict[str, Format]:
    """The formats that have a name, or else these, which may be descriptors. By short name."""
    found = map(format_of, wanted or core.format_names().split())
    return {format.name: format for format in found}


def format_of(format: FormatLike) -> Format:
    return _named_format(format_name(format))


@functools.lru_cache(maxsize=None)
def _named_format(text: str) -> Format:
    name, bits, size, is_float, largest, least, positive, normal, nan, infinity, aliases = (
        core.format_facts(text))
    number = float if is_float else int
    return Format(name, bits, size, is_float, number(largest), number(least), number(positive),
                  number(normal), nan, infinity, tuple(aliases.split()))


def holds_codes(x: Held, format: Format) -> bool:
    """Whether its type is the format's own, or the unsigned one for the format's bits."""
    if x.format and _named_format(x.format).name == format.name:
        return True
    return x.is_unsigned() and x.array.itemsize == format.size


def is_widened_integer(x: Held, format: Format) -> bool:
    """As int8 is for i4. It holds values, without being asked to."""
    return (x.array.dtype.kind == "i" and x.array.itemsize == format.size
            and not format.is_float and format.least < 0)


def can_hold_values(x: Held, format: Format) -> bool:
    if not x.format or x.is_unsigned():
        return False
    return _named_format(x.format).is_float or (x.array.dtype.kind == "i" and not format.is_float)


def wrong_dtype(x: Held, format: Format, what: str, offers_values: bool) -> TypeError:
    codes = f"uint{8 * format.size}"
    own = TYPE_OF_FORMAT.get(format.name, codes)
    text = f"{what} has dtype {x.type_name}, and {format.name} needs "
    text += codes if own == codes else f"{own}, or its codes as {codes}"
    if offers_values and can_hold_values(x, format):
        text += f"; if it holds exact {format.name} values, pass values=True"
    return TypeError(text)


def elements_in(x: Any, format: Format, what: str, values: bool | None = None) -> NDArray[Any]:
    """An array whose elements are the format's codes. `values` is None where it is not offered."""
    given = held(x)
    if holds_codes(given, format):
        return given.array
    if not (values and can_hold_values(given, format) or is_widened_integer(given, format)):
        raise wrong_dtype(given, format, what, values is not None)
    codes = np.empty(given.array.shape, f"u{format.size}")
    core.exact_codes(given.format, format.name, contiguous(given.array), codes)
    return codes


def checked_codes(x: Any, format: Format, what: str, values: bool | None = None) -> NDArray[Any]:
    codes = contiguous(elements_in(x, format, what, values))
    core.require_codes(format.name, codes)
    return codes


def number_text(number: Any) -> str:
    """Exactly, as the command line reads it."""
    if isinstance(number, str):
        if number.startswith("--"):
            raise ValueError(f"{number!r} is no number")
        return number
    if not isinstance(number, float):
        return str(operator.index(number))
    if math.isnan(number):
        return "nan" if math.copysign(1, number) > 0 else "-nan"
    shortest = float.__repr__(number)
    return shortest if Decimal(shortest) == Decimal.from_float(number) else number.hex()


def small_numbers(x: ArrayLike, what: str, largest: int, dtype: Any) -> NDArray[Any]:
    """Random bits or flags, which may come in any integer type."""
    array, type_name, _ = held(x)
    if array.dtype.kind not in "iu":
        raise TypeError(f"{what} has dtype {type_name}, and must have integers")
    if array.size and not 0 <= int(array.min()) <= int(array.max()) <= largest:
        raise ValueError(f"{what} must be from 0 to {largest}")
    return array.astype(dtype, copy=False)


@overload
def convert(
    x: ArrayLike, source: FormatLike, to: FormatLike, *, round: str = ..., saturate: bool = ...,
    profile: str = ..., engine: Engine = ..., flags: Literal[False] = ...,
    random: ArrayLike | None = ..., values: bool = ..., profiles: PathLike | None = ...,
) -> Codes: ...


@overload
def convert(
    x: ArrayLike, source: FormatLike, to: FormatLike, *, round: str = ..., saturate: bool = ...,
    profile: str = ..., engine: Engine = ..., flags: Literal[True],
    random: ArrayLike | None = ..., values: bool = ..., profiles: PathLike | None = ...,
) -> tuple[Codes, NDArray[np.uint8]]: ...


@overload
def convert(
    x: ArrayLike, source: FormatLike, to: FormatLike, *, round: str = ..., saturate: bool = ...,
    profile: str = ..., engine: Engine = ..., flags: bool,
    random: ArrayLike | None = ..., values: bool = ..., profiles: PathLike | None = ...,
) -> Codes | tuple[Codes, NDArray[np.uint8]]: ...


def convert(
    x: Any, source: FormatLike, to: FormatLike, round: str = "rint", saturate: bool = False,
    profile: str = "ieee", engine: Engine = "impl", flags: bool = False,
    random: ArrayLike | None = None, values: bool = False, profiles: PathLike | None = None,
) -> Codes | tuple[Codes, NDArray[np.uint8]]:
    """The codes of `x` in the format `to`, as unsigned integers in the shape of `x`.

    `x` has the dtype of `source`, or its codes as unsigned integers. With `values`, it may hold
    exact values in another type. With `flags`, the result is a pair: the codes, and each element's
    flags (inexact 0x01, underflow 0x02, overflow 0x04, invalid 0x10). `random` has each element's
    random bits, for the modes sr-a:N, sr-b:N and sr-c:N. `profiles` is a file of your own profiles.
    """
    # 65,536 elements take a few microseconds. So a repeated call reads no name, and no parameter is
    # keyword-only, since those are slower to fill in.
    key = None
    if type(x) is ndarray and not flags and random is None and profiles is None:
        key = (source, to, round, saturate, profile, engine, x.dtype)
        try:
            convert_aligned, plan, dtype = _plain_calls[key]
        except (KeyError, TypeError):
            pass
        else:
            place = convert_aligned(plan, x)
            if place is not None:
                return ndarray(x.shape, dtype, place[0], place[1])

    if profiles is not None:
        _load_profiles(profiles)
    plan, largest_random = core.plan_cell(
        format_name(source), format_name(to), round, is_on(saturate), profile, engine)
    array = elements_in(x, format_of(source), "x", values)
    dtype = np.dtype(f"u{format_of(to).size}")
    bits = _random_for(array, random, largest_random, round)
    if key is not None and array is x and bits is None and engine == "impl":
        _plain_calls[key] = core.convert_aligned, plan, dtype

    # Axes in the order of their strides, so that a transposed array need not be copied.
    axes = sorted(range(array.ndim), key=lambda axis: -array.strides[axis])
    if not array.transpose(axes).flags.c_contiguous or array.flags.c_contiguous:
        axes = list(range(array.ndim))
    array = contiguous(array.transpose(axes))
    codes = np.empty(array.shape, dtype)
    raised = np.empty(array.shape, np.uint8) if flags else None
    core.convert(plan, array, codes, raised,
                 None if bits is None else np.require(bits.transpose(axes), None, ["C", "A"]))
    back = [axes.index(axis) for axis in range(array.ndim)]
    if raised is None:
        return codes.transpose(back)
    return codes.transpose(back), raised.transpose(back)


def _random_for(array: NDArray[Any], random: ArrayLike | None, largest: int,
                round: str) -> NDArray[np.uint32] | None:
    if random is None:
        if largest:
            raise ValueError(f"{round} needs `random`, with each element's random bits")
        return None
    if not largest:
        raise ValueError("`random` goes with sr-a:N, sr-b:N and sr-c:N")
    bits = small_numbers(random, "random", largest, np.uint32)
    if bits.shape != array.shape:
        raise ValueError(f"random has the shape {bits.shape}, and x has {array.shape}")
    return bits


def _load_profiles(path: PathLike) -> None:
    text = Path(path).read_bytes()
    if text in _loaded_profiles:
        return
    try:
        core.load_profiles(text)
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None
    _loaded_profiles.add(text)


def decode(codes: ArrayLike, format: FormatLike) -> NDArray[np.float64]:
    """The values of these codes. They are exact, but for an integer that no float64 holds."""
    facts = format_of(format)
    if isinstance(codes, (int, list, tuple, range)):
        codes = _codes_of_numbers(codes, facts)
    array = elements_in(codes, facts, "codes")
    # To convert f64 to itself is to round it to an integral value.
    bits = array.copy() if facts.name == "f64" else convert(array.view(f"u{facts.size}"),
                                                            facts.name, "f64")
    return bits.view(np.float64)


def _codes_of_numbers(numbers: Any, format: Format) -> Any:
    items = np.array(numbers, object)
    if not all(type(item) is int for item in items.flat):
        return numbers
    for item in items.flat:
        if not 0 <= item < 1 << format.bits:
            raise ValueError(f"{item} is no code of {format.name}")
    return items.astype(f"u{format.size}")


def inputs(source: FormatLike, to: FormatLike | None = None, *, block: str | None = None,
           level: Literal["quick", "standard"] = "standard", seed: int = 1,
           takes: Takes | None = None, device: Any = None) -> Any:
    """The inputs that a check gives this pair at that level, typed as its function gets them.

    With `block` in place of `to`, they are one matrix of whole blocks for a quantizer.
    """
    presentation = Presentation.of(takes, device, [source])
    facts = format_of(source)
    if not 0 <= seed < 1 << 64:
        raise ValueError(f"a seed is from 0 to 2**64 - 1, not {seed}")
    choice = level, operator.index(seed), presentation.is_widened()
    if block is None and to is not None:
        sent, data = core.inputs(facts.name, format_name(to), *choice)
        shape = [-1]
    elif block is not None and to is None:
        sent, data, columns = core.block_inputs(facts.name, block, *choice)
        shape = [-1, columns]
    else:
        raise TypeError("inputs takes either a target format or `block`")
    dtype = TYPE_NAMES[sent] if presentation.is_widened() else f"u{facts.size}"
    return presentation.inputs(np.frombuffer(data, dtype).reshape(shape), facts.name)


@overload
def overflows(x: NDArray[Any], source: FormatLike, to: FormatLike) -> NDArray[np.bool_]: ...


@overload
def overflows(x: ArrayLike, source: FormatLike, to: FormatLike) -> Any: ...


def overflows(x: Any, source: FormatLike, to: FormatLike) -> bool | NDArray[np.bool_]:
    """The vendor's helper of that name: whether a value lies outside the range of `to`.

    It does not round. A Python number stands for the nearest value of `source`. Both types may also
    be complex64 or complex128.
    """
    source, to = _data_type(source), _data_type(to)
    is_complex = source in _COMPLEX_TYPES
    facts = format_of({"complex64": "f32", "complex128": "f64"}.get(source, source))
    if type(x) in (bool, int, float, str) or (type(x) is complex and is_complex):
        parts = [complex(x).real, complex(x).imag] if is_complex else [x]
        array = np.array([core.value_code(facts.name, number_text(part)) for part in parts],
                         f"u{facts.size}")
        answers = np.empty((), np.bool_)
    else:
        array = contiguous(held(x).array) if is_complex else checked_codes(x, facts, "x")
        if is_complex and array.dtype != source:
            raise TypeError(f"x has dtype {held(x).type_name}, not {source}")
        answers = np.empty(array.shape, np.bool_)
    core.overflows(source, to, array, answers)
    return answers if answers.ndim or isinstance(x, ndarray) else bool(answers)


def _data_type(type: FormatLike) -> str:
    if is_dtype(type) and name_of_dtype(type) in _COMPLEX_TYPES:
        return name_of_dtype(type)
    return format_name(type)
