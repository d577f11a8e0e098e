"""NumPy's casts: castcheck run --exec 'python3 numpy_casts.py'"""

from typing import Any

import castcheck
import numpy as np
from numpy.typing import NDArray

NAME = f"NumPy {np.__version__}"
FLOATS = {"f64": "float64", "f32": "float32", "f16": "float16"}
INTEGERS = {
    "i8": "int8", "u8": "uint8", "i16": "int16", "u16": "uint16",
    "i32": "int32", "u32": "uint32", "i64": "int64", "u64": "uint64", "bool": "bool",
}
TYPES = FLOATS | INTEGERS


@castcheck.target(TYPES, INTEGERS, round="trunc")
@castcheck.target(INTEGERS, FLOATS)
def astype(x: NDArray[Any], cell: castcheck.Cell) -> NDArray[Any]:
    return x.astype(TYPES[cell.to])


def to_integral(x: NDArray[Any], cell: castcheck.Cell) -> Any:
    return getattr(np, cell.round)(x)


# A float format converted to itself rounds to an integral value, which astype does not do.
for source in FLOATS:
    castcheck.target(source, FLOATS.keys() - {source})(astype)
    castcheck.target(source, source, round=["rint", "floor", "ceil", "trunc"])(to_integral)

FUNCTIONS = [astype, to_integral]
if __name__ == "__main__":
    castcheck.serve(NAME)
