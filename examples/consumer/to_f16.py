"""A converter of this project's, as a program that castcheck starts."""

from typing import Any

import castcheck
import numpy as np
from numpy.typing import NDArray


@castcheck.target(["f32", "f64"], "f16")
def to_f16(x: NDArray[Any]) -> NDArray[Any]:
    return x.astype(np.float16)


castcheck.serve()
