"""The process that holds the agent's variables and runs its steps."""

import io
import os
import signal
import sys
from collections.abc import Callable
from types import ModuleType
from typing import Any, NoReturn

from freeze.executor.namespace import exception_for, restricted_builtins
from freeze.executor.protocol import PRINT_LIMIT, Message, pack, unpack
from freeze.executor.source import Source, rebinding_error
from freeze.executor.spare import Spare
from freeze.values import decode, encode


class Worker:
    _source: Source
    _spare: Spare

    def __init__(self) -> None:
        # The protocol moves off the standard streams, where a stray write would corrupt it.
        self._from_host = os.fdopen(os.dup(0), "rb")
        self._to_host = os.fdopen(os.dup(1), "wb")
        nowhere = os.open(os.devnull, os.O_RDWR)
        for stream in (0, 1, 2):
            os.dup2(nowhere, stream)
        # An alarm that nobody handles kills the process, even inside a loop in C.
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGALRM])

        start = self._receive()
        sys.path += start["path"]
        self._reserved = {name: self._stub(name) for name in start["tools"]}
        self._reserved["final_answer"] = self._final_answer
        main = sys.modules["__main__"] = ModuleType("__main__")
        self._variables = vars(main)
        self._variables.update(decode(start["inputs"]))
        self._variables.update(self._reserved, __builtins__=restricted_builtins(start["imports"]))
        self._send("ready")

    def serve(self) -> NoReturn:
        while True:
            self._spare = Spare(self._report_death)
            step = self._receive()
            self._spare.owe(self._seq)
            error = self._run(step["code"], step["timeout"])
            self._send("done", error=error)
            if error:
                self._spare.take_over()
            self._spare.discard()

    def _run(self, code: str, timeout: float) -> str | None:
        self._source = Source(code, f"<step {self._seq}>")
        sys.stdout = sys.stderr = _Printer(lambda text: self._send("print", text=text))
        _set_alarm(timeout)
        try:
            exec(self._source.compile(self._reserved), self._variables)
            self._check_tools()
        except BaseException as error:
            return self._source.describe(error)
        finally:
            _set_alarm(0)
        return None

    def _check_tools(self) -> None:
        """Catches what compiling cannot see, such as `from math import *`."""
        for name, stub in self._reserved.items():
            if self._variables.get(name) is not stub:
                raise rebinding_error(name)

    def _stub(self, name: str) -> Callable[..., Any]:
        def call(*args: Any, **kwargs: Any) -> Any:
            request = {"args": encode(list(args)), "kwargs": encode(kwargs)}
            place = self._source.place_of_call()
            left = _set_alarm(0)  # waiting for a tool or a person is not the step's time
            try:
                self._send("call", tool=name, place=place, **request)
                result = self._receive()
                self._spare.owe(self._seq)
            finally:
                _set_alarm(max(left, 1e-6))
            if result["error"] is not None:
                raise exception_for(result["error"])
            return decode(result["value"])

        call.__name__ = call.__qualname__ = name
        return call

    def _final_answer(self, answer: Any = None) -> NoReturn:
        """Raises nothing, so no `except` or `finally` in the agent's code can run after it."""
        self._check_tools()
        value = encode(answer)
        _set_alarm(0)
        self._send("answer", value=value)
        self._spare.take_over()

    def _report_death(self, seq: int) -> None:
        self._seq = seq
        self._send("died")

    def _send(self, op: str, **fields: Any) -> None:
        self._to_host.write(pack(op, self._seq, **fields))
        self._to_host.flush()

    def _receive(self) -> Message:
        for line in self._from_host:
            if message := unpack(line):
                self._seq = message["seq"]
                return message
        os._exit(0)


class _Printer(io.TextIOBase):
    """Sends text as it is printed, so that what came before a kill is not lost."""

    def __init__(self, send: Callable[[str], None]) -> None:
        self._send = send
        self._room = PRINT_LIMIT + 1  # one over tells the host that there was more

    def write(self, text: str) -> int:
        if shown := text[: self._room]:
            self._room -= len(shown)
            self._send(shown)
        return len(text)


def _set_alarm(seconds: float) -> float:
    """Returns what was left of the previous alarm. Zero turns it off."""
    return signal.setitimer(signal.ITIMER_REAL, seconds)[0]
