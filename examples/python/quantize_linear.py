"""QuantizeLinear and DequantizeLinear as targets, for anything that runs an ONNX model.

The operators take their scale. Where a format derives one, this adapter does that, so that each row
or block gets a scale of its own.
"""

import functools
from typing import Any, Callable

import castcheck
import ml_dtypes
import numpy as np
from numpy.typing import NDArray
from onnx import TensorProto, helper

OPSET = 23
Array = NDArray[Any]
# Runs a serialized model on x, scale and zero, for a result of this type.
Runner = Callable[[bytes, dict[str, Array], Any], Array]
TYPES: dict[str, Any] = {
    "i8": np.int8, "u8": np.uint8, "i4": ml_dtypes.int4, "u4": ml_dtypes.uint4,
    "e4m3fn": ml_dtypes.float8_e4m3fn, "e4m3fnuz": ml_dtypes.float8_e4m3fnuz,
    "e5m2": ml_dtypes.float8_e5m2, "e5m2fnuz": ml_dtypes.float8_e5m2fnuz,
    "e2m1": ml_dtypes.float4_e2m1fn,
}


def options_of(block: str) -> tuple[Any, dict[str, str]]:
    _, element, *options = block.split(":")
    return TYPES[element], dict(option.split("=") for option in options)


@functools.lru_cache(maxsize=None)
def model_of(operator: str, element: Any, size: str | None) -> bytes:
    attributes: dict[str, Any] = {} if size is None else {"axis": 0} if size == "row" else {
        "axis": 1, "block_size": int(size)}
    narrow, wide = helper.np_dtype_to_tensor_dtype(np.dtype(element)), TensorProto.FLOAT
    given, result = (wide, narrow) if operator == "QuantizeLinear" else (narrow, wide)
    inputs = {"x": given, "scale": wide, "zero": narrow}
    graph = helper.make_graph(
        [helper.make_node(operator, list(inputs), ["y"], **attributes)], operator,
        [helper.make_tensor_value_info(name, kind, None) for name, kind in inputs.items()],
        [helper.make_tensor_value_info("y", result, None)])
    model = helper.make_model_gen_version(graph, opset_imports=[helper.make_opsetid("", OPSET)])
    return bytes(model.SerializeToString())


def apply(run: Runner, operator: str, block: str, x: Array, scales: Array) -> Array:
    element, options = options_of(block)
    size = options.get("size")
    scales = scales.reshape(() if size is None else -1 if size == "row" else (len(x), -1))
    feeds = {"x": x, "scale": scales,
             "zero": np.full(scales.shape, int(options.get("zero", 0)), element)}
    return run(model_of(operator, element, size), feeds,
               element if operator == "QuantizeLinear" else np.float32)


def scales_for(x: Array, block: str) -> Array:
    element, options = options_of(block)
    if "scale" in options:
        return np.array(options["scale"], np.float32)
    size = x.shape[1] if options["size"] == "row" else int(options["size"])
    largest = np.maximum.reduceat(np.abs(x), np.arange(0, x.shape[1], size), axis=1)
    limits = ml_dtypes.iinfo if "int" in element.__name__ else ml_dtypes.finfo
    scales = largest / np.float32(limits(element).max)
    return np.where(scales == 0, np.float32(1), scales)


def declare(run: Runner, elements: list[str]) -> list[Callable[..., Any]]:
    def quantize(x: Array, cell: castcheck.BlockCell) -> tuple[Array, Array]:
        scales = scales_for(x, cell.block)
        return scales, apply(run, "QuantizeLinear", cell.block, x, scales)

    def dequantize(scales: Array, codes: Array, cell: castcheck.BlockCell) -> Array:
        return apply(run, "DequantizeLinear", cell.block, codes, scales)

    for element in elements:
        # An odd zero point tells whether it is added before or after rounding.
        zero = {"i": ":zero=-3", "u": ":zero=7"}.get(element[0], "")
        given = [f"scaled:{element}:scale={scale}{zero}" for scale in (0.25, 0.1)]
        derived = [f"scaled:{element}:size={size}{zero}" for size in ("row", 32)]
        castcheck.target("f32", block=given + derived)(quantize)
        castcheck.target(None, "f32", block=given[1:] + derived, takes="ml_dtypes")(dequantize)
    return [quantize, dequantize]
