"""The program's commands, on functions and arrays of this interpreter."""

from __future__ import annotations

import functools
import os
from typing import TYPE_CHECKING, Any, Callable, Iterable, Literal, Union, overload

import numpy as np
from numpy.typing import ArrayLike

from . import _program
from ._arrays import Takes
from ._declarations import Blocks
from ._dumps import Dumps, operand
from ._library import checked_codes, format_of, number_text
from ._names import FormatLike, Formats, Names, PathLike, format_name, is_on, listed, word
from ._quantize import block_format, wide_format
from ._reports import Identity, Report, Text
from ._subjects import Function, Functions, subject_of

if TYPE_CHECKING:
    from typing import ParamSpec

    _Arguments = ParamSpec("_Arguments")

Data = Union[ArrayLike, PathLike]
ScalesAndElements = tuple[Union[Data, None], Data]
Tininess = Literal["before", "after"]
_NO_TIMEOUT = 1_000_000
_MOST_INPUTS = 65_536


def check(
    function: Functions, source: Formats | None = None, to: Formats | None = None, *,
    round: Names | None = None, saturate: bool | Iterable[bool] | None = None,
    profile: Names | None = None, takes: Takes | None = None, device: Any = None,
    flags: bool | None = None, level: Literal["quick", "standard", "exhaustive"] = "standard",
    seed: int = 1, known: PathLike | None = None, out: PathLike | None = None,
    write_known: PathLike | None = None, strict: bool = False, ignore_flags: bool = False,
    tininess: Tininess | None = None, notexact: bool = False, bias_bits: int | None = None,
    profiles: PathLike | None = None, inputs: Any = None, also: Names | None = None,
    shard: str | None = None, resume: bool = False, timeout: float | None = 10,
    cases: PathLike | None = None, name: str | None = None, block: Names | None = None,
    packed: bool | None = None, whole_blocks: bool | None = None,
) -> Report:
    """Check a function as `castcheck run` would, calling it in this thread.

    The arguments up to `flags` are those of `target`, with its defaults. A dict of functions by
    name checks each of them. Without formats, or in a list, what is decorated with `target`,
    `device` or `helper` is checked as it was declared, and the cell's arguments are filters.
    `block`, `packed` and `whole_blocks` are those of `target` too.

    The rest are the flags of `run`. `cases` replays saved cases instead, and `name` is what the
    report calls the target.
    """
    subject = subject_of(function, source, to, round, saturate, profile, takes, device, flags, name,
                         Blocks(block, packed, whole_blocks))
    options = {
        "function": subject.call, "jobs": 1, "known": known, "out": out, "write_known": write_known,
        "strict": bool(strict), "ignore_flags": bool(ignore_flags), "tininess": tininess,
        "notexact": bool(notexact), "bias_bits": bias_bits, "profiles": profiles,
        "timeout": _NO_TIMEOUT if timeout is None else timeout,
    }
    cell = {key: value for key, value in subject.filters.items() if value}
    arguments = [repr(cell[key]) for key in ("from", "to") if key in cell]
    if block is not None:
        arguments = [repr(cell.get("from")), repr(cell.get("to"))]
    chosen = {"round": round, "saturate": saturate, "profile": profile, "block": cell.get("block")}
    arguments += [f"{key}={value!r}" for key, value in chosen.items() if value is not None]
    called = subject.call.replace("\n", "".join(", " + each for each in arguments))
    if cases is not None:
        outcome = _program.run("replay", options, [operand(cases)], server=subject.server,
                               called=f"{called}, cases={os.fspath(cases)!r})")
    else:
        options |= cell | {
            "level": level, "seed": seed, "shard": shard, "resume": bool(resume),
            "also": None if also is None else word(also),
            "input": None if inputs is None else _input_lists(inputs, cell.get("from")),
            "suite": None if source is None or block is not None else "conversion",
        }
        outcome = _program.run("run", options, [], server=subject.server,
                               called=f"{called}, level={level!r}, seed={seed})")
    return Report(outcome.found, outcome.text)


def _asserting(checker: Callable[_Arguments, Report]) -> Callable[_Arguments, Report]:
    def assert_conforms(*arguments: _Arguments.args, **keywords: _Arguments.kwargs) -> Report:
        """As `check`, but raises AssertionError with the findings unless the report is a pass."""
        __tracebackhide__ = True  # pytest shows the test's own line
        report = checker(*arguments, **keywords)
        if not report.passed:
            raise AssertionError(str(report))
        return report

    assert_conforms.__qualname__ = assert_conforms.__name__
    return functools.wraps(checker, assigned=["__annotations__"])(assert_conforms)


