"""The target's side of the --exec protocol."""

from __future__ import annotations

import inspect
import json
import os
import shlex
import struct
import sys
import traceback
from typing import Any, BinaryIO, Iterable, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ._block_calls import BlockRequest, answer_blocks
from ._declarations import Operation, Target, declared_operations, declared_targets
from ._memory import Memory
from ._names import FORMATS, TYPE_NAMES, Cell, Refused, Unsupported, size_of
from ._operations import Operations
from ._results import codes_of, elements_of, flat, number_of_format

_ROUNDS = ["rint", "round", "floor", "ceil", "trunc", "odd", "hybrid"]
_PROFILES = ["ieee", "ascend"]
_REQUEST = struct.Struct("<8B2I")
_REPLY = struct.Struct("<3sBI")
_REPLY_MARK = b"\x89RE"
_NAMED_REQUEST = 2
_OPERATION_REQUEST = 3
_BLOCK_REQUEST = 4
_IN_MEMORY = 0x80
_COUNTS_UP = 0x40
_IN_LAST_QUARTER = 0x20
_UNSUPPORTED = 0xFC
_REFUSED = 0xFD
_ERROR = 0xFF
_ROW = np.arange(1 << 13, dtype=np.uint32)


class _Request(NamedTuple):
    target: Target
    cell: Cell
    inputs: NDArray[Any]
    random: NDArray[np.uint32] | None
    result_size: int
    wants_flags: bool


class Server:
    def __init__(self, name: str, targets: Iterable[Target], operations: Iterable[Operation],
                 catches_exit: bool = False) -> None:
        self._name = name
        self._targets = list(targets)
        self._operations = Operations(operations)
        self._failures = (Exception, SystemExit) if catches_exit else (Exception,)

    def greeting(self, memory: Memory | None, oldest_version: int = 2) -> bytes:
        operations = self._operations.by_name.values()
        lines = [" ".join(self._name.split()), *(each.declaration for each in self._targets),
                 *(each.declaration for each in operations)]
        has_names = any(each.name for each in self._targets)
        version = 4 if has_names else 3 if operations else oldest_version
        if any(each.serves_blocks() for each in self._targets):
            version = 5
        if memory is not None:
            version = 6
            lines.append(f"memory {memory.token}")
        text = _utf8("\n".join(lines))
        return b"\x89CASTCHK" + struct.pack("<II", version, len(text)) + text

    def next_reply(self, requests: BinaryIO, memory: Memory | None) -> bytes | None:
        """None at the end of the requests."""
        try:
            header = _read(requests, _REQUEST.size)
            # Overflows and NaNs are what the inputs are for.
            with np.errstate(all="ignore"):
                if header[0] == _OPERATION_REQUEST:
                    kind, payload = self._operate(header, requests)
                elif header[0] == _BLOCK_REQUEST:
                    kind, payload = self._convert_blocks(header, requests)
                else:
                    in_memory = header[0] & _IN_MEMORY
                    return self._convert(header, requests, memory if in_memory else None)
        except EOFError:
            return None
        return _reply(kind, payload)

    def _read_request(self, header: bytearray, requests: BinaryIO,
                      memory: Memory | None) -> _Request:
        kind, source, to, mode, saturate, profile, flags, sent, index, count = (
            _REQUEST.unpack(header))
        if kind & ~(_IN_MEMORY | _COUNTS_UP | _IN_LAST_QUARTER) == _NAMED_REQUEST:
            words = requests.readline().decode().split()
            cell = Cell(words[0], words[1], words[2], bool(saturate), words[4])
            size, result_size = int(words[5]), int(words[6])
        else:
            cell = Cell(FORMATS[source], FORMATS[to], _ROUNDS[mode], bool(saturate),
                        _PROFILES[profile])
            size, result_size = size_of(FORMATS[sent]), size_of(cell.to)
        chosen = self._targets[index]
        dtype = TYPE_NAMES[FORMATS[sent]] if chosen.presentation.is_widened() else f"u{size}"
        has_random = cell.round.startswith("sr-")
        end = count * (size + 4 * has_random)
        data = (np.frombuffer(_read(requests, end), np.uint8) if memory is None
                else memory.requests[:end])
        # Copies, which a function may keep or change.
        if kind & _COUNTS_UP:
            inputs = _counted(int(data[:size].view(np.uint32)[0]), count).view(dtype)
        else:
            inputs = data[:count * size].view(dtype).copy()
        random = data[count * size:].view(np.uint32).copy() if has_random else None
        return _Request(chosen, cell, inputs, random, result_size, bool(flags))

    def _convert(self, header: bytearray, requests: BinaryIO, memory: Memory | None) -> bytes:
        request = self._read_request(header, requests, memory)
        chosen, count = request.target, request.inputs.size
        try:
            inputs = chosen.presentation.inputs(request.inputs, request.cell.source)
            result = chosen.function(inputs, **_keywords(request))
            if chosen.gives_flags != isinstance(result, tuple):
                raise TypeError(
                    "a function returns (results, flags) if and only if it has flags=True")
            result, flags = result if chosen.gives_flags else (result, None)
            name, elements = elements_of(
                flat(result, count, "results"), request.cell.to, request.result_size)
            parts = [elements]
            if request.wants_flags:
                parts.append(codes_of(flat(flags, count, "flags").array, 1))
        except self._failures as error:
            return _reply(_ERROR, _utf8(_describe(error)))
        if memory is None:
            return _reply(number_of_format(name), b"".join(part.tobytes() for part in parts))
        size = memory.store(parts, 1 if header[0] & _IN_LAST_QUARTER else 0)
        return _REPLY.pack(_REPLY_MARK, number_of_format(name), size)

    def _convert_blocks(self, header: bytearray, requests: BinaryIO) -> tuple[int, bytes]:
        index, size = _REQUEST.unpack(header)[-2:]
        line = requests.readline()
        data = _read(requests, size)
        try:
            return answer_blocks(self._targets[index], BlockRequest.of(header, line), data)
        except self._failures as error:
            return _ERROR, _utf8(_describe(error))

    def _operate(self, header: bytearray, requests: BinaryIO) -> tuple[int, bytes]:
        text_size, elements_size = _REQUEST.unpack(header)[-2:]
        request = json.loads(_read(requests, text_size))
        elements = _read(requests, elements_size)
        try:
            return self._operations.answer(request, elements)
        except Refused as refusal:
            return _REFUSED, _utf8(f"{refusal!s:.1000}")
        except Unsupported:
            return _UNSUPPORTED, b""
        except self._failures as error:
            return _ERROR, _utf8(_describe(error))


