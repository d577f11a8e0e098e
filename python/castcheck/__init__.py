"""Exact reference values for number conversions, and conformance checks of your own.

    codes = castcheck.convert(x, "f32", "e4m3fn")

    def test_half():
        castcheck.assert_conforms(lambda x: x.astype(np.float16), "f32", "f16")
"""

from ._checks import assert_conforms, check, explain, identify, verify
from ._declarations import device, helper, target
from ._device import Device
from ._library import Format, convert, decode, formats, inputs, overflows
from ._names import BlockCell, Cell, Refused, Unsupported
from ._quantize import Quantized, dequantize, quantize
from ._reports import Finding, Identity, Report
from ._server import serve

__version__ = "0.1.0"

__all__ = [
    "BlockCell", "Cell", "Device", "Finding", "Format", "Identity", "Quantized", "Refused",
    "Report", "Unsupported",
    "assert_conforms", "check", "convert", "decode", "dequantize", "device", "explain", "formats",
    "helper", "identify", "inputs", "overflows", "quantize", "serve", "target", "verify",
]
