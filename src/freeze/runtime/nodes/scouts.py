"""A scout runs a little of a node's code early, on a thread, and keeps what its calls gave.

It journals nothing, writes nothing and asks nobody. Where it would have to, it gives up, and the
run makes that call itself.
"""

import threading
from collections.abc import Callable, Hashable
from concurrent.futures import Future, wait
from contextvars import ContextVar, copy_context
from functools import partial
from queue import SimpleQueue
from typing import Any

from freeze.journal.gate import Gate
from freeze.journal.gate.attempts import Outcome
from freeze.journal.gate.caller import Caller
from freeze.journal.history import History
from freeze.journal.history.foreseen import Foreseen
from freeze.model import Reply
from freeze.system.deadlines import HALT, settle, start
from freeze.trace import Call

SCOUT: ContextVar["Scout | None"] = ContextVar("scout", default=None)


class GivenUp(BaseException):
    """Not an `Exception`, so that no handler in the scout's code hides it."""


class Scouts:
    """Those of one node, of which so many may be asking for `decisions` at once."""

    def __init__(self, history: History, decisions: int) -> None:
        self.history = history
        self.asking = threading.Semaphore(decisions)
        self.at_large: set[Scout] = set()
        self.requests: list[Future[Reply]] = []  # to a model, and not yet counted
        self.lock = threading.Lock()

    def count_replies(self) -> None:
        """On the run's own thread. A reply is paid for, whether or not the run comes to use it."""
        for request in [it for it in self.requests if it.done()]:
            self.requests.remove(request)
            if not request.exception():
                self.history.count_model_call(request.result())

    def call_off(self, *, waiting: bool) -> None:
        with self.lock:
            for scout in list(self.at_large):
                scout.halt.set()
        if waiting:
            wait(self.requests)
            self.count_replies()


class Scout:
    """`ready` holds what others have foreseen for it, and `found` what it leaves for the run.

    Its reads serve only while the run has made as many `writes` as when it set out.
    """

    def __init__(self, scouts: Scouts, ready: Foreseen, writes: int) -> None:
        self.ready, self.writes = Foreseen(ready), writes
        self.found: list[tuple[Hashable, Any]] = []
        self.halt = threading.Event()
        self.bars_the_way = False  # the loop may end at this turn, so no later one should begin
        self.began_with_overlap = False  # so the next may need no escort
        self._scouts, self._is_nested = scouts, SCOUT.get() is not None
        self._errands: SimpleQueue[Callable[[], object] | None] = SimpleQueue()
        self._is_away = False

    def set_out(self, work: Callable[[], object], *, escorted: bool) -> None:
        """If `escorted`, this returns once the work waits for a call that may overlap, or ends."""
        self._scouts.at_large.add(self)
        self._is_away = not escorted
        self._ended = start(partial(self._run, work))
        while escorted and (errand := self._errands.get()):
            errand()

    def come_back(self, ready: Foreseen) -> None:
        self._ended.result()
        self._scouts.at_large.discard(self)
        for key, outcome in self.found:
            ready.put(key, outcome)

    def read(self, gate: Caller, name: str, args: Any, kwargs: Any) -> Call:
        early = gate.foresee(name, args, kwargs) if isinstance(gate, Gate) else None
        if early is None:
            raise GivenUp
        if not (outcome := self.ready.take(key := early.key(self.writes))):
            make = partial(early.make, self._go_on)
            if early.may_overlap:
                self.began_with_overlap |= not self.found
                self.leave()
            outcome = make() if early.may_overlap else self._on_the_runs_thread(make)
        self.found.append((key, outcome))
        return early.as_call(outcome)

    def reply(self, key: Hashable, ask: Callable[[], Reply]) -> Reply:
        if not (request := self.ready.take(key)):
            scouts = self._scouts
            with scouts.asking:
                with scouts.lock:
                    self._go_on()
                    scouts.requests.append(request := start(ask))
                self.leave()
                wait([request])
        self.found.append((key, request))
        reply: Reply = request.result()
        return reply

    def leave(self) -> None:
        """Let the next turn's scout set out."""
        self._is_away = True
        self._errands.put(None)

    def _run(self, work: Callable[[], object]) -> None:
        SCOUT.set(self)
        HALT.set(self.halt)
        try:
            work()
        except BaseException as error:
            self.bars_the_way = not (isinstance(error, GivenUp) and self._is_away)
        self.leave()

    def _go_on(self) -> None:
        if self.halt.is_set():
            raise GivenUp

    def _on_the_runs_thread(self, make: Callable[[], Outcome]) -> Outcome:
        """For a tool that allows no overlap, which may be tied to that thread."""
        if self._is_away or self._is_nested:
            raise GivenUp
        made, context = Future[Outcome](), copy_context()

        def errand() -> None:
            context.run(settle, made, make)
            made.result()  # Ctrl-C is for the run

        self._errands.put(errand)
        return made.result()
