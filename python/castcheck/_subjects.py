"""What `check` and `identify` are given, as a target for the program."""

from __future__ import annotations

from typing import Any, Callable, Iterable, Mapping, NamedTuple, Sequence, Union

from ._arrays import Presentation, Takes
from ._declarations import (Blocks, Target, block_declaration, block_presentation,
                            declared_operations, declared_targets, new_block_target, new_target)
from ._names import Formats, Names, listed, saturation_word, word
from ._server import Server

Function = Callable[..., Any]
Functions = Union[Function, Mapping[str, Function], Sequence[Function]]


class Subject(NamedTuple):
    server: Server
    filters: dict[str, Any]  # the options that select its cells
    call: str  # the start of a call that checks it again, with a line break where the cell goes


def subject_of(functions: Functions, source: Formats | None, to: Formats | None,
               round: Names | None, saturate: bool | Iterable[bool] | None, profile: Names | None,
               takes: Takes | None, device: Any, flags: bool | None, name: str | None,
               blocks: Blocks = Blocks(None, None, None)) -> Subject:
    blocks.require_fit(round=round is not None, saturate=saturate is not None,
                       profile=profile is not None, flags=flags)
    sources = None if source is None else listed(source)
    to = None if to is None else listed(to)
    choices = {"from": sources, "to": to, "round": round, "profile": profile, "block": blocks.block}
    filters = {key: None if value is None else word(value) for key, value in choices.items()}
    filters["sat"] = None if saturate is None else saturation_word(saturate)
    if isinstance(functions, (list, tuple)) or (source is None and to is None):
        if takes is not None or device is not None or flags is not None:
            raise TypeError("takes, device and flags go with a function, a source and a target")
        if blocks.packed is not None or blocks.whole_blocks is not None:
            raise TypeError("packed and whole_blocks go with a function and its formats")
        server, call = _declared(functions, name)
    elif blocks.block is not None:
        server, call = _of_blocks(functions, sources, to, blocks, takes, device, name)
    elif sources is None or to is None:
        raise TypeError("name both formats: the source and the target")
    else:
        for key, usual in ("round", "rint"), ("sat", "off"), ("profile", "ieee"):
            filters[key] = filters[key] or usual
        cells = [str(filters[key]) for key in ("from", "to", "round", "sat", "profile")]
        named: dict[str | None, Any] = {None: functions}
        if isinstance(functions, Mapping):
            named = dict(functions.items())
        targets = [_target(function, key, cells, sources, takes, device, flags)
                   for key, function in named.items()]
        if not targets:
            raise ValueError("there is no function to check")
        server = Server(name or _title(list(named.values())), targets, [], catches_exit=True)
        call = _call_of(targets)
    return Subject(server, {key: value for key, value in filters.items() if value != "*"}, call)


def _declared(functions: Any, name: str | None) -> tuple[Server, str]:
    if isinstance(functions, Mapping):
        raise TypeError("a dict of functions needs the formats; decorated ones go in a list")
    given = list(functions) if isinstance(functions, (list, tuple)) else [functions]
    targets = [each for each in declared_targets if each.function in given]
    operations = [each for each in declared_operations if each.owner in given]
    owners = [each.function for each in targets] + [each.owner for each in operations]
    for function in given:
        if function not in owners:
            raise TypeError(f"{_title([function])} has no declaration; name its formats, as in "
                            "check(function, 'f32', 'f16'), or decorate it with castcheck.target")
    # A decorator that has run twice on one function declares nothing new.
    targets = list({(id(each.function), each.declaration): each for each in targets}.values())
    return (Server(name or _title(given), targets, operations, catches_exit=True),
            f"castcheck.check([{', '.join(map(_variable, given))}]\n")


def _of_blocks(function: Any, sources: list[Any] | None, to: list[Any] | None, blocks: Blocks,
               takes: Takes | None, device: Any, name: str | None) -> tuple[Server, str]:
    """As for a cast, a decorator's word on how to call the function holds."""
    if isinstance(function, Mapping):
        raise TypeError("a block format takes one function at a time, not a dict")
    presentation = block_presentation(takes, device, sources, to)
    for own in declared_targets:
        words = own.declaration.split()
        if own.function is function and own.serves_blocks():
            if takes is None and device is None:
                presentation = own.presentation
            blocks = Blocks(
                blocks.block, "packed" in words if blocks.packed is None else blocks.packed,
                "whole-blocks" in words if blocks.whole_blocks is None else blocks.whole_blocks)
            break
    target = new_block_target(function, block_declaration(sources, to, blocks), presentation)
    keywords = _keywords_of(presentation, "stored" if sources is None else "values")
    keywords += ", packed=True" * bool(blocks.packed)
    keywords += ", whole_blocks=True" * bool(blocks.whole_blocks)
    return (Server(name or _title([function]), [target], [], catches_exit=True),
            f"castcheck.check({_variable(function)}\n{keywords}")


def _target(function: Any, name: str | None, cells: list[str], sources: list[Any],
            takes: Takes | None, device: Any, flags: bool | None) -> Target:
    """A decorator's word on how to call the function holds, unless the caller gives another."""
    own = next((each for each in declared_targets if each.function is function), None)
    if own is not None and takes is None and device is None:
        presentation = own.presentation
    else:
        presentation = Presentation.of(takes, device, sources)
    if flags is None:
        flags = own is not None and own.gives_flags
    return new_target(function, cells, presentation, flags, name)


def _call_of(targets: list[Target]) -> str:
    first = targets[0]
    function = _variable(first.function)
    if first.name is not None:
        pairs = (f"{each.name!r}: {_variable(each.function)}" for each in targets)
        function = "{" + ", ".join(pairs) + "}"
    keywords = ""
    if len({(each.presentation, each.gives_flags) for each in targets}) == 1:
        keywords = _keywords_of(first.presentation, "values") + ", flags=True" * first.gives_flags
    return f"castcheck.check({function}\n{keywords}"


def _keywords_of(presentation: Presentation, usual: Takes) -> str:
    takes, device = presentation
    has_device = device is not None and (takes, str(device)) != ("tensors", "cpu")
    return (f", takes={takes!r}" * (takes != usual or has_device)
            + f", device={str(device)!r}" * has_device)


def _variable(function: Any) -> str:
    name = getattr(function, "__name__", "")
    return name if isinstance(name, str) and name.isidentifier() else "function"


def _title(functions: list[Any]) -> str:
    return ", ".join(str(getattr(each, "__qualname__", type(each).__name__)) for each in functions)
