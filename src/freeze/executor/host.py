"""The host's side of the executor. Nothing that the worker sends is trusted."""

import sys
import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from freeze.errors import CodecError, ExecutorError
from freeze.executor.process import LocalProcess, WorkerLost
from freeze.executor.protocol import PRINT_LIMIT, Message, pack, unpack
from freeze.trace import Call, Place
from freeze.values import decode, encode

DEFAULT_IMPORTS = (
    *("__future__", "bisect", "calendar", "collections", "copy", "csv", "dataclasses", "datetime"),
    *("decimal", "difflib", "enum", "fractions", "functools", "heapq", "itertools", "json", "math"),
    *("operator", "pprint", "random", "re", "statistics", "string", "textwrap", "time", "typing"),
    *("unicodedata", "zoneinfo"),
)
# The clock stops while a tool runs, so an endless loop of slow calls needs a limit of its own.
CALL_LIMIT = 10_000
_TOO_MANY = {
    "value": None,
    "error": f"RuntimeError: a step may make {CALL_LIMIT} tool calls at most",
}
_TRANSFER_SECONDS = 60.0
# The worker keeps the deadline. The host steps in only this long after it.
_GRACE_SECONDS = 5.0

CallTool = Callable[[str, list[Any], dict[str, Any], Place | None], Call]


@dataclass(frozen=True)
class Outcome:
    """What one step did. `answered` says that it called `final_answer`."""

    error: str | None = None
    printed: str = ""
    answered: bool = False
    answer: Any = None


class Executor:
    """One run's variables, in a worker process. Use it in a `with` block.

    A step that fails or times out leaves the variables as they were before it. The worker is not a
    security boundary: code that sets out to reach this machine's files or network can.
    """

    def __init__(
        self, tools: Iterable[str], inputs: Mapping[str, Any], imports: Iterable[str] = ()
    ) -> None:
        self._tools = list(tools)
        self._setup = {
            "tools": self._tools,
            "inputs": encode(dict(inputs)),
            "imports": [*DEFAULT_IMPORTS, *imports],
            "path": [str(Path(entry).absolute()) for entry in sys.path],
        }
        self._seq = 0

    def __enter__(self) -> Self:
        self._start()
        return self

    def __exit__(self, *exception: object) -> None:
        if self._running:
            self._stop()

    def run(self, code: str, call_tool: CallTool, *, timeout: float) -> Outcome:
        """Run one step. Time spent in `call_tool` does not count towards `timeout`."""
        printed: list[str] = []
        try:
            outcome = self._converse(code, call_tool, timeout, printed)
        except WorkerLost:
            self._stop()
            self._start()
            outcome = Outcome(
                "WorkerError: Python restarted, and only the inputs are still defined"
            )
        text = "".join(printed)
        if len(text) > PRINT_LIMIT:
            text = f"{text[:PRINT_LIMIT]}\n[cut at {PRINT_LIMIT} characters]\n"
        return replace(outcome, printed=text)

    def _converse(
        self, code: str, call_tool: CallTool, timeout: float, printed: list[str]
    ) -> Outcome:
        deadline = time.monotonic() + timeout
        self._send("step", code=code, timeout=timeout)
        calls = 0
        while True:
            match message := self._receive(deadline + _GRACE_SECONDS):
                case {"op": "print", "text": str(text)}:
                    printed.append(text)
                case {"op": "call"}:
                    paused, calls = time.monotonic(), calls + 1
                    reply = self._serve(message, call_tool) if calls <= CALL_LIMIT else _TOO_MANY
                    deadline += time.monotonic() - paused
                    self._send("result", **reply)
                case {"op": "done", "error": str() | None as error}:
                    return Outcome(error)
                case {"op": "answer", "value": value}:
                    return Outcome(answered=True, answer=_decode(value))
                case {"op": "died"} if time.monotonic() >= deadline:
                    return Outcome(f"TimeoutError: the step was stopped after {timeout:g} s")
                case {"op": "died"}:
                    return Outcome("WorkerError: Python crashed or ran out of memory")
                case _:
                    raise WorkerLost

    def _serve(self, request: Message, call_tool: CallTool) -> Message:
        match _decode(request):
            case {
                "tool": str(tool),
                "args": list(args),
                "kwargs": dict(kwargs),
                "place": place,
            } if tool in self._tools:
                call = call_tool(tool, args, kwargs, _place(place))
                return {"value": encode(call.result), "error": call.error}
        raise WorkerLost

    def _start(self) -> None:
        self._process = LocalProcess()
        self._running = True
        try:
            self._send("start", **self._setup)
            self._receive(time.monotonic() + _TRANSFER_SECONDS)
        except BaseException as error:
            self._stop()
            if isinstance(error, WorkerLost):
                raise ExecutorError(
                    f"The process that runs the agent's code did not start. Check that "
                    f"{sys.executable} is CPython 3.11 or later, and reinstall freeze."
                ) from None
            raise

    def _stop(self) -> None:
        self._running = False
        self._process.close()

    def _send(self, op: str, **fields: Any) -> None:
        self._seq += 1
        self._process.write(pack(op, self._seq, **fields), time.monotonic() + _TRANSFER_SECONDS)

    def _receive(self, deadline: float) -> Message:
        while True:
            message = unpack(self._process.read_line(deadline))
            if message and message["seq"] == self._seq:
                return message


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