def serve(name: str | None = None) -> None:
    """Answer castcheck until it is done. `name` is what its reports call this target."""
    if "CASTCHECK_PROTOCOL" not in os.environ:
        command = shlex.quote(shlex.join([sys.executable, *sys.argv]))
        print(f"This script is a castcheck target. Check it with:\n"
              f"  castcheck run --exec {command}", file=sys.stderr)
        sys.exit(2)
    server = Server(name or "", declared_targets, declared_operations)
    requests, replies = _take_standard_streams()
    theirs = os.environ["CASTCHECK_PROTOCOL"]
    # An older castcheck may have inherited the variable.
    offers_memory = theirs.isdigit() and int(theirs) >= 6
    memory = Memory.at(os.environ.get("CASTCHECK_MEMORY", "")) if offers_memory else None
    with requests, replies:
        reply: bytes | None = server.greeting(memory, 1 if theirs == "1" else 2)
        while reply is not None:
            sys.stdout.flush()  # castcheck may end this process once it has the reply
            replies.write(reply)
            replies.flush()
            reply = server.next_reply(requests, memory)


def _take_standard_streams() -> tuple[BinaryIO, BinaryIO]:
    """Move the exchange to private descriptors, where no print, even from C, can reach it."""
    streams = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    with open(os.devnull, "rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    os.dup2(2, 1)
    sys.stdout.flush()
    return streams


def _utf8(text: str) -> bytes:
    return text.encode(errors="backslashreplace")


def _reply(kind: int, payload: bytes) -> bytes:
    return _REPLY.pack(_REPLY_MARK, kind, len(payload)) + payload


def _read(requests: BinaryIO, size: int) -> bytearray:
    data = bytearray(requests.read(size))
    if len(data) < size:
        raise EOFError
    return data


def _counted(first: int, count: int) -> NDArray[np.uint32]:
    """As a sum of a column and a row, which is quicker than `arange`."""
    starts = np.arange(first, first + count, _ROW.size, dtype=np.uint32)
    return np.add(starts[:, None], _ROW).ravel()[:count]


def _keywords(request: _Request) -> dict[str, Any]:
    parameters = request.target.parameters
    keywords: dict[str, Any] = {"cell": request.cell} if "cell" in parameters else {}
    # In a mode without random bits, `random` keeps its default, and is None if it has none. The
    # first parameter takes the inputs, whatever its name.
    if "random" in list(parameters)[1:] and (
            request.random is not None or parameters["random"].default is inspect.Parameter.empty):
        keywords["random"] = request.target.presentation.random(request.random)
    return keywords


def _describe(error: BaseException) -> str:
    text = f"{type(error).__name__}: {str(error):.1000}"
    frames = [frame for frame in traceback.extract_tb(error.__traceback__)
              if os.path.dirname(frame.filename) != os.path.dirname(__file__)]
    if not frames:
        return text
    return f"{os.path.basename(frames[-1].filename)}:{frames[-1].lineno} raised {text}"
