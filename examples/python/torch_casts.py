"""PyTorch's casts on the CPU: castcheck run --exec 'python3 torch_casts.py'"""

from typing import Any

import castcheck
import torch

NAME = f"PyTorch {torch.__version__}"
WIDE_FLOATS = {
    "f64": torch.float64, "f32": torch.float32, "f16": torch.float16, "bf16": torch.bfloat16,
}
FLOATS = WIDE_FLOATS | {
    "e5m2": torch.float8_e5m2, "e4m3fn": torch.float8_e4m3fn, "e8m0": torch.float8_e8m0fnu,
    "e5m2fnuz": torch.float8_e5m2fnuz, "e4m3fnuz": torch.float8_e4m3fnuz,
}
TYPES = FLOATS | {
    "i8": torch.int8, "u8": torch.uint8, "i16": torch.int16, "u16": torch.uint16,
    "i32": torch.int32, "u32": torch.uint32, "i64": torch.int64, "u64": torch.uint64,
    "bool": torch.bool,
}
TO_INTEGRAL = {"rint": torch.round, "floor": torch.floor, "ceil": torch.ceil, "trunc": torch.trunc}


def convert(x: Any, cell: castcheck.Cell) -> Any:
    return TO_INTEGRAL[cell.round](x) if cell.source == cell.to else x.to(TYPES[cell.to])


for source, dtype in TYPES.items():
    others = TYPES.keys() - {source}
    castcheck.target(dtype, others & FLOATS.keys())(convert)
    castcheck.target(dtype, others - FLOATS.keys(), round="trunc")(convert)
    if source in WIDE_FLOATS:
        castcheck.target(dtype, dtype, round=TO_INTEGRAL)(convert)

FUNCTIONS = [convert]
if __name__ == "__main__":
    torch.set_num_threads(1)  # castcheck starts one copy for each core
    castcheck.serve(NAME)