assert_conforms = _asserting(check)


def verify(
    x: Data | ScalesAndElements, y: Data | ScalesAndElements, source: FormatLike | None = None,
    to: FormatLike | None = None, *, block: str | None = None, tensor_scale: Data | None = None,
    inverse_tensor_scale: Data | None = None, shape: Iterable[int] | None = None,
    round: str = "rint", saturate: bool = False, profile: str = "ieee", flags: Data | None = None,
    random: Data | None = None, values: bool = False, packed: bool = False,
    known: PathLike | None = None, out: PathLike | None = None, write_known: PathLike | None = None,
    strict: bool = False, ignore_flags: bool = False, tininess: Tininess | None = None,
    notexact: bool = False, bias_bits: int | None = None, profiles: PathLike | None = None,
) -> Report:
    """Judge the results `y` of the inputs `x`, as `castcheck verify` does.

    Each is an array as for `convert`, or a path such as "dump.safetensors:y". So are `flags` and
    `random`, which have one integer for each input.

    With `block`, a tuple is scales and elements: `y` for a quantizer, and `x` for a dequantizer.
    Two arrays are fake quantization. The formats are then those of the dtypes by default.
    """
    dumps = Dumps(values, packed)
    if block is not None:
        _refuse_cell_beside_block(round, saturate, profile)
        operands, options = dumps.add_blocks(x, y, block, source, to)
    elif source is None or to is None:
        raise TypeError("verify takes two formats, the source and the target, or `block`")
    else:
        operands = [dumps.add("x", x, source), dumps.add("y", y, to)]
        options = _cell_options(source, to, round, saturate, profile)
    if tensor_scale is not None or inverse_tensor_scale is not None:
        options["tensor_scale"] = dumps.add_scale("tensor_scale", tensor_scale)
        options["inverse_tensor_scale"] = dumps.add_scale("inverse", inverse_tensor_scale)
    options |= dumps.options | {
        "shape": None if shape is None else "x".join(map(str, shape)),
        "flags": dumps.add_numbers("flags", flags, np.uint8),
        "random": dumps.add_numbers("random", random, np.uint32),
        "known": known, "out": out, "write_known": write_known, "strict": bool(strict),
        "ignore_flags": bool(ignore_flags), "tininess": tininess, "bias_bits": bias_bits,
        "notexact": bool(notexact), "profiles": profiles,
    }
    outcome = _program.run("verify", options, operands, arrays=dumps.arrays)
    return Report(outcome.found, outcome.text)


@overload
def identify(function: Function, source: FormatLike, to: FormatLike, /, *,
             takes: Takes | None = ..., device: Any = ..., flags: bool | None = ...,
             profiles: PathLike | None = ...) -> Identity: ...


@overload
def identify(function: Function, source: FormatLike, to: FormatLike = ..., /, *, block: str,
             takes: Takes | None = ..., device: Any = ..., packed: bool = ...,
             whole_blocks: bool | None = ...) -> Identity: ...


@overload
def identify(x: Data, y: Data | ScalesAndElements, source: FormatLike = ..., to: FormatLike = ...,
             /, *, block: str, values: bool = ..., packed: bool = ...) -> Identity: ...


@overload
def identify(x: Data, y: Data, source: FormatLike, to: FormatLike, /, *, values: bool = ...,
             packed: bool = ..., profiles: PathLike | None = ...) -> Identity: ...


def identify(*given: Any, takes: Takes | None = None, device: Any = None, flags: bool | None = None,
             values: bool = False, packed: bool = False,
             profiles: PathLike | None = None, block: str | None = None,
             whole_blocks: bool | None = None) -> Identity:
    """Which round mode, saturation and platform a converter follows.

    Give it a function, or inputs and results as for `verify`; and then the two formats. With
    `block`, it tells a quantizer's scale rule, tie rule and least scale, and needs only the source.
    """
    if block is not None:
        if not 2 <= len(given) <= (3 if given and callable(given[0]) else 4):
            raise TypeError("with block, identify takes a quantizer and its source, or inputs and "
                            "results")
        padded = [*given, None, None]
        if callable(given[0]):
            subject = subject_of(given[0], given[1], padded[2], None, None, None, takes, device,
                                 flags, None, Blocks(block, packed or None, whole_blocks))
            outcome = _program.run("identify", subject.filters | {"function": subject.call}, [],
                                   server=subject.server)
        else:
            dumps = Dumps(values, packed)
            operands, chosen = dumps.add_blocks(given[0], given[1], block, padded[2], padded[3])
            outcome = _program.run("identify", chosen | dumps.options, operands,
                                   arrays=dumps.arrays)
        return Identity(outcome.found, outcome.text)
    if len(given) not in (3, 4):
        raise TypeError("identify takes a function, or inputs and results; and then two formats")
    source, to = given[-2:]
    options = {"from": format_name(source), "to": format_name(to), "profiles": profiles}
    if len(given) == 3:
        if not callable(given[0]):
            raise TypeError(f"identify takes one function, not {given[0]!r:.60}")
        subject = subject_of(given[0], source, to, None, None, None, takes, device, flags, None)
        outcome = _program.run("identify", options | {"function": subject.call}, [],
                               server=subject.server)
    else:
        dumps = Dumps(values, packed)
        operands = [dumps.add("x", given[0], source), dumps.add("y", given[1], to)]
        outcome = _program.run("identify", options | dumps.options, operands, arrays=dumps.arrays)
    return Identity(outcome.found, outcome.text)


