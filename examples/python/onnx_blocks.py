"""onnx's reference QuantizeLinear: castcheck run --exec 'python3 onnx_blocks.py'"""

from typing import Any

import castcheck
import numpy as np
import onnx
from onnx.reference import ReferenceEvaluator
from quantize_linear import TYPES, Array, declare

NAME = f"onnx {onnx.__version__}"


def evaluate(model: onnx.ModelProto, feeds: dict[str, Array], _result: Any) -> Array:
    results: Any = ReferenceEvaluator(model).run(None, feeds)
    return np.asarray(results[0])


FUNCTIONS = declare(evaluate, list(TYPES))
if __name__ == "__main__":
    castcheck.serve(NAME)
