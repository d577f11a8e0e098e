"""Shows each finding of docs/audits.md in a Python library, without castcheck.

Exits with 1 if one no longer shows. The right answers are worked out in the comments.
"""

import sys
from typing import Any, Callable

import ml_dtypes
import numpy as np
import onnxruntime
import torch
from onnx import TensorProto, helper, numpy_helper

Cast = Callable[[Any, str], float]
verdicts: list[bool] = []


def ml_dtypes_cast(x: Any, to: str) -> float:
    return float(np.array([x]).astype(getattr(ml_dtypes, to))[0])


def torch_cast(x: Any, to: str) -> float:
    return float(torch.from_numpy(np.array([x])).to(getattr(torch, to)).double())


def onnxruntime_cast(x: Any, to: str) -> float:
    """Casts with saturate=0, then to float32, which holds every result used here."""
    saturate = {"saturate": 0} if to.startswith("float8") else {}
    graph = helper.make_graph(
        [helper.make_node("Cast", ["x"], ["y"], to=helper.np_dtype_to_tensor_dtype(np.dtype(to)),
                          **saturate),
         helper.make_node("Cast", ["y"], ["z"], to=TensorProto.FLOAT)],
        "cast", [], [helper.make_tensor_value_info("z", TensorProto.FLOAT, [1])],
        [numpy_helper.from_array(np.array([x]), "x")])
    model = helper.make_model_gen_version(graph, opset_imports=[helper.make_opsetid("", 24)])
    return float(onnxruntime.InferenceSession(model.SerializeToString()).run(None, {})[0][0])


def just_above(midpoint: float) -> Any:
    return np.nextafter(midpoint, np.inf)


def confirm(casts: list[Cast], x: Any, to: str, right: float, theirs: float) -> None:
    for cast in casts:
        got = cast(x, to)
        verdicts.append(np.array_equal(got, theirs, equal_nan=True))
        print("confirmed" if verdicts[-1] else "CHANGED  ",
              f"{cast.__name__}({x.dtype} {x.item()!r}, {to}) is {got!r}; right is {right!r}")


ML_DTYPES: list[Cast] = [ml_dtypes_cast]
TORCH: list[Cast] = [torch_cast]
ONNXRUNTIME: list[Cast] = [onnxruntime_cast]
ALL = ML_DTYPES + TORCH + ONNXRUNTIME

# Past the midpoint of 1 and the next value, so nearer the next. As an f32 it is a tie.
confirm(TORCH + ONNXRUNTIME, just_above(1 + 2**-11), "float16", right=1 + 2**-10, theirs=1)
confirm(ALL, just_above(1 + 2**-8), "bfloat16", right=1 + 2**-7, theirs=1)
confirm(ALL, just_above(1.125), "float8_e5m2", right=1.25, theirs=1)
confirm(ALL, just_above(1.125), "float8_e5m2fnuz", right=1.25, theirs=1)
confirm(ALL, just_above(1.0625), "float8_e4m3fn", right=1.125, theirs=1)
confirm(ALL, just_above(1.0625), "float8_e4m3fnuz", right=1.125, theirs=1)
confirm(ML_DTYPES, just_above(1.125), "float6_e3m2fn", right=1.25, theirs=1)
confirm(ML_DTYPES, just_above(1.0625), "float6_e2m3fn", right=1.125, theirs=1)
confirm(ML_DTYPES, just_above(1.25), "float4_e2m1fn", right=1.5, theirs=1)

for name in ("int32", "uint32", "int64", "uint64", "float64"):
    wide = np.dtype(name).type
    # One past the midpoint of 2^24 and 2^24 + 2^17; one short of that of 2^24 and 2^25.
    confirm(ALL, wide(2**24 + 2**16 + 1), "bfloat16", right=2**24 + 2**17, theirs=2**24)
    confirm(ML_DTYPES + TORCH, wide(3 * 2**23 - 1), "float8_e8m0fnu", right=2**24, theirs=2**25)

# An eighth of the way from 2^-127 to 2^-126.
confirm(ML_DTYPES + TORCH, np.float32(9 * 2**-130), "float8_e8m0fnu", right=2**-127, theirs=2**-126)

# ONNX's table for saturate=0 gives infinity and NaN for what rounds past 57344 and 448.
confirm(ONNXRUNTIME, np.float32(62000), "float8_e5m2", right=np.inf, theirs=np.nan)
confirm(ONNXRUNTIME, np.float32(480), "float8_e4m3fn", right=np.nan, theirs=448)

# ONNX says that either zero is False.
confirm(ONNXRUNTIME, ml_dtypes.float8_e5m2(-0.0), "bool", right=0, theirs=1)
confirm(ONNXRUNTIME, ml_dtypes.float8_e4m3fn(-0.0), "bool", right=0, theirs=1)

sys.exit(0 if all(verdicts) else 1)
