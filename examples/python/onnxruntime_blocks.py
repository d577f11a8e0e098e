"""ONNX Runtime's QuantizeLinear on the CPU: castcheck run --exec 'python3 onnxruntime_blocks.py'"""

import functools
from typing import Any

import castcheck
import numpy as np
import onnxruntime
from onnx.helper import np_dtype_to_tensor_dtype
from quantize_linear import TYPES, Array, declare

NAME = f"ONNX Runtime {onnxruntime.__version__}"
NIBBLES = (TYPES["i4"], TYPES["u4"])  # ONNX packs these two to a byte


@functools.lru_cache(maxsize=8)
def session_for(model: bytes) -> Any:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # castcheck starts one copy for each core
    return onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])


def stored(array: Array) -> Array:
    if array.dtype not in NIBBLES:
        return array.ravel()
    codes = np.append(array.view(np.uint8) & 15, np.uint8(0))
    pairs: Array = codes[:-1:2] | codes[1::2] << 4
    return pairs


def run(model: bytes, feeds: dict[str, Array], result: Any) -> Array:
    session = session_for(model)
    binding = session.io_binding()
    arrays = feeds | {"y": np.zeros(feeds["x"].shape, result)}
    memory = {name: stored(array) for name, array in arrays.items()}
    for name, array in arrays.items():
        bind = binding.bind_output if name == "y" else binding.bind_input
        bind(name, "cpu", 0, np_dtype_to_tensor_dtype(array.dtype), array.shape,
             memory[name].ctypes.data)
    session.run_with_iobinding(binding)
    return memory["y"]


# It has no CPU kernel for e2m1.
FUNCTIONS = declare(run, [element for element in TYPES if element != "e2m1"])
if __name__ == "__main__":
    castcheck.serve(NAME)
