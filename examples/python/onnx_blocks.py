"""onnx's reference QuantizeLinear: castcheck run --exec 'python3 onnx_blocks.py'"""

import functools
from typing import Any

import castcheck
import numpy as np
import onnx
from onnx.reference import ReferenceEvaluator
from quantize_linear import TYPES, Array, declare

NAME = f"onnx {onnx.__version__}"


@functools.lru_cache(maxsize=8)
def evaluator_for(model: bytes) -> Any:
    return ReferenceEvaluator(model)


def evaluate(model: bytes, feeds: dict[str, Array], _result: Any) -> Array:
    return np.asarray(evaluator_for(model).run(None, feeds)[0])


FUNCTIONS = declare(evaluate, list(TYPES))
if __name__ == "__main__":
    castcheck.serve(NAME)
