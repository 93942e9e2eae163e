"""`invoke` and `stream`, as on a compiled LangGraph graph. A thread's id is the run's key."""

import queue
import threading
from abc import abstractmethod
from collections.abc import Callable, Iterator, Mapping
from contextvars import copy_context
from functools import partial
from typing import Any

from freeze.errors import FreezeError
from freeze.journal.records import FINAL, Run
from freeze.journal.runner import Starter
from freeze.runtime.interop.interrupts import output_of, reply_to, shown
from freeze.runtime.nodes import LISTENER, within
from freeze.system.deadlines import HALT, off_the_loop

Config = Mapping[str, Any] | None
INTERRUPT = "__interrupt__"


class Invocable(Starter):
    def invoke(self, input: Any, config: Config = None) -> dict[str, Any]:
        """As LangGraph's: the last state, with `__interrupt__` if the run has stopped.

        The config's `thread_id` is the run's key, by which `Command(resume=...)` finds it.
        """
        from langgraph.types import Interrupt

        run = self._advance(input, (config or {}).get("configurable", {}).get("thread_id"))
        if run.status in FINAL:
            return self._state_of(run) | {"output": output_of(run)}
        return self._state_of(run) | {INTERRUPT: [Interrupt(shown(run))]}

    async def ainvoke(self, input: Any, config: Config = None) -> dict[str, Any]:
        return await off_the_loop(partial(self.invoke, input, config))

    def stream(
        self, input: Any, config: Config = None, *, stream_mode: str = "updates"
    ) -> Iterator[dict[str, Any]]:
        """`invoke`, giving each node's "updates", or the "values" after it, as they come."""
        return _streamed(partial(self.invoke, input, config), stream_mode)

    @abstractmethod
    def _keyed(self, key: str) -> Run | None: ...

    @abstractmethod
    def _state_of(self, run: Run) -> dict[str, Any]: ...

    def _advance(self, given: Any, thread: object) -> Run:
        from langgraph.types import Command

        if not (given is None or isinstance(given, Command)):
            return self.run(given, None if thread is None else str(thread))
        if thread is None or not (run := self._keyed(str(thread))):
            raise FreezeError(
                f"No run has the thread_id {thread!r}. Give the config that the run began with."
            )
        return self.resume(run) if given is None else reply_to(self, run, given.resume)


def _streamed(invoke: Callable[[], dict[str, Any]], mode: str) -> Iterator[dict[str, Any]]:
    """The run goes on in a thread. Leaving the loop early stops it before its next call."""
    if mode not in ("updates", "values"):
        raise FreezeError(f'stream_mode is {mode!r}. Use "updates" or "values".')
    events: queue.SimpleQueue[Any] = queue.SimpleQueue()
    halt = threading.Event()

    def hear(node: str, state: dict[str, Any], update: dict[str, Any]) -> None:
        events.put((False, {node: update} if mode == "updates" else state | update))

    def work() -> None:
        try:
            with within(LISTENER, hear), within(HALT, halt):
                events.put((True, invoke()))
        except BaseException as error:
            events.put((True, error))

    (worker := threading.Thread(target=copy_context().run, args=(work,), daemon=True)).start()
    last = None
    try:
        ended, event = events.get()
        while not ended:
            yield (last := event)
            ended, event = events.get()
    finally:
        halt.set()
        worker.join()
    if isinstance(event, BaseException):
        raise event
    if mode == "values":
        yield from [event] if event != last else []
    elif INTERRUPT in event:
        yield {INTERRUPT: tuple(event[INTERRUPT])}
