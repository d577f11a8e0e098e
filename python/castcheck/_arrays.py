"""Arrays of NumPy, ml_dtypes and PyTorch, as NumPy arrays with a known format, and back."""

from __future__ import annotations

import functools
import importlib
import sys
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ._names import FORMAT_OF_TYPE, PACKED_FP4, TYPE_OF_FORMAT, name_of_dtype

Takes = Literal["values", "codes", "stored", "tensors", "ml_dtypes"]
# PyTorch has dtypes for these, and no operations.
_PLACEHOLDERS = ("i2", "u2", "i4", "u4")
_NUMPYS_OWN = "f64 f32 f16 i8 u8 i16 u16 i32 u32 i64 u64 bool".split()


class Held(NamedTuple):
    """An array, which shares the memory of what it was made from wherever it can."""

    array: NDArray[Any]  # raw bytes (void) for a PyTorch type that NumPy lacks
    type_name: str
    format: str  # that its type stands for; empty if there is none

    def is_unsigned(self) -> bool:
        return self.array.dtype.kind == "u"


def held(x: Any) -> Held:
    if "torch" in sys.modules and isinstance(x, sys.modules["torch"].Tensor):
        return _held_tensor(x)
    array = np.asarray(x)
    if not array.dtype.isnative:
        array = array.astype(array.dtype.newbyteorder())
    type_name = _name_of(array.dtype)
    return Held(array, type_name, FORMAT_OF_TYPE.get(type_name, ""))


@functools.lru_cache
def _name_of(dtype: np.dtype[Any]) -> str:
    """NumPy works it out anew each time, which takes longer than a short call."""
    return dtype.name


def _held_tensor(tensor: Any) -> Held:
    torch = sys.modules["torch"]
    type_name = name_of_dtype(tensor.dtype)
    format = "e2m1" if type_name == PACKED_FP4 else FORMAT_OF_TYPE.get(type_name, "")
    if not format and not tensor.is_complex() or type_name == "complex32":
        raise TypeError(f"castcheck has no format for {tensor.dtype}")
    tensor = tensor.detach().resolve_conj().resolve_neg().cpu()
    if type_name.startswith(("bfloat", "float8", "float4")) or format in _PLACEHOLDERS:
        size = tensor.element_size()
        raw = tensor.view(torch.uint8 if size == 1 else torch.int16).numpy()
        if type_name == PACKED_FP4:
            pairs = np.atleast_1d(raw)
            raw = np.stack([pairs & 15, pairs >> 4], axis=-1).reshape(
                *pairs.shape[:-1], 2 * pairs.shape[-1])
        return Held(raw.view(f"V{size}"), type_name, format)
    return Held(tensor.numpy(), type_name, format)


def contiguous(array: NDArray[Any]) -> NDArray[Any]:
    return np.asarray(array, order="C")


class Presentation(NamedTuple):
    """How a function wants its inputs."""

    takes: Takes
    device: Any  # PyTorch's, if it wants tensors

    @staticmethod
    def of(takes: Takes | None, device: Any, sources: list[Any],
           usual: Takes = "values") -> Presentation:
        """Without `takes`, a function gets the dtype that names its source."""
        if takes is None:
            libraries = {_library_of(source) for source in sources}
            if device is not None or "torch" in libraries:
                takes = "tensors"
            else:
                takes = "ml_dtypes" if "ml_dtypes" in libraries else usual
        if takes not in ("values", "codes", "stored", "tensors", "ml_dtypes"):
            raise ValueError("takes must be 'values', 'codes', 'stored', 'tensors' or 'ml_dtypes', "
                             f"not {takes!r}")
        if takes == "ml_dtypes":
            if device is not None:
                raise ValueError("a device is for tensors, not for takes='ml_dtypes'")
            importlib.import_module("ml_dtypes")
        elif takes == "tensors" or device is not None:
            torch = importlib.import_module("torch")
            device = torch.device("cpu" if device is None else device)
            # A device that is missing is the caller's error, and no finding.
            torch.zeros(1, device=device)
        return Presentation(takes, device)

    def is_widened(self) -> bool:
        return self.takes == "values"

    def inputs(self, array: NDArray[Any], source: str) -> Any:
        """`array` has widened values, or else codes."""
        type_name = "" if self.takes in ("values", "codes") else TYPE_OF_FORMAT.get(source, "")
        if self.takes == "stored" and source not in _NUMPYS_OWN:
            type_name = ""
        if self.device is None:
            # Importing ml_dtypes has taught NumPy its names.
            return array.view(type_name) if type_name in np.sctypeDict else array
        torch = sys.modules["torch"]
        if not hasattr(torch, type_name) or source in _PLACEHOLDERS:
            return torch.from_numpy(array).to(self.device)
        # An older PyTorch has no wide unsigned types.
        bits = torch.from_numpy(array.view(f"i{array.itemsize}"))
        return bits.view(getattr(torch, type_name)).to(self.device)

    def random(self, bits: NDArray[np.uint32] | None) -> Any:
        if bits is None or self.device is None:
            return bits
        # PyTorch has no arithmetic on uint32.
        return sys.modules["torch"].from_numpy(bits.astype(np.int64)).to(self.device)


def _library_of(format: Any) -> str:
    if isinstance(format, np.dtype):
        format = format.type
    return str((format if isinstance(format, type) else type(format)).__module__).partition(".")[0]
