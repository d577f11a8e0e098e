"""ONNX Runtime's Cast on the CPU: castcheck run --exec 'python3 onnxruntime_casts.py'"""

import functools
from typing import Any

import castcheck
import numpy as np
import onnxruntime
from numpy.typing import NDArray
from onnx import TensorProto, helper

NAME = f"ONNX Runtime {onnxruntime.__version__}"
OPSET = 24
FLOATS = {"f64": "DOUBLE", "f32": "FLOAT", "f16": "FLOAT16", "bf16": "BFLOAT16"}
FLOAT8S = {name: "FLOAT8" + name.upper() for name in ("e5m2", "e4m3fn", "e5m2fnuz", "e4m3fnuz")}
INTEGERS = {"bool": "BOOL"} | {
    f"{letter}{bits}": f"{word}{bits}"
    for letter, word in (("i", "INT"), ("u", "UINT")) for bits in (4, 8, 16, 32, 64)
}
TYPES = {name: getattr(TensorProto, word) for name, word in (FLOATS | FLOAT8S | INTEGERS).items()}
TO_INTEGRAL = {"rint": "Round", "floor": "Floor", "ceil": "Ceil"}


@functools.lru_cache(maxsize=8)
def session_for(cell: castcheck.Cell) -> Any:
    if cell.source == cell.to:
        node = helper.make_node(TO_INTEGRAL[cell.round], ["x"], ["y"])
    else:
        saturate = {"saturate": int(cell.saturate)} if cell.to in FLOAT8S else {}
        node = helper.make_node("Cast", ["x"], ["y"], to=TYPES[cell.to], **saturate)
    x = helper.make_tensor_value_info("x", TYPES[cell.source], [None])
    y = helper.make_tensor_value_info("y", TYPES[cell.to], [None])
    model = helper.make_model_gen_version(helper.make_graph([node], "cast", [x], [y]),
                                          opset_imports=[helper.make_opsetid("", OPSET)])
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # castcheck starts one copy for each core
    return onnxruntime.InferenceSession(model.SerializeToString(), options,
                                        ["CPUExecutionProvider"])


def convert(codes: NDArray[Any], cell: castcheck.Cell) -> Any:
    count = len(codes)
    if cell.source in ("i4", "u4"):  # ONNX packs these two to a byte
        codes = np.append(codes, np.uint8(0))
        codes = codes[:-1:2] | codes[1::2] << 4
    results = np.zeros(count, f"u{helper.tensor_dtype_to_np_dtype(TYPES[cell.to]).itemsize}")
    session = session_for(cell)
    binding = session.io_binding()
    binding.bind_input("x", "cpu", 0, TYPES[cell.source], [count], codes.ctypes.data)
    binding.bind_output("y", "cpu", 0, TYPES[cell.to], [count], results.ctypes.data)
    session.run_with_iobinding(binding)
    if cell.to in ("i4", "u4"):
        return np.stack([results & 15, results >> 4], axis=1).ravel()[:count]
    return results


declare = functools.partial(castcheck.target, profile=f"onnx{OPSET}", takes="codes")
for source in TYPES:
    others = TYPES.keys() - {source}
    declare(source, others & FLOATS.keys())(convert)
    declare(source, others & FLOAT8S.keys(), saturate=[False, True])(convert)
    for to in others & INTEGERS.keys():
        # By its own convention, Cast rounds to nearest into these two and truncates into the rest.
        mode = "round" if to in ("i4", "u4") else "trunc"
        declare(source, to, round=mode)(convert)
for source in ("f64", "f32", "f16"):
    declare(source, source, round=TO_INTEGRAL)(convert)

FUNCTIONS = [convert]
if __name__ == "__main__":
    castcheck.serve(NAME)
