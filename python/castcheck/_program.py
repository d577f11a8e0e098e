"""Runs the package's own castcheck program, and serves it from this interpreter.

The program forks its workers, which an interpreter with threads must not do. It reaches us by
handing over pairs of pipes: see harness/os/caller.h.
"""

from __future__ import annotations

import contextlib
import io
import json
import os
import select
import selectors
import signal
import socket
import struct
import subprocess
import threading
import warnings
from pathlib import Path
from typing import Any, BinaryIO, Callable, Iterator, Mapping, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ._memory import Memory
from ._server import Server

PROGRAM = Path(__file__).with_name("bin") / "castcheck"
_SECONDS_TO_STOP = 3


class Outcome(NamedTuple):
    text: str  # as the terminal would show it
    found: Any  # the command's JSON; None if it has none


def run(command: str, options: Mapping[str, Any], operands: list[str], *, called: str = "",
        server: Server | None = None, arrays: Mapping[str, NDArray[Any]] = {}) -> Outcome:
    """Raises ValueError if the program refuses. What else it says becomes a warning."""
    ours, theirs = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
    with ours, theirs:
        words = [str(PROGRAM), command, *_words({
            **options, "caller": theirs.fileno(), "called": called or f"castcheck.{command}"})]
        with subprocess.Popen(words + operands, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                              stderr=subprocess.PIPE, pass_fds=[theirs.fileno()]) as process:
            exchange = _Exchange(server, arrays)
            try:
                theirs.close()
                exchange.serve(ours, process)
                process.wait()
            except BaseException:
                # It first, so that it does not take our silence for a fault.
                process.terminate()
                ours.close()
                exchange.close()
                _await_or_kill(process)
                raise
            exchange.close()
    return _outcome(process.returncode, exchange)


def _words(options: Mapping[str, Any]) -> Iterator[str]:
    for name, given in options.items():
        flag = "--" + name.replace("_", "-")
        for value in given if isinstance(given, list) else [given]:
            if value is True:
                yield flag
            elif value is not None and value is not False:
                text = os.fspath(value) if isinstance(value, os.PathLike) else str(value)
                if not text:
                    raise ValueError(f"{name} is empty")
                yield f"{flag}={text}"


def _await_or_kill(process: subprocess.Popen[bytes]) -> None:
    try:
        with contextlib.suppress(subprocess.TimeoutExpired):
            process.wait(_SECONDS_TO_STOP)
    finally:
        process.kill()
        process.wait()


def _outcome(status: int, exchange: _Exchange) -> Outcome:
    notes = [line.removeprefix("castcheck: ").removeprefix("warning: ")
             for line in exchange.errors.decode(errors="replace").splitlines()]
    if status < 0:
        raise RuntimeError(" ".join([f"castcheck was ended by signal {-status}", *notes]))
    # The status is lost where SIGCHLD is ignored, so nothing else rests on it.
    if not exchange.found and (status == 2 or not exchange.output):
        raise ValueError("\n".join(notes))
    for note in notes:
        warnings.warn(note, stacklevel=4)
    return Outcome(exchange.output.decode(errors="replace"),
                   json.loads(exchange.found) if exchange.found else None)


class _GivenUp(BaseException):
    """Leaves a function whose call the program has timed out."""


