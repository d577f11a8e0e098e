from typing import Any

from numpy.typing import NDArray

# An array must be contiguous, unless a function says otherwise.
_Array = NDArray[Any]

def format_names() -> str: ...
def format_facts(
    format: str, /
) -> tuple[str, int, int, bool, str, str, str, str, bool, bool, str]: ...
def load_profiles(text: bytes, /) -> None: ...

# The plan, and the largest random number that it takes.
def plan_cell(
    source: str, to: str, round: str, saturate: bool, profile: str, engine: str, /
) -> tuple[int, int]: ...
def convert(
    plan: int, x: _Array, codes: _Array, flags: _Array | None, random: _Array | None, /
) -> None: ...

# The memory of the codes, and their offset in it. None for an array that is large or has gaps.
def convert_aligned(plan: int, x: _Array, /) -> tuple[bytearray, int] | None: ...
def require_codes(format: str, codes: _Array, /) -> None: ...
def exact_codes(held: str, format: str, values: _Array, codes: _Array, /) -> None: ...
def value_code(format: str, text: str, /) -> int: ...

# The elements' format, and the elements.
def inputs(
    source: str, to: str, level: str, seed: int, widened: bool, /
) -> tuple[str, bytearray]: ...
def new_device(product: str, cores: int, start: str, engine: str, /) -> object: ...

# The refusal; the result's element size, shape and codes; and addr.
def operate(
    device: object, line: str, /, *lists: _Array
) -> tuple[str | None, int, str, bytearray, bytearray]: ...
def overflows(source: str, to: str, values: _Array, answers: _Array, /) -> None: ...

# Its name, the formats of its scales and elements, a block's rows and columns, its given scale or
# t, and whether it has t=amax.
def block_facts(block: str, /) -> tuple[str, str, str, int, int, float | None, bool]: ...

# The format that dequantizes the result.
def quantize(
    block: str, source: str, engine: str, packed: bool, columns: int, rows: int, matrices: int,
    x: _Array, scales: _Array, elements: _Array, /
) -> str: ...
def dequantize(
    block: str, to: str, engine: str, packed: bool, columns: int, rows: int, matrices: int,
    values: _Array, scales: _Array, elements: _Array, /
) -> None: ...

# As `inputs`, and then the length of a row.
def block_inputs(
    source: str, block: str, level: str, seed: int, widened: bool, /
) -> tuple[str, bytearray, int]: ...
