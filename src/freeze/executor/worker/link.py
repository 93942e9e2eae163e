"""The worker's end of the protocol, and the stream that the code prints to."""

import _thread
import io
import os
from collections.abc import Callable
from typing import Any

from freeze.executor.protocol import PRINT_LIMIT, Message, pack, unpack

_UNBATCHED_WRITES = 2000
_BATCH = 8192  # characters


class Link:
    def __init__(self) -> None:
        # The protocol moves off the standard streams, where a stray write would corrupt it.
        self._from_host = os.fdopen(os.dup(0), "rb")
        self._to_host = os.dup(1)
        self._sending = _thread.RLock()
        self.seq = 0

    def silence_streams(self) -> None:
        nowhere = os.open(os.devnull, os.O_RDWR)
        for stream in (0, 1, 2):
            os.dup2(nowhere, stream)
        os.close(nowhere)

    def send(self, op: str, **fields: Any) -> None:
        rest = memoryview(pack(op, self.seq, **fields))
        with self._sending:
            while rest:
                rest = rest[os.write(self._to_host, rest) :]

    def receive(self) -> Message:
        for line in self._from_host:
            if (message := unpack(line)) and message["seq"] > self.seq:  # one may come twice
                self.seq = message["seq"]
                return message
        os.killpg(0, 9)  # the host is gone, and a spare must not take over
        raise SystemExit


class Printer(io.TextIOBase):
    """Sends text as it is printed, so that a kill does not lose it. A flood goes in batches."""

    encoding = "utf-8"

    def __init__(self, send: Callable[[str], None]) -> None:
        self._send = send
        self.begin()

    def begin(self, room: int = PRINT_LIMIT + 1) -> None:
        self._room = room  # one over the limit tells the host that there was more
        self._held: list[str] = []
        self._writes = self._size = 0

    def writable(self) -> bool:
        return True

    def write(self, text: str) -> int:
        if not isinstance(text, str):
            raise TypeError(f"write() argument must be str, not {type(text).__name__}")
        if shown := text[: self._room]:
            self._room -= len(shown)
            self._held.append(shown)
            self._writes += 1
            self._size += len(shown)
            if self._writes <= _UNBATCHED_WRITES or self._size >= _BATCH:
                self.flush()
        return len(text)

    def flush(self) -> None:
        held, self._held, self._size = self._held, [], 0
        if held:
            self._send("".join(held))

    def close(self) -> None:
        """Later steps print here too."""
