"""Numbered messages over a back end's stream of bytes."""

import time
from collections import deque
from typing import Any

from freeze.executor.backends.base import Transport, WorkerLost
from freeze.executor.protocol import Message, pack, unpack

TRANSFER_SECONDS = 60.0
_LONGEST_LINE = 256 << 20  # bytes; the worker must not be able to fill the host's memory


class Channel:
    def __init__(self, transport: Transport) -> None:
        self.transport = transport
        self._seq = 0
        self._lines: deque[bytearray] = deque()
        self._partial = bytearray()
        self._last = b""  # until it has been sent twice

    def send(self, op: str, **fields: Any) -> None:
        self._seq += 1
        data = self._last = pack(op, self._seq, **fields)
        if self._seq == 1:
            data = self.transport.greeting + data
        self.transport.write(data, time.monotonic() + TRANSFER_SECONDS)

    def receive(self, deadline: float) -> Message:
        """The next message that answers the last one sent. Other lines are dropped."""
        while True:
            while self._lines:
                message = unpack(self._lines.popleft())
                if message and message["seq"] == self._seq:
                    return message
                if message and message["op"] == "died":
                    self._send_again()
            if time.monotonic() > deadline or len(self._partial) > _LONGEST_LINE:
                raise WorkerLost
            chunk = self.transport.read(deadline)
            self._partial += chunk
            if b"\n" in chunk:
                *lines, self._partial = self._partial.split(b"\n")
                self._lines.extend(filter(None, lines))

    def _send_again(self) -> None:
        """A process that died before it began on a message may have taken it from the pipe."""
        data, self._last = self._last, b""
        if not data:  # so it may be what kills them
            raise WorkerLost
        self.transport.write(data, time.monotonic() + TRANSFER_SECONDS)
