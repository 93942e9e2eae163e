"""One step, as the host sees it: the messages that pass, and the outcome that they add up to."""

import math
import time
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from freeze.errors import CodecError
from freeze.executor.backends.base import WorkerLost
from freeze.executor.channel import Channel
from freeze.executor.protocol import PRINT_LIMIT, Message
from freeze.tools import is_built_in
from freeze.trace import Call, Place
from freeze.values import decode, for_worker

# The clock stops while a tool runs, so an endless loop of slow calls needs a limit of its own.
CALL_LIMIT = 10_000
_BUILT_INS_PER_CALL = 10  # a folder's files are read far faster than a tool answers
_READING_LIMIT = 1_000_000
# The worker keeps the deadline. The host steps in only this long after it.
_GRACE_SECONDS = 5.0

CallTool = Callable[[str, list[Any], dict[str, Any], Place | None], Call]
Reading = Sequence[str | int]
"""Plain JSON data: ["seed", hex], or ["clock", microseconds, how many times it was read]."""


@dataclass(frozen=True)
class Kind:
    """A type that the code passed to a host function, such as `bool` or `list[date]`.

    `schema` is its JSON Schema, with no references. Like any argument, it comes from the code.
    """

    schema: dict[str, Any]


@dataclass(frozen=True)
class Outcome:
    """What one step did.

    `printed` is whole up to PRINT_LIMIT characters, so cut it before a model sees it. `answered`
    says that the step called `final_answer`. `shown` is the repr of the last statement's value, if
    that is an expression and its value is not None; it has the same limit.

    `changed` names, in order, the variables that the step made, altered or deleted, modules aside.
    A change in place counts, but may be missed deep inside a value of over a thousand parts. A
    failed step changed none. For `readings`, see `Executor.run`.
    """

    error: str | None = None
    printed: str = ""
    answered: bool = False
    answer: Any = None
    shown: str | None = None
    changed: tuple[str, ...] = ()
    readings: tuple[Reading, ...] = ()


