"""Calls at the same time. The node's own code runs as it is written, and finds its calls made."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from freeze.executor.worker.overlap import paced
from freeze.model import concurrency_of
from freeze.runtime.nodes import TURN, VISIT, Turn, current
from freeze.runtime.nodes.scouts import SCOUT, Scout, Scouts
from freeze.system.deadlines import halted

T = TypeVar("T")

_MOST_AHEAD = 256


def ahead(rows: Iterable[T], look: Callable[..., object]) -> Iterator[T]:
    """The rows, in order. Meanwhile `look` is called with a copy of each coming one, so that its
    reads and decisions are under way early. If it has several parameters, the row is unpacked.
    """
    return paced(rows, look, scouted)


def together(*reads: Callable[[], object]) -> None:
    """Make these reads at once, for the lines that follow."""
    for _ in scouted(reads):
        pass


def scouted(works: Iterable[Callable[[], object]]) -> Iterator[None]:
    """Yields once for each work, when what it found is ready; or else ends."""
    if not (turn := TURN.get(None)):  # a node is a plain function, which a test may call
        return
    visit, parent = current(VISIT), SCOUT.get()
    history, waiting, out = turn.history, deque(works), deque[Scout]()
    decisions = _most_decisions(turn)
    width = max(decisions, _most_reads(turn))
    if width == 1 or len(waiting) < 2 or not turn.bindings.real_data:
        return
    while not parent and visit.is_replaying and waiting:  # the journal has these calls
        waiting.popleft()
        yield
    if not turn.scouts:
        turn.scouts.append(Scouts(history, decisions))
    [scouts] = turn.scouts
    ready, writes = (parent.ready, parent.writes) if parent else (visit.ready, history.meter.writes)
    room = min(2 * width, _MOST_AHEAD)  # more than the limit, or one slow call would idle the rest
    escorted = True
    if parent:
        parent.leave()
    try:
        while (waiting or out) and writes == history.meter.writes and not halted():
            while waiting and len(out) < room and not any(it.bars_the_way for it in out):
                out.append(scout := Scout(scouts, ready, writes))
                scout.set_out(waiting.popleft(), escorted=escorted)
                escorted = escorted and not scout.began_with_overlap
            out.popleft().come_back(ready)
            if not parent:
                scouts.count_replies()
            yield
    finally:
        for scout in out:
            scout.halt.set()


def _most_reads(turn: Turn) -> int:
    tools = (it for it in turn.bindings.task.tools if it.name in turn.folder.returns)
    return max((it.concurrency or 1 for it in tools if it.effect == "read"), default=1)


def _most_decisions(turn: Turn) -> int:
    models = (turn.bindings.models.get(name, turn.bindings.model) for name in turn.folder.answers)
    return min((it for it in map(concurrency_of, filter(None, models)) if it > 1), default=1)
