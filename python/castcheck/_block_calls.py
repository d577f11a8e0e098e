"""Answers the protocol's requests for quantizers, dequantizers and fake quantizers."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ._arrays import Held
from ._declarations import Target
from ._names import BLOCK_OPERATIONS, FORMATS, PACKED_FP4, TYPE_NAMES, BlockCell, size_of
from ._results import codes_of, elements_of, flat, number_of_format

_NIBBLES = 0xFB
_ABSENT = 0xFC
_PACKED, _GIVEN_SCALE, _DERIVED_TENSOR_SCALE = 1, 2, 4
_List = tuple[int, bytes]  # a format's number in the protocol, and the elements


class BlockRequest(NamedTuple):
    cell: BlockCell
    shape: tuple[int, int]
    scale_shape: tuple[int, int]
    scale_format: str
    element_format: str
    element_bits: int
    options: int
    scales_sent_as: int  # this and the next are formats' numbers
    lanes_sent_as: int

    @staticmethod
    def of(header: bytearray, line: bytes) -> BlockRequest:
        *sizes, source, block, to, scale, element, bits = line.decode().split()
        rows, columns, scale_rows, scale_columns = map(int, sizes)
        cell = BlockCell(BLOCK_OPERATIONS[header[1]], None if source == "-" else source, block,
                         None if to == "-" else to)
        return BlockRequest(cell, (rows, columns), (scale_rows, scale_columns), scale, element,
                            int(bits), header[2], header[6], header[7])

    def length(self) -> int:
        return self.shape[0] * self.shape[1]


def answer_blocks(target: Target, request: BlockRequest, data: bytearray) -> _List:
    """The reply's kind and payload."""
    cell = request.cell
    keywords = {"cell": cell} if "cell" in target.parameters else {}
    result = target.function(*_operands(target, request, data), **keywords)
    if cell.to is not None:
        if isinstance(result, tuple):
            raise TypeError("the function must return one array of values, not a tuple; for one "
                            "that returns (scales, elements), name no format to go to")
        return _values(flat(result, request.length(), "values"), cell.to)
    scales: _List = (_ABSENT, b"")
    tensor_scale = scales
    if isinstance(result, tuple):
        if len(result) not in ((2, 3) if request.options & _DERIVED_TENSOR_SCALE else (2,)):
            raise TypeError(f"the function returned {len(result)} things; a quantizer returns "
                            "(scales, elements), and under t=amax may add the tensor scale")
        scales = _scales(flat(result[0], None, "scales"), request)
        lanes = _elements(flat(result[1], None, "elements"), request)
        # What castcheck.quantize returns has it as an attribute.
        said = result[2] if len(result) == 3 else getattr(result, "tensor_scale", None)
        if said is not None and request.options & _DERIVED_TENSOR_SCALE:
            tensor_scale = _tensor_scale(flat(said, None, "tensor scale"))
    elif request.options & _GIVEN_SCALE:
        lanes = _elements(flat(result, None, "elements"), request)
    else:
        # This tells castcheck, in its first call, that the function is a fake quantizer.
        lanes = _values(flat(result, request.length(), "results"), str(cell.source))
    return lanes[0], bytes([scales[0], tensor_scale[0]]) + scales[1] + lanes[1] + tensor_scale[1]


def _operands(target: Target, request: BlockRequest, data: bytearray) -> list[Any]:
    presentation = target.presentation

    def array(number: int, shape: tuple[int, int], offset: int = 0) -> NDArray[Any]:
        sent = FORMATS[number] if number < len(FORMATS) else "u8"
        dtype = TYPE_NAMES[sent] if presentation.is_widened() else f"u{size_of(sent)}"
        return np.frombuffer(data, dtype, shape[0] * shape[1], offset).reshape(shape).copy()

    if request.cell.source is not None:
        inputs = array(request.lanes_sent_as, request.shape)
        return [presentation.inputs(inputs, request.cell.source)]
    scales = array(request.scales_sent_as, request.scale_shape)
    if request.lanes_sent_as == _NIBBLES:
        # On the wire, an odd row runs on into the next. The function's rows each start a byte.
        nibbles = _unpacked(np.frombuffer(data, np.uint8, offset=scales.nbytes))
        rows = nibbles[:request.length()].reshape(request.shape)
        elements, element_format = _packed(rows), "u8"
    else:
        elements = array(request.lanes_sent_as, request.shape, scales.nbytes)
        element_format = request.element_format
    return [presentation.inputs(scales, request.scale_format),
            presentation.inputs(elements, element_format)]


def _unpacked(pairs: NDArray[Any]) -> NDArray[Any]:
    return np.ravel(np.stack([pairs & 15, pairs >> 4], axis=-1))


def _packed(nibbles: NDArray[Any]) -> NDArray[Any]:
    """Along the last axis."""
    pairs = nibbles[..., ::2].copy()
    pairs[..., :nibbles.shape[-1] // 2] |= nibbles[..., 1::2] << 4
    return pairs


def _values(returned: Held, format: str) -> _List:
    size = size_of(format) if format in FORMATS else 1
    name, elements = elements_of(returned, format, size)
    return number_of_format(name), elements.tobytes()


def _scales(returned: Held, request: BlockRequest) -> _List:
    # A scale that the format gives is no answer.
    if request.options & _GIVEN_SCALE:
        return _ABSENT, b""
    rows, columns = request.scale_shape
    if returned.array.size != rows * columns:
        raise ValueError(f"the function returned {returned.array.size} scales for {rows} x "
                         f"{columns} blocks; a quantizer returns (scales, elements)")
    return _values(returned, request.scale_format)


def _tensor_scale(returned: Held) -> _List:
    if returned.array.size != 1:
        raise ValueError(f"the function returned {returned.array.size} tensor scales, not one")
    return _values(returned, "f32")


def _elements(returned: Held, request: BlockRequest) -> _List:
    array, count = returned.array, request.length()
    rows, columns = request.shape
    nibbles = None
    if request.element_bits == 4 and returned.type_name == PACKED_FP4:
        nibbles = array.view(np.uint8)
    elif request.element_bits == 4 and array.dtype.kind in "iu" and (
            array.size != count or (request.options & _PACKED and columns == 1)):
        nibbles = _unpacked(codes_of(array, 1))
    elif array.size == count:
        return _values(returned, request.element_format)
    # Odd rows may run on into each other, or each end with a spare half.
    if nibbles is not None and nibbles.size == rows * (columns + columns % 2):
        return _NIBBLES, _packed(nibbles.reshape(rows, -1)[:, :columns].ravel()).tobytes()
    if nibbles is not None and nibbles.size == count + count % 2:
        return _NIBBLES, _packed(nibbles).tobytes()
    raise ValueError(f"the function returned {array.size} elements for {rows} x {columns} inputs")
