"""A graph's second opinion: another program for its task, which must want each write too.

It is run from its start on the run's journal, so it keeps no state that a crash could lose.
"""

from collections.abc import Callable
from contextvars import Context
from functools import cache, partial
from itertools import count
from typing import Any, NoReturn

from freeze.guards import GuardTripped
from freeze.journal.gate.caller import Caller
from freeze.journal.history import Visit
from freeze.journal.records import Entry
from freeze.journal.runner import Starter
from freeze.runtime.bindings import Bindings
from freeze.runtime.folder.manifest import SECOND_OPINION
from freeze.runtime.folder.recordings import recorded_results
from freeze.runtime.nodes import Turn
from freeze.runtime.nodes.workers import borrowed
from freeze.runtime.opinions.rehearsal import READER, Rehearsal, bare, shown, tools_in
from freeze.runtime.turns.stops import GUARD_TRIPPED
from freeze.tools import Task
from freeze.trace import Call
from freeze.trace.likeness import alike, position
from freeze.values import plain

_SECONDS = 600.0


class SecondOpinion:
    """Stops the run, as a guard does, unless it wants what the graph wants.

    `graph_with` gives a copy of the graph that stores nothing, to see where it is heading.
    """

    def __init__(self, turn: Turn, graph_with: Callable[[Bindings, Caller], Starter]) -> None:
        self._turn, self._graph_with = turn, graph_with
        self._replies = cache(partial(recorded_results, turn.folder.path))
        self._foreseen: list[Call] = []  # its next writes, with the replies that it supposed
        self._last: tuple[Entry, Call] | None = None

    def on_write(self, entry: Entry) -> None:
        write = bare(tools_in(self._turn)[entry.tool], entry.call)
        entries = self._turn.history.entries
        if self._last:
            made, supposed = entries[self._last[0].id], self._last[1]
            if made.error or not alike(made.result, supposed.result):
                self._foreseen = []
        if position(write, self._foreseen) is None:
            theirs = self._theirs(write)
            if position(write, theirs.wanted) is None:
                self._stop(f"calls {shown(write)}", theirs.instead_of(write))
            if not any(it.changes_things and it.state != "planned" for it in entries.values()):
                self._look_ahead(write, theirs)
            self._foreseen = theirs.wanted
        self._last = entry, self._foreseen.pop(position(write, self._foreseen) or 0)

    def on_answer(self, output: Any) -> None:
        theirs = self._theirs(None)
        for write in theirs.unmatched:
            self._stop(f"has called {shown(write)}", theirs.instead_of(write))
        if theirs.wanted:
            self._stop("ends", f"calls {shown(theirs.wanted[0])}")
        if theirs.error or not alike(plain(output), theirs.output):
            self._stop(f"answers {plain(output)!r:.300}", theirs.ending)

    def _look_ahead(self, write: Call, theirs: Rehearsal) -> None:
        """Stops before the first write, if the reads so far show that the two will part later.

        A difference counts only if it is the same whichever recorded replies the writes get.
        """
        parting = _parting(self._ours(0), theirs)
        if parting and parting == _parting(self._ours(-1), self._theirs(write, -1)):
            self._stop(*parting)

    def _theirs(self, write: Call | None, nth: int = 0) -> Rehearsal:
        turn = self._turn
        rehearsal = Rehearsal(turn, self._reply(nth), self._read, write)
        source = turn.folder.sources[SECOND_OPINION].decode(errors="replace")
        with borrowed(turn.folder, turn.bindings, second=True) as worker:
            try:
                outcome = worker.run(
                    source, rehearsal.serve, timeout=_SECONDS, variables=turn.run.inputs, keep=False
                )
                rehearsal.output, rehearsal.error = plain(outcome.answer), outcome.error
            except GuardTripped as halt:
                rehearsal.error = str(halt)
        return rehearsal

    def _ours(self, nth: int) -> Rehearsal:
        """The graph itself, edits included, as far as the journal takes it."""
        turn, real = self._turn, self._turn.bindings
        rehearsal = Rehearsal(turn, self._reply(nth))
        task = Task(turn.folder.manifest.task)
        bindings = Bindings(task, rehearsal, hand_off=False, executor=real.executor, base=real.base)
        graph = self._graph_with(bindings, rehearsal)
        run = Context().run(graph.run, turn.run.inputs)  # unheard by whoever streams the real run
        rehearsal.output = plain(run.output)
        rehearsal.error = None if run.status == "done" else run.status
        return rehearsal

    def _reply(self, nth: int) -> Callable[[str], Any]:
        return lambda tool: (self._replies(tool) or [None])[nth]

    def _read(self, tool: str, arguments: dict[str, Any]) -> Call:
        """One that the graph has not made. It passes the gate, and is journalled like any other."""
        history = self._turn.history
        taken = {it.visit for it in history.entries if it.node == READER}
        visit = Visit(history, READER, next(n for n in count(1) if n not in taken))
        return self._turn.gate_for(visit).call(tool, (), arguments)

    def _stop(self, ours: str, theirs: str) -> NoReturn:
        self._turn.history.surprise(
            f"{GUARD_TRIPPED} at {SECOND_OPINION}.py: expected the graph and its second opinion "
            f"to agree, but the graph {ours}, and the second opinion {theirs}."
        )


def _parting(ours: Rehearsal, theirs: Rehearsal) -> tuple[str, str] | None:
    """What each does, where they differ. One that has not ended may yet make any write."""
    for write in ours.beyond(theirs) if not theirs.error else ():
        return f"would call {shown(write)}", theirs.instead_of(write, besides=ours)
    for write in theirs.beyond(ours) if not ours.error else ():
        return "would end", f"also calls {shown(write)}"
    if not (ours.error or theirs.error or alike(ours.output, theirs.output)):
        return f"would answer {ours.output!r:.300}", theirs.ending
    return None
