"""The host's side of the executor. Nothing that the worker sends is trusted."""

import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

from freeze.errors import ExecutorError
from freeze.executor.backends.base import Backend, WorkerLost
from freeze.executor.backends.local import Local
from freeze.executor.backends.packages import third_party
from freeze.executor.channel import TRANSFER_SECONDS, Channel
from freeze.executor.exchange import CallTool, Exchange, Kind, Outcome, Reading
from freeze.tools import Grants
from freeze.tools.spec import BUILT_IN
from freeze.values import encode

__all__ = ["DEFAULT_IMPORTS", "CallTool", "Executor", "Kind", "Outcome", "Reading"]

DEFAULT_IMPORTS = (
    *("__future__", "bisect", "calendar", "collections", "copy", "csv", "dataclasses", "datetime"),
    *("decimal", "difflib", "enum", "fractions", "functools", "heapq", "itertools", "json", "math"),
    *("operator", "pprint", "random", "re", "statistics", "string", "textwrap", "time", "typing"),
    *("unicodedata", "uuid", "zoneinfo"),
)
_FORGOTTEN = "Python restarted, and only the inputs are still defined"


class Executor:
    """One run's variables, in a worker process. Use it in a `with` block.

    A step that fails or times out leaves the variables as they were before it. A step that calls
    `final_answer` keeps them, and more steps may follow.

    `functions` names host functions that are not tools, such as `decide`. Their calls reach
    `call_tool` just as a tool's do, with two differences: the code may use their names for its own
    ends, as it may a built-in's, and a type among their arguments arrives as a `Kind`. If
    `final_answer` is among them, the host sees each answer first, and an error fails the step.

    With `grants`, what the code does with their folders, the clock and chance reaches `call_tool`
    too, as calls of the built-in tools. The worker then changes no file itself, whatever its back
    end allows. One that is `replaying` reads none either, and does not wait. `base` is the working
    folder. Only a `limited` worker's steps are held to a number of calls.
    """

    def __init__(
        self,
        tools: Iterable[str],
        inputs: Mapping[str, Any],
        imports: Iterable[str] = (),
        *,
        functions: Iterable[str] = (),
        backend: Backend | None = None,
        grants: Grants | None = None,
        base: Path | None = None,
        replaying: bool = False,
        limited: bool = True,
    ) -> None:
        self._backend, self._base = backend or Local(), base or Path.cwd()
        self._limited, self._recorded = limited, None
        self._folders = (*grants.read, *grants.write) if grants else ()
        if grants:
            self._recorded = {"read": grants.read, "write": grants.write, "replaying": replaying}
            real = [] if replaying else [self._base / folder for folder in self._folders]
            self._backend = self._backend.granted(real)
        self._tools, self._functions = list(tools), list(functions)
        self._imports = [*DEFAULT_IMPORTS, *imports]
        self._inputs = encode(dict(inputs))
        self._channel: Channel | None = None
        self._kept: list[Exchange] = []  # the steps that made the variables what they are

    def __enter__(self) -> Self:
        self._start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._stop()

    def run(
        self,
        code: str,
        call_tool: CallTool,
        *,
        timeout: float,
        variables: Mapping[str, Any] | None = None,
        keep: bool = True,
        reset: str | None = None,
        readings: Sequence[Reading] = (),
        on_readings: Callable[[tuple[Reading, ...]], object] | None = None,
        asks_clock: bool = True,
    ) -> Outcome:
        """Run one step. Time spent in `call_tool` does not count towards `timeout`.

        `variables` are set before the step. Without `keep` it leaves no mark, like a failed step,
        so one warm worker can serve many runs. That costs a fork, unless there is a `reset`: an
        expression that undoes the step, and is true if it could. Such a step does not call
        `final_answer`; its answer is the value of its last expression.

        To make a step repeatable, keep its readings: what it drew from the clock and from chance.
        They come in `Outcome.readings`. A step may be killed half-way, so before each call that
        follows a new reading, `on_readings` gets all of the step's readings so far. That tuple only
        ever grows, so it is enough to store the latest.

        To repeat a step, give them back as `readings`, and answer its calls as before. It sees the
        same times, random numbers and uuids, and does not sleep. Where the readings end, it goes on
        with the real clock. Failed steps left no mark, and need not be repeated. With `grants`,
        readings cover only what is no call, and that is all of them unless the step `asks_clock`.

        Whatever `call_tool` or `on_readings` raises comes out of here, and the code cannot catch
        it. The step is then undone.
        """
        if self._channel is None and not self._rebuild():
            return Outcome(f"WorkerError: the step did not run. {_FORGOTTEN}")
        assert self._channel
        names, given = [*self._tools, *self._functions], encode(dict(variables or {}))
        names += BUILT_IN if self._recorded else ()
        step = Exchange(
            *(code, timeout, readings, names, given),
            keep=keep,
            reset=None if keep else reset,
            asks_clock=asks_clock and bool(self._recorded),
            limited=self._limited,
        )
        try:
            outcome = step.run(self._channel, call_tool, on_readings)
        except WorkerLost:
            error = step.loss()
        except BaseException:
            if not step.aborted:
                self._stop()
            raise
        else:
            if outcome.error is None:
                self._kept += [step] * keep
                return outcome
            # The spare is a fork, and a fork has none of the threads that earlier steps started.
            if not (self._kept and self._kept[-1].left_threads):
                return outcome
            error = outcome.error
        return step.outcome(error if self._rebuild() else f"{error}. {_FORGOTTEN}")

    def versions(self) -> dict[str, str]:
        """What must be equal for a run to resume in another worker, as names and versions.

        It has "python", "image" where the back end has one, and "package NAME" for each granted
        import from outside the standard library. Ask between steps.
        """
        if self._channel is None:
            self._rebuild()
        assert self._channel
        image = self._channel.transport.image
        found = {"python": self._python} | ({"image": image} if image else {})
        if not (names := third_party(self._imports)):
            return found
        with suppress(WorkerLost):
            self._channel.send("versions", names=names)
            match self._channel.receive(time.monotonic() + TRANSFER_SECONDS):
                case {"op": "versions", "packages": dict(packages)}:
                    return found | {f"package {name}": str(packages.get(name)) for name in names}
        self._stop()
        raise ExecutorError(f"Cannot read the versions of {', '.join(names)}. Reinstall them.")

    @property
    def is_running(self) -> bool:
        return self._channel is not None

    @property
    def unconfined(self) -> str | None:
        """Why the worker is not confined, if its back end preferred that it be."""
        return self._unconfined

    def _rebuild(self) -> bool:
        """Start a new worker and repeat the kept steps in it. Says if the variables are back."""
        channel = self._start()
        if not self._kept:
            return True
        if not self._backend.writable:  # else the steps would write their files a second time
            try:
                if all(step.repeat(channel) for step in self._kept):
                    return True
            except WorkerLost:
                pass
            except BaseException:
                self._stop()
                raise
            self._start()
        self._kept.clear()
        return False

    def _start(self) -> Channel:
        self._stop()
        grants = self._backend.grants(self._imports)
        if self._folders:
            grants |= {"files": True, "scratch": True}
        channel = self._channel = Channel(self._backend.connect())
        try:
            with suppress(WorkerLost):
                names = {"tools": self._tools, "functions": self._functions}
                where = {"base": str(self._base), "recorded": self._recorded}
                channel.send(
                    "start",
                    **names,
                    **where,
                    inputs=self._inputs,
                    imports=self._imports,
                    grants=grants,
                )
                match channel.receive(time.monotonic() + TRANSFER_SECONDS):
                    case {"op": "ready", "python": str(python), "unconfined": str() | None as why}:
                        self._backend.admit(unconfined=why)
                        self._python, self._unconfined = python, why
                        return channel
                    case {"op": "barred", "grants": [first, *_]}:
                        raise ExecutorError(
                            f"Once confined, the agent's code cannot {first}, though that is "
                            "granted. The kernel's rules do not hold on some mounts, such as a "
                            "Windows drive under WSL or a folder that Docker Desktop shares. Move "
                            "it to a Linux file system, or use --executor container."
                        )
            raise ExecutorError(
                f"The process that runs the agent's code did not start. {self._backend.advice()}\n"
                f"{channel.transport.complaint()}".strip()
            )
        except BaseException:
            self._stop()
            raise

    def _stop(self) -> None:
        channel, self._channel = self._channel, None
        if channel:
            channel.transport.close()
