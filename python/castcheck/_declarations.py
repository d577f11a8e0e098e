"""The decorators that say which cells and operations a function or a class serves."""

from __future__ import annotations

import functools
import inspect
from typing import Any, Callable, Iterable, Literal, Mapping, NamedTuple, TypeVar

from ._arrays import Presentation, Takes
from ._names import BLOCK_OPERATIONS, Formats, Names, listed, saturation_word, word

_DEVICE_OPERATIONS = [
    "set_saturation_flag", "get_saturation_flag", "set_ctrl_spr", "get_ctrl_spr", "reset_ctrl_spr",
    "astype", "vcast", "add", "sub", "mul",
    "alloc_float_status", "clear_float_status", "get_float_status", "peek_status",
]
# Each with the types that it takes.
HELPERS = {"overflows": "*", "is_float_equal": "f32,f64"} | dict.fromkeys(
    ["floor_div", "ceil_div", "floor_align", "ceil_align", "kernel_ceil_div", "kernel_ceil_align"],
    "i8,u8,i16,u16,i32,u32,i64,u64")

_Function = TypeVar("_Function", bound=Callable[..., Any])
_Class = TypeVar("_Class", bound=type)
Parameters = Mapping[str, inspect.Parameter]


class Target(NamedTuple):
    declaration: str  # a line of the greeting
    function: Callable[..., Any]
    presentation: Presentation
    parameters: Parameters
    gives_flags: bool
    name: str | None

    def serves_blocks(self) -> bool:
        return self.declaration.split()[0] in BLOCK_OPERATIONS


class Blocks(NamedTuple):
    """The arguments that go with `block`."""

    block: Names | None
    packed: bool | None
    whole_blocks: bool | None

    def require_fit(self, **of_casts: Any) -> None:
        """`of_casts` says which of a plain cast's arguments were given."""
        given = [key for key, is_given in of_casts.items() if is_given]
        if self.block is not None and given:
            raise TypeError(f"{given[0]} does not go with block, whose format has all of its "
                            "options")
        if self.block is None and (self.packed or self.whole_blocks):
            raise TypeError("packed and whole_blocks go with block")


class Operation(NamedTuple):
    name: str
    declaration: str
    owner: Callable[..., Any]  # what was decorated: the device's class, or the helper itself
    takes_codes: bool
    parameters: Parameters


declared_targets: list[Target] = []
declared_operations: list[Operation] = []


def target(
    source: Formats | None,
    to: Formats | None = None,
    *,
    round: Names = "rint",
    saturate: bool | Iterable[bool] = False,
    profile: Names = "ieee",
    takes: Takes | None = None,
    device: Any = None,
    flags: bool = False,
    name: str | None = None,
    block: Names | None = None,
    packed: bool = False,
    whole_blocks: bool = False,
) -> Callable[[_Function], _Function]:
    """Declare that the decorated function converts in every combination of these choices.

    It is given a one-dimensional array of values (in a wider type for a format that NumPy lacks),
    or what `takes` asks for; with `device`, a PyTorch tensor there. It gets the Cell if it has a
    parameter named `cell`. In the modes sr-a:N, sr-b:N and sr-c:N, its parameter `random` gets each
    input's random bits. It returns as many codes or rounded values; with `flags`, a pair of those
    and each element's flags. Several functions may serve one cell if each has a `name`.

    With `block` and a source, it is given a matrix, and returns (scales, elements) or only the
    dequantized values. With None for the source, it is given scales and elements, and returns their
    values. `packed` elements lie two to a byte. With `whole_blocks` it never gets a short block.
    """
    blocks = Blocks(block, packed, whole_blocks)
    blocks.require_fit(round=round != "rint", saturate=saturate is not False,
                       profile=profile != "ieee", flags=flags, name=name is not None)
    sources = None if source is None else listed(source)
    targets = None if to is None else listed(to)
    if block is not None:
        line = block_declaration(sources, targets, blocks)
        new = functools.partial(new_block_target, line=line,
                                presentation=block_presentation(takes, device, sources, targets))
    elif sources is None or targets is None:
        raise TypeError("name both formats: the source and the target")
    else:
        cells = [word(sources), word(targets), word(round), saturation_word(saturate),
                 word(profile)]
        new = functools.partial(new_target, cells=cells, flags=flags, name=name,
                                presentation=Presentation.of(takes, device, sources))

    def register(function: _Function) -> _Function:
        declared_targets.append(new(function))
        return function

    return register