class Exchange:
    def __init__(
        self,
        code: str,
        timeout: float,
        readings: Sequence[Reading],
        names: Collection[str],
        variables: Any,
        *,
        keep: bool = True,
        reset: str | None = None,
        asks_clock: bool = False,
        limited: bool = True,
    ) -> None:
        self._asks_clock, self._limited = asks_clock, limited
        self._variables, self._keep, self._reset = variables, keep, reset
        self._code, self._timeout, self._names = code, timeout, names
        self._readings = list(readings)
        self._printed: list[str] = []
        self._room = PRINT_LIMIT + 1
        self._served: list[tuple[Message, Message]] = []
        self.left_threads = self.aborted = False

    def run(
        self,
        channel: Channel,
        call_tool: CallTool,
        on_readings: Callable[[tuple[Reading, ...]], object] | None,
    ) -> Outcome:
        told = len(self._readings)

        def serve(request: Message) -> Message:
            nonlocal told
            name, args, kwargs = self._arguments(request)
            if on_readings and told < len(self._readings):
                told = len(self._readings)
                on_readings(tuple(self._readings))
            try:
                call = call_tool(name, args, kwargs, _place(request.get("place")))
            except BaseException as error:
                if not (self._keep or isinstance(error, KeyboardInterrupt)):
                    self._abort(channel)
                raise
            reply = {"value": for_worker(call.result), "error": call.error}
            if self._keep:
                self._served.append((request | {"seq": None}, reply))
            return reply

        return self._converse(channel, serve)

    def repeat(self, channel: Channel) -> bool:
        """Run it again from its own record, calling no tool. Says if it went the same way."""
        served = self._served[::-1]

        def serve(request: Message) -> Message:
            if not served or served[-1][0] != request | {"seq": None}:
                raise WorkerLost
            return served.pop()[1]

        again = Exchange(
            *(self._code, 2 * self._timeout, self._readings, self._names, self._variables),
            asks_clock=self._asks_clock,
        )
        return again._converse(channel, serve).error is None and not served

    def outcome(self, error: str | None, **fields: Any) -> Outcome:
        printed = _cut("".join(self._printed))
        return Outcome(error, printed, readings=tuple(self._readings), **fields)

    def loss(self) -> str:
        """The error for a step whose worker had to be given up."""
        return self._death(late=time.monotonic() >= self._deadline)

    def _abort(self, channel: Channel) -> None:
        """End the step where it stands, and keep the worker."""
        with suppress(WorkerLost):
            channel.send("abort")
            deadline = time.monotonic() + _GRACE_SECONDS
            while not self.aborted:
                self.aborted = channel.receive(deadline)["op"] == "failed"

    def _converse(self, channel: Channel, serve: Callable[[Message], Message]) -> Outcome:
        self._deadline = time.monotonic() + self._timeout
        step = {"code": self._code, "variables": self._variables, "keep": self._keep}
        step |= {"reset": self._reset, "asks_clock": self._asks_clock}
        channel.send("step", **step, timeout=self._timeout, readings=self._readings)
        calls, limit = 0, CALL_LIMIT * _BUILT_INS_PER_CALL if self._limited else math.inf
        while True:
            match message := channel.receive(self._deadline + _GRACE_SECONDS):
                case {"op": "print", "text": str(text)}:
                    if text := text[: self._room]:
                        self._printed.append(text)
                        self._room -= len(text)
                case {"op": "readings", "new": list(new)} if all(map(_is_reading, new)):
                    self._readings += new
                    if len(self._readings) > _READING_LIMIT:
                        raise WorkerLost
                case {"op": "call", "name": str(name)} if calls < limit:
                    paused = time.monotonic()
                    calls += 1 if is_built_in(name) else _BUILT_INS_PER_CALL
                    channel.send("result", **serve(message))
                    self._deadline += time.monotonic() - paused + channel.transport.latency
                case {"op": "call"}:
                    error = f"RuntimeError: a step may make {CALL_LIMIT} tool calls at most"
                    channel.send("result", value=None, error=error)
                case {"op": "done", "changed": list(names), "shown": str() | None as shown}:
                    self.left_threads = bool(message.get("threads"))
                    return self.outcome(
                        None,
                        answered="answer" in message,
                        answer=_decode(message.get("answer")),
                        shown=shown and _cut(shown),
                        changed=tuple(name for name in names if isinstance(name, str)),
                    )
                case {"op": "failed", "error": str(error)}:
                    return self.outcome(_cut(error))
                case {"op": "died", "late": bool(late)}:
                    return self.outcome(self._death(late=late))
                case _:
                    raise WorkerLost

    def _death(self, *, late: bool) -> str:
        if late:
            return f"TimeoutError: the step was stopped after {self._timeout:g} s"
        return "WorkerError: Python crashed, or went over its limit of memory or processes"

    def _arguments(self, request: Message) -> tuple[str, list[Any], dict[str, Any]]:
        match _decode(request):
            case {
                "name": str(name),
                "args": list(args),
                "kwargs": dict(kwargs),
                "kinds": list(kinds),
            } if name in self._names and all(isinstance(key, str) for key in kwargs):
                for kind in kinds:
                    match kind:
                        case [int(index), dict(schema)] if 0 <= index < len(args):
                            args[index] = Kind(schema)
                        case [str(key), dict(schema)]:
                            kwargs[key] = Kind(schema)
                return name, args, kwargs
        raise WorkerLost


def _is_reading(data: Any) -> bool:
    match data:
        case ["seed", str(seed)]:
            return len(seed) <= 64
        case ["clock", int(), int()]:
            return True
    return False


def _cut(text: str) -> str:
    if len(text) <= PRINT_LIMIT:
        return text
    return f"{text[:PRINT_LIMIT]}\n[cut at {PRINT_LIMIT} characters]\n"


def _decode(data: Any) -> Any:
    try:
        return decode(data)
    except CodecError:
        raise WorkerLost from None


def _place(data: Any) -> Place | None:
    match data:
        case [int(line), int(column), int(end_line), int(end_column)]:
            return Place(line, column, end_line, end_column)
    return None
