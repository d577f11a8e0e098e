"""Python functions whose sweeps are timed. As a target: functions.py NAME"""

import sys
from collections.abc import Callable
from typing import Any, NamedTuple

import castcheck
import numpy as np
from numpy.typing import NDArray


class Subject(NamedTuple):
    what: str
    function: Callable[[Any], Any]
    to: str
    takes_tensors: bool = False
    is_wrong: bool = False


def rounded_bits(x: NDArray[np.float32]) -> NDArray[Any]:
    """The result is in the upper half."""
    bits = x.view(np.uint32)
    rounded = bits >> 16
    rounded &= 1
    rounded += bits
    rounded += 0x7FFF
    rounded[np.isnan(x)] = 0x7FC00000
    return rounded


def bf16_codes(x: NDArray[np.float32]) -> NDArray[Any]:
    rounded = rounded_bits(x)
    rounded >>= 16
    return rounded.astype(np.uint16)


def bf16_values(x: NDArray[np.float32]) -> NDArray[Any]:
    rounded = rounded_bits(x)
    rounded &= 0xFFFF0000
    return rounded.view(np.float32)


def truncated_codes(x: NDArray[np.float32]) -> NDArray[Any]:
    codes = (x.view(np.uint32) >> 16).astype(np.uint16)
    codes[np.isnan(x)] = 0x7FC0
    return codes


def torch_bf16(x: Any) -> Any:
    return x.bfloat16()


SUBJECTS = {
    "torch": Subject("PyTorch's cast", torch_bf16, "bf16", takes_tensors=True),
    "codes": Subject("NumPy, giving codes", bf16_codes, "bf16"),
    "values": Subject("NumPy, giving values", bf16_values, "bf16"),
    "known": Subject("NumPy, truncating as is known", truncated_codes, "bf16", is_wrong=True),
}


def prepare(subject: Subject) -> Callable[[NDArray[np.float32]], Any]:
    """Returns what makes the function's argument."""
    if not subject.takes_tensors:
        return lambda x: x
    import torch
    torch.set_num_threads(1)
    return lambda x: torch.from_numpy(x)


if __name__ == "__main__":
    chosen = SUBJECTS[sys.argv[1]]
    prepare(chosen)
    castcheck.target("f32", chosen.to, takes="tensors" if chosen.takes_tensors else "values")(
        chosen.function)
    castcheck.serve(chosen.what)
