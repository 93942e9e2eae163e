"""`invoke` and `stream`, as on a compiled LangGraph graph. A thread's id is the run's key."""

import queue
import threading
from collections.abc import Iterator, Mapping
from contextvars import copy_context
from typing import TYPE_CHECKING, Any

from freeze.errors import FreezeError
from freeze.journal.records import FINAL, Run
from freeze.runtime.interop.interrupts import output_of, reply_to, shown
from freeze.runtime.nodes import LISTENER, within
from freeze.system.deadlines import HALT

if TYPE_CHECKING:
    from freeze.runtime.graph import Graph

Config = Mapping[str, Any] | None
INTERRUPT = "__interrupt__"


def invoke(graph: "Graph", given: Any, config: Config) -> dict[str, Any]:
    from langgraph.types import Interrupt

    run = _advance(graph, given, (config or {}).get("configurable", {}).get("thread_id"))
    if run.status in FINAL:
        return graph._state_of(run) | {"output": output_of(run)}
    return graph._state_of(run) | {INTERRUPT: [Interrupt(shown(run))]}


def stream(graph: "Graph", given: Any, config: Config, mode: str) -> Iterator[dict[str, Any]]:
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
                events.put((True, invoke(graph, given, config)))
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


def _advance(graph: "Graph", given: Any, thread: object) -> Run:
    from langgraph.types import Command

    if not (given is None or isinstance(given, Command)):
        return graph.run(given, None if thread is None else str(thread))
    if thread is None or not (run := graph._keyed(str(thread))):
        raise FreezeError(
            f"No run has the thread_id {thread!r}. Give the config that the run began with."
        )
    return graph.resume(run) if given is None else reply_to(graph, run, given.resume)