class _Exchange:
    """Attends to each stream as it becomes readable. A stream's handler is False at its end."""

    def __init__(self, server: Server | None, arrays: Mapping[str, NDArray[Any]]) -> None:
        self.output, self.errors, self.found = bytearray(), bytearray(), bytearray()
        self._server = server
        self._arrays = arrays
        self._selector = selectors.PollSelector()
        self._replies: dict[Any, BinaryIO] = {}  # by the stream of their requests
        self._in_call: BinaryIO | None = None

    def serve(self, caller: socket.socket, process: subprocess.Popen[bytes]) -> None:
        self._watch(caller, lambda: self._accept(caller))
        self._collect(process.stdout, self.output)
        self._collect(process.stderr, self.errors)
        with self._nudges_handled():
            while self._selector.get_map():
                for key, _ in self._selector.select():
                    if not key.data():
                        self._drop(key.fileobj)

    def close(self) -> None:
        for key in list(self._selector.get_map().values()):
            self._drop(key.fileobj)

    def _watch(self, stream: Any, handler: Callable[[], bool]) -> None:
        self._selector.register(stream, selectors.EVENT_READ, handler)

    def _drop(self, stream: Any) -> None:
        self._selector.unregister(stream)
        stream.close()
        if stream in self._replies:
            self._replies.pop(stream).close()

    def _collect(self, stream: Any, into: bytearray) -> None:
        def read() -> bool:
            data = os.read(stream.fileno(), 1 << 16)
            into.extend(data)
            return bool(data)

        self._watch(stream, read)

    def _accept(self, caller: socket.socket) -> bool:
        message, ends, _, _ = socket.recv_fds(caller, 256, 2)
        if not message:
            return False
        for end in ends:
            os.set_inheritable(end, False)
        if len(ends) < 2:
            raise OSError("castcheck needs two more file descriptors than this process may open")
        requests, purpose = open(ends[0], "rb"), message.decode()
        replies = self._replies[requests] = open(ends[1], "wb", buffering=0)
        if purpose == "outcome":
            self._collect(requests, self.found)
        elif purpose in self._arrays:
            file = _NpyFile(self._arrays[purpose])
            self._watch(requests, lambda: file.answer(requests, replies))
        else:
            assert self._server is not None
            server: Server = self._server
            memory = Memory.at(purpose.removeprefix("function "))
            self._watch(requests, lambda: self._answer(server, requests, replies, memory))
            _send(replies, server.greeting(memory))
        return True

    def _answer(self, server: Server, requests: BinaryIO, replies: BinaryIO,
                memory: Memory | None) -> bool:
        try:
            self._in_call = requests
            reply = server.next_reply(requests, memory)
            self._in_call = None
        except _GivenUp:
            return False
        return reply is not None and _send(replies, reply)

    @contextlib.contextmanager
    def _nudges_handled(self) -> Iterator[None]:
        """The program ends a call that has taken too long by closing its pipe, and a signal."""
        def give_up(*_: object) -> None:
            if self._in_call is None:
                return
            poll = select.poll()
            poll.register(self._in_call, select.POLLHUP)
            if poll.poll(0):
                self._in_call = None
                raise _GivenUp

        if self._server is None or threading.current_thread() is not threading.main_thread():
            yield
            return
        earlier = signal.signal(signal.SIGURG, give_up)
        try:
            yield
        finally:
            signal.signal(signal.SIGURG, signal.SIG_DFL if earlier is None else earlier)


def _send(replies: BinaryIO, data: bytes) -> bool:
    rest = memoryview(data)
    try:
        while rest:
            rest = rest[replies.write(rest):]
    except BrokenPipeError:
        return False
    return True


class _NpyFile:
    """An array as the bytes of a .npy file, of which only the piece that is asked for is made."""

    def __init__(self, array: NDArray[Any]) -> None:
        header = io.BytesIO()
        write: Any = np.lib.format.write_array_header_2_0  # untyped in NumPy 1
        write(header, {"descr": array.dtype.str, "fortran_order": False, "shape": array.shape})
        self._header = header.getvalue()
        self._size = array.itemsize
        self._elements: Any = array.reshape(-1) if array.flags.c_contiguous else array.flat

    def answer(self, requests: BinaryIO, replies: BinaryIO) -> bool:
        request = requests.read(16)
        if len(request) < 16:
            return False
        offset, size = struct.unpack("<2Q", request)
        piece = self._header[offset:offset + size]
        first, skipped = divmod(max(offset - len(self._header), 0), self._size)
        wanted = size - len(piece)
        elements = self._elements[first:first + (skipped + wanted) // self._size + 1]
        piece += elements.tobytes()[skipped:skipped + wanted]
        return _send(replies, struct.pack("<Q", len(piece)) + piece)