def explain(value: float | str | ArrayLike | ScalesAndElements, source: FormatLike | None = None,
            to: FormatLike | None = None, *, block: str | None = None,
            round: str = "rint", saturate: bool = False, profile: str = "ieee",
            random: int | None = None, tininess: Tininess | None = None, notexact: bool = False,
            profiles: PathLike | None = None) -> str:
    """How one value converts, and why.

    It is a number, a text such as "0x3FC00000" for bits, or one element of an array. With `block`,
    it is a block's inputs; or with `to` and no source, the pair of its scale and its elements,
    in which a Python integer is a code.
    """
    if block is not None:
        _refuse_cell_beside_block(round, saturate, profile)
        texts, options = _block_to_explain(value, block, source, to)
    elif source is None or to is None:
        raise TypeError("explain takes two formats, the source and the target, or `block`")
    else:
        texts = _input_texts(value, format_name(source))
        if len(texts) != 1:
            raise ValueError(f"explain takes one value, not {len(texts)}")
        options = _cell_options(source, to, round, saturate, profile)
    options |= {"random": random, "tininess": tininess, "notexact": bool(notexact),
                "profiles": profiles}
    outcome = _program.run("explain", options, texts)
    return Text(outcome.text.rstrip("\n"))


def _block_to_explain(value: Any, block: str, source: FormatLike | None,
                      to: FormatLike | None) -> tuple[list[str], dict[str, Any]]:
    format = block_format(block)
    options = {"block": format.name, "to": None if to is None else format_name(to)}
    if source is None and to is not None and isinstance(value, tuple):
        scale, elements = (
            part if hasattr(part, "dtype") else
            [hex(each) if type(each) is int and each >= 0 else each for each in listed(part)]
            for part in value)
        return _input_texts(scale, format.scale) + _input_texts(elements, format.element), options
    is_plain = source is None and not hasattr(value, "dtype")
    options["from"] = "f32" if is_plain else wide_format(value, source, "the block", "source")
    return _input_texts(value, options["from"]), options


def _refuse_cell_beside_block(round: str, saturate: bool, profile: str) -> None:
    if (round, saturate, profile) != ("rint", False, "ieee"):
        raise TypeError("round, saturate and profile do not go with `block`, whose format has all "
                        "of its options")


def _cell_options(source: FormatLike, to: FormatLike, round: str, saturate: bool,
                  profile: str) -> dict[str, Any]:
    return {"from": format_name(source), "to": format_name(to), "round": round,
            "sat": "on" if is_on(saturate) else "off", "profile": profile}


def _input_lists(inputs: Any, source: str | None) -> list[str]:
    """They travel on a command line, which limits each word and the whole."""
    texts = _input_texts(inputs, source, takes_values=True)
    if len(texts) > _MOST_INPUTS:
        raise ValueError(f"inputs takes up to {_MOST_INPUTS:,}; castcheck.verify judges any number")
    return [",".join(texts[first:first + 1024]) for first in range(0, len(texts), 1024)]


def _input_texts(values: Any, source: str | None, takes_values: bool | None = None) -> list[str]:
    """An element of an array goes by its bits, which keep a NaN's payload."""
    if not hasattr(values, "dtype"):
        texts = [text for value in listed(values) for text in (
            _input_texts(value, source, takes_values) if hasattr(value, "dtype")
            else [number_text(value)])]
    elif source is None or "," in source:
        raise ValueError("an array of inputs needs one source format")
    else:
        facts = format_of(source)
        codes = checked_codes(values, facts, "the value", takes_values).view(f"u{facts.size}")
        texts = [f"{code & (1 << facts.bits) - 1:#x}" for code in codes.ravel().tolist()]
    if not texts:
        raise ValueError("there are no inputs")
    return texts
