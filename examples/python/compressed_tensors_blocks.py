"""compressed-tensors: castcheck run --exec 'python3 compressed_tensors_blocks.py'

The library gets each block's least and greatest value, as from a min-max observer, and does the
rest.
"""

from importlib.metadata import version
from typing import Any

import castcheck
import torch
from compressed_tensors.compressors.quantized_compressors.fp4_quantized import (
    MXFP4PackedCompressor, pack_fp4_to_uint8)
from compressed_tensors.quantization import QuantizationArgs, preset_name_to_scheme
from compressed_tensors.quantization.lifecycle import forward
from compressed_tensors.quantization.utils import calculate_qparams, generate_gparam
from torch import Tensor

NAME = f"compressed-tensors {version('compressed-tensors')}"
SOURCES = [torch.float32, torch.bfloat16]
MXFP4 = preset_name_to_scheme("MXFP4A16", []).weights
NVFP4 = preset_name_to_scheme("NVFP4A16", []).weights
ELEMENTS: dict[str, dict[str, Any]] = {
    "e4m3fn": {"type": "float", "num_bits": 8},
    "i8": {"type": "int", "num_bits": 8},
    "i4": {"type": "int", "num_bits": 4},
}
STRATEGIES: dict[str, dict[str, Any]] = {
    "": {"strategy": "tensor"},
    ":size=row": {"strategy": "channel"},
    ":size=128": {"strategy": "group", "group_size": 128},
    ":size=128x128": {"strategy": "block", "block_structure": [128, 128]},
}
SCALED = {f"scaled:{element}{size}": QuantizationArgs(**kind, **strategy)
          for element, kind in ELEMENTS.items() for size, strategy in STRATEGIES.items()}

# Some of its functions ask to be compiled, which needs a C++ compiler and time for each shape.
torch.compiler.set_stance("force_eager")


def scales_of(x: Tensor, args: QuantizationArgs,
              global_scale: Tensor | None = None) -> tuple[Tensor, Tensor]:
    rows, columns = args.block_structure or {"tensor": x.shape, "channel": (1, x.shape[1])}.get(
        args.strategy, (1, args.group_size))
    padded = torch.nn.functional.pad(x, (0, -x.shape[1] % columns, 0, -len(x) % rows))
    tiles = padded.unflatten(1, (-1, columns)).unflatten(0, (-1, rows))
    scales, zeros = calculate_qparams(tiles.amin((1, 3)), tiles.amax((1, 3)), args, global_scale)
    return scales, zeros


def quantize(x: Tensor, cell: castcheck.BlockCell) -> tuple[Tensor, Tensor]:
    args = SCALED[cell.block]
    scales, zeros = scales_of(x, args)
    return scales, forward.quantize(x, scales, zeros, args, args.pytorch_dtype())


def dequantize(scales: Tensor, elements: Tensor, cell: castcheck.BlockCell) -> Any:
    if cell.block.startswith("scaled:i4"):
        elements = (elements << 4).view(torch.int8) >> 4
    return forward.dequantize(elements, scales, None, SCALED[cell.block])


for block, arguments in SCALED.items():
    whole = arguments.strategy == "group"
    sources = SOURCES if arguments.type == "float" else torch.float32
    castcheck.target(sources, block=block, whole_blocks=whole)(quantize)
    castcheck.target(None, torch.float32, block=block, whole_blocks=whole)(dequantize)


@castcheck.target(SOURCES, block="mx:e2m1:rule=even", packed=True, whole_blocks=True)
def to_mxfp4(x: Tensor) -> tuple[Tensor, Tensor]:
    scales, zeros = scales_of(x, MXFP4)
    elements = pack_fp4_to_uint8(forward.quantize(x, scales, zeros, MXFP4))
    return MXFP4PackedCompressor().compress_scale(scales, MXFP4), elements


@castcheck.target(SOURCES, block="nvfp4:t=amax", packed=True, whole_blocks=True)
def to_nvfp4(x: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    global_scale = generate_gparam(x.min(), x.max())
    scales, zeros = scales_of(x, NVFP4, global_scale)
    elements = forward.quantize(x, scales, zeros, NVFP4, global_scale=global_scale)
    return scales.to(torch.float8_e4m3fn), pack_fp4_to_uint8(elements), 1 / global_scale


FUNCTIONS = [quantize, dequantize, to_mxfp4, to_nvfp4]
if __name__ == "__main__":
    castcheck.serve(NAME)
