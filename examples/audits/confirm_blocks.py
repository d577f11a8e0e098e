"""Shows each finding of docs/block-audits.md, without castcheck.

Exits with 1 if one no longer shows. The right answers are worked out in the comments.
CASTCHECK_GGML names libggml-base.so.
"""

import ctypes
import os
import sys
from typing import Any

import ml_dtypes
import numpy as np
import onnxruntime
import torch
from compressed_tensors.compressors.quantized_compressors.fp4_quantized import MXFP4PackedCompressor
from compressed_tensors.quantization import QuantizationArgs, preset_name_to_scheme
from compressed_tensors.quantization.lifecycle.forward import fake_quantize
from compressed_tensors.quantization.utils import calculate_qparams, generate_gparam
from onnx import TensorProto, helper, numpy_helper
from onnx.reference import ReferenceEvaluator

GGML = ctypes.CDLL(os.environ.get("CASTCHECK_GGML", "libggml-base.so"))
verdicts: list[bool] = []


def confirm(what: str, got: Any, right: Any, theirs: Any) -> None:
    verdicts.append(np.array_equal(got, theirs, equal_nan=True))
    print("confirmed" if verdicts[-1] else "CHANGED  ", f"{what} is {got!r}; right is {right!r}")


def ggml(function: str, given: Any, result: Any, count: int) -> Any:
    GGML[function](given.ctypes, result.ctypes, ctypes.c_int64(count))
    return result


def ggml_record(kind: str, *first: float) -> Any:
    """Of 64 inputs that start so and go on with zeros. Its first byte is their scale."""
    x = np.array([*first] + [0] * (64 - len(first)), np.float32)
    return ggml(f"quantize_row_{kind}_ref", x, np.zeros(36, np.uint8), 64)


def ggml_values(kind: str, record: Any) -> list[float]:
    return list(ggml(f"dequantize_row_{kind}", record, np.zeros(64, np.float32), 64).tolist())


def confirm_ggml(kind: str, x: list[float], right: list[float], theirs: list[float]) -> None:
    got = ggml_values(kind, ggml_record(kind, *x))[:len(x)]
    confirm(f"ggml's {kind} of {x}", got, right, theirs)


# The exponent is -126 - 2, which e8m0 clamps to -127; 2^-126 is then the element 2.
confirm("ggml's mxfp4 scale for 2^-126", int(ggml_record("mxfp4", 2**-126)[0]), 0, 0xFF)
confirm_ggml("mxfp4", [2**-126], right=[2**-126], theirs=[0])
# floor(log2) is 2, so the scale is 1, and 0.5 is an element.
confirm_ggml("mxfp4", [8 - 2**-21, 0.5], right=[6, 0.5], theirs=[8, 0])
# 1536/6 is 256, which e4m3fn holds, so 1536 comes back as it is.
confirm_ggml("nvfp4", [1536], right=[1536], theirs=[1344])
# The scale is 7.75 steps of 2^-9, so 8 of them are nearest.
confirm_ggml("nvfp4", [46.5 * 2**-9], right=[48 * 2**-9], theirs=[42 * 2**-9])
# Far beyond 6 * 448, where f32 cannot tell the distances to the elements apart.
confirm_ggml("nvfp4", [2.0**40], right=[2688], theirs=[0])
# Under the scale 2^126, the element 4 would overflow, and is passed over.
largest = float(np.finfo(np.float32).max)
confirm("ggml's mxfp4 element for the largest f32", int(ggml_record("mxfp4", largest)[1]), 6, 5)
# Conventions: a tie goes toward zero, and no scale is NaN.
confirm_ggml("mxfp4", [6, 3.5], right=[6, 4], theirs=[6, 3])
for kind, scale, read in ("mxfp4", 0xFF, 2.0**127), ("nvfp4", 0x7F, 0), ("nvfp4", 0xFF, 240):
    halves = np.full(36, 0x11, np.uint8)
    halves[0] = scale
    confirm(f"ggml's {kind} 0.5 under scale {scale:X}", ggml_values(kind, halves)[0], np.nan, read)


