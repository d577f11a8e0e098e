"""Casts from and to the types of ml_dtypes: castcheck run --exec 'python3 ml_dtypes_casts.py'"""

from typing import Any

import castcheck
import ml_dtypes
import numpy as np
from numpy.typing import NDArray

NAME = f"ml_dtypes {ml_dtypes.__version__}"
# Importing ml_dtypes teaches NumPy these names.
ADDED = {
    "bf16": "bfloat16", "e5m2": "float8_e5m2", "e4m3fn": "float8_e4m3fn",
    "e5m2fnuz": "float8_e5m2fnuz", "e4m3fnuz": "float8_e4m3fnuz", "e3m2": "float6_e3m2fn",
    "e2m3": "float6_e2m3fn", "e2m1": "float4_e2m1fn", "e8m0": "float8_e8m0fnu",
    "e3m4": "float8_e3m4", "e4m3ieee": "float8_e4m3", "e4m3b11fnuz": "float8_e4m3b11fnuz",
    "i4": "int4", "u4": "uint4", "i2": "int2", "u2": "uint2",
}
TYPES = ADDED | {
    "f64": "float64", "f32": "float32", "f16": "float16",
    "i8": "int8", "u8": "uint8", "i16": "int16", "u16": "uint16",
    "i32": "int32", "u32": "uint32", "i64": "int64", "u64": "uint64", "bool": "bool",
}


def astype(x: NDArray[Any], cell: castcheck.Cell) -> NDArray[Any]:
    return x.astype(TYPES[cell.to])


@castcheck.target(ml_dtypes.bfloat16, "bf16", round=["rint", "floor", "ceil", "trunc"])
def to_integral(x: NDArray[Any], cell: castcheck.Cell) -> Any:
    return getattr(np, cell.round)(x)


for source in TYPES:
    for to in TYPES:
        added = source in ADDED or to in ADDED
        if added and source != to and np.can_cast(TYPES[source], TYPES[to], "unsafe"):
            mode = "rint" if "float" in TYPES[to] else "trunc"
            castcheck.target(source, to, round=mode, takes="ml_dtypes")(astype)

FUNCTIONS = [astype, to_integral]
if __name__ == "__main__":
    castcheck.serve(NAME)