def block_declaration(source: Formats | None, to: Formats | None, blocks: Blocks) -> str:
    """Without `to`, castcheck finds out by one call whether it is a fake quantizer."""
    assert blocks.block is not None
    block = word(blocks.block)
    if to is not None:
        start = "dequantize" if source is None else f"fake-quantize {word(source)}"
        line = f"{start} {block} {word(to)}"
    elif source is not None:
        line = f"quantize {word(source)} {block} or-fake"
    else:
        raise TypeError("name a source for a quantizer, or a format to go to for a dequantizer")
    return line + " packed" * bool(blocks.packed) + " whole-blocks" * bool(blocks.whole_blocks)


def block_presentation(takes: Takes | None, device: Any, sources: list[Any] | None,
                       targets: list[Any] | None) -> Presentation:
    if sources is None:
        return Presentation.of(takes, device, targets or [], usual="stored")
    return Presentation.of(takes, device, sources)


def new_block_target(function: Callable[..., Any], line: str, presentation: Presentation) -> Target:
    return Target(line + " widen" * presentation.is_widened(), function, presentation,
                  _parameters(function), False, None)


def new_target(function: Callable[..., Any], cells: list[str], presentation: Presentation,
               flags: bool, name: str | None) -> Target:
    """`cells` has the words for source, target, modes, saturations and profiles."""
    parameters = _parameters(function)
    if name is not None and (not isinstance(name, str) or name.split() != [name]):
        raise ValueError(f"a function's name is one word, not {name!r}")
    if "random" not in parameters and "sr-" in cells[2].lower():
        raise ValueError(f"a function for {cells[2]} needs a parameter named `random`; for one "
                         "that draws its own bits, declare round='stochastic'")
    words = cells + ["flags"] * bool(flags) + ["widen"] * presentation.is_widened()
    words += [f"name={name}"] * bool(name)
    return Target(" ".join(words), function, presentation, parameters, bool(flags), name)


def device(
    products: Names = "ascend950",
    *,
    starts: Names | None = None,
    takes: Literal["values", "codes"] = "values",
) -> Callable[[_Class], _Class]:
    """Declare that the decorated class models an Ascend device, with a method for each operation.

    Each scenario gets a new instance, and the constructor gets those of `product`, `cores` and
    `start` that it has parameters for. Without `start`, it must begin where `starts` says, which is
    at reset by default. Every method needs a parameter named `core`.
    """
    if takes not in ("values", "codes"):
        raise ValueError(f"takes must be 'values' or 'codes', not {takes!r}")
    if isinstance(products, type):
        raise TypeError("write @castcheck.device(), with the brackets")

    def register(model: _Class) -> _Class:
        methods = {name: getattr(model, name)
                   for name in _DEVICE_OPERATIONS if hasattr(model, name)}
        if not methods:
            raise ValueError(f"{model.__name__} has none of {', '.join(_DEVICE_OPERATIONS)}")
        usual = "*" if "start" in _parameters(model) else "reset"
        declaration = f"device {word(products)} {word(starts or usual)}"
        operations = [Operation("start", declaration, model, False, _parameters(model))]
        for name, method in methods.items():
            if not accepts(_parameters(method), "core"):
                raise ValueError(f"{model.__name__}.{name} needs a parameter named `core`")
            declaration = f"operation {name} * *" + " widen" * (takes == "values")
            operations.append(
                Operation(name, declaration, model, takes == "codes", _parameters(method)))
        declared_operations.extend(operations)
        return model

    return register


def helper(
    name: str,
    types: Formats | None = None,
    to: Formats = "*",
) -> Callable[[_Function], _Function]:
    """Declare that the decorated function is this scalar helper, by default in all of its types.

    It is given Python numbers, and the type's name if it has a parameter named `type`. For
    `overflows`, those parameters are `source` and `to`.
    """
    if name not in HELPERS:
        raise ValueError(f"unknown helper {name!r}; choose from {', '.join(HELPERS)}")
    if to != "*" and name != "overflows":
        raise ValueError(f"{name} has one type, so it takes no `to`")
    declaration = f"operation {name} {word(types or HELPERS[name])} {word(to)} widen"

    def register(function: _Function) -> _Function:
        declared_operations.append(
            Operation(name, declaration, function, False, _parameters(function)))
        return function

    return register


def accepts(parameters: Parameters, key: str) -> bool:
    return key in parameters or any(each.kind is each.VAR_KEYWORD for each in parameters.values())


def _parameters(function: Callable[..., Any]) -> Parameters:
    if not callable(function):
        raise TypeError(f"expected a function, not {function!r:.60}")
    try:
        return inspect.signature(function).parameters
    except (TypeError, ValueError):  # compiled functions may have no signature
        return {}