def quantize_linear(x: list[float], zero: Any) -> Any:
    """With a scale of 1, and cast to int32."""
    graph = helper.make_graph(
        [helper.make_node("QuantizeLinear", ["x", "scale", "zero"], ["y"]),
         helper.make_node("Cast", ["y"], ["z"], to=TensorProto.INT32)],
        "quantize", [], [helper.make_tensor_value_info("z", TensorProto.INT32, [len(x)])],
        [numpy_helper.from_array(np.array(value), name) for name, value in
         {"x": np.array(x, np.float32), "scale": np.float32(1), "zero": zero}.items()])
    return helper.make_model_gen_version(graph, opset_imports=[helper.make_opsetid("", 23)])


def by_onnx(x: list[float], zero: Any) -> Any:
    with np.errstate(invalid="ignore"):
        return ReferenceEvaluator(quantize_linear(x, zero)).run(None, {})[0].tolist()


def by_onnxruntime(x: list[float], zero: Any) -> Any:
    session = onnxruntime.InferenceSession(quantize_linear(x, zero).SerializeToString())
    return session.run(None, {})[0].tolist()


# QuantizeLinear saturates.
confirm("onnx's u8 of 3e9, infinity", by_onnx([3e9, np.inf], np.uint8(0)), [255, 255], [0, 0])
confirm("onnx's i8 of -3e9 with zero point -3", by_onnx([-3e9], np.int8(-3)), [-128], [127])
confirm("ONNX Runtime's u4 of three 3e9", by_onnxruntime([3e9] * 3, ml_dtypes.uint4(0)),
        [15, 15, 15], [15, 15, 0])
confirm("ONNX Runtime's i4 of three -3e9 with zero point -3",
        by_onnxruntime([-3e9] * 3, ml_dtypes.int4(-3)), [-8, -8, -8], [-8, -8, 7])

torch.compiler.set_stance("force_eager")
FP8 = QuantizationArgs(type="float", num_bits=8, strategy="channel")
INT8 = QuantizationArgs(type="int", num_bits=8, strategy="channel")
MXFP4 = preset_name_to_scheme("MXFP4A16", []).weights
NVFP4 = preset_name_to_scheme("NVFP4A16", []).weights


def compressed(args: Any, first: list[float], dtype: Any = torch.float32) -> Any:
    """The scale and the fake-quantized values of one block that starts so."""
    x = torch.tensor([first + [0] * ((args.group_size or len(first)) - len(first))], dtype=dtype)
    global_scale = generate_gparam(x.min(), x.max()) if args is NVFP4 else None
    scale, zero = calculate_qparams(x.amin(1, True), x.amax(1, True), args, global_scale)
    values = fake_quantize(x, scale, zero, args, global_scale=global_scale)
    return [scale.item(), *values[0, :len(first)].tolist()]


def confirm_compressed(name: str, args: Any, x: list[float], right: Any, theirs: Any,
                       dtype: Any = torch.float32) -> None:
    confirm(f"compressed-tensors' {name} scale and values of {x}", compressed(args, x, dtype),
            right, theirs)


# 2688/0 is infinite, and that times 0 is NaN.
confirm_compressed("NVFP4", NVFP4, [0], right=[0, 0], theirs=[np.nan, np.nan])
# The rule `even` gives 2^126 here, under which 2^127 is the element 2.
confirm("compressed-tensors' MXFP4 scale and value of 2^127 beside 1.75 * 2^127",
        compressed(MXFP4, [2.0**127, 1.75 * 2**127])[:2], [2.0**126, 2.0**127], [np.inf, np.nan])
confirm("compressed-tensors' code for that scale",
        MXFP4PackedCompressor().compress_scale(torch.tensor(np.inf), MXFP4).item(), 0xFD, 0x7F)
# The quotient, 1.0643, is past the midpoint of 1 and 1.125. As a bf16 it is a tie.
confirm_compressed("bf16 FP8", FP8, [490, 1.1640625], right=[1.09375, 490, 1.234375],
                   theirs=[1.09375, 490, 1.09375], dtype=torch.bfloat16)
confirm("compressed-tensors' FP8 scale for a bf16 2", compressed(FP8, [2], torch.bfloat16)[0],
        2 / 448, 0.00445556640625)
amax = torch.tensor(1.796875, dtype=torch.bfloat16)
confirm("compressed-tensors' global scale for a bf16 1.796875", generate_gparam(amax, amax).item(),
        2688 / 1.796875, 1488)
# A convention: the scale is the largest magnitude over 127.5.
confirm_compressed("INT8", INT8, [127.5], right=[127.5 / 127, 127.5], theirs=[1, 127])

sys.exit(0 if all(verdicts) else 1)
