"""How much of a task would freeze: some of its good runs are compiled, and the rest replayed."""

import multiprocessing
import os
import signal
import tempfile
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from multiprocessing.connection import Connection
from pathlib import Path

from freeze.errors import FreezeError
from freeze.executor import Backend
from freeze.model import Model
from freeze.text.wording import counted
from freeze.trace import Trace
from freeze.values import digest
from freeze_compiler.mine.tasks import Cost, MinedTask
from freeze_compiler.pipeline import compile, draft
from freeze_compiler.propose.model import ModelDrafts
from freeze_compiler.trial import against_traces

_MOST_COMPILED = 10
_MOST_TRIED = 60


@dataclass(frozen=True)
class Yield:
    """`outcomes` count the verdicts on the runs that were held out. With none, `note` says why.

    Runs that were grouped by what they did are easy to repeat, since all did the same. So the graph
    also gets runs of its lookalikes, and `mistaken` counts those that it is not seen to stop on.
    """

    compiled_from: int = 0
    outcomes: dict[str, int] = field(default_factory=dict)
    decisions: int = 0
    usable: float = 1  # the share of the good runs that could be made traces
    note: str = ""
    lookalikes: int = 0
    mistaken: int = 0

    @property
    def held_out(self) -> int:
        return sum(self.outcomes.values())

    def saving(self, task: MinedTask) -> float:
        """The share of the good runs' cost. A graph that gets one of them wrong saves nothing."""
        if not self.held_out or self.outcomes.get("differs") or self.mistaken:
            return 0
        still_asked = self.decisions * len(task.good) / Cost.of(task.good).model_calls
        repeated = self.usable * self.outcomes.get("agrees", 0) / self.held_out
        return repeated * max(0, 1 - still_asked)


def measure(
    task: MinedTask,
    *,
    seconds: float,
    answered: bool = True,
    model: Model | None = None,
    executor: Backend | None = None,
) -> Yield:
    """A `model` writes drafts first, from the runs that are compiled, and outside of `seconds`."""
    try:
        sample = task.good[:: 1 + len(task.good) // _MOST_TRIED]
        traces, faults = task.traces(sample, answered=answered)
        traces = [it for it in traces if not it.flaw]
        shown, held_out = _parted(traces)
        if not held_out:
            why = f" {faults[0]}" if faults else ""
            return Yield(note=f"It lacks three usable good runs with different inputs.{why}")
        others = [
            trace
            for it in task.lookalikes[:_MOST_COMPILED]
            for trace in replace(it, template=task.template).traces(it.good[:2], answered=answered)[
                0
            ]
            if not trace.flaw
        ]
        drafted = draft(shown, model, executor=executor) if model else None
    except FreezeError as error:
        return Yield(note=str(error))
    return _within(seconds, shown, held_out, others, drafted, executor, len(traces) / len(sample))


def _parted(traces: Sequence[Trace]) -> tuple[list[Trace], list[Trace]]:
    """Where inputs vary, none is on both sides: to repeat such a run would show nothing."""
    distinct = {it.id: it for it in traces}
    cases: dict[str, list[Trace]] = {}
    for name, trace in distinct.items():
        cases.setdefault(digest(trace.inputs) if trace.inputs else name, []).append(trace)
    alike = [*cases.values()]
    if len(alike) < 3:
        return [], []
    count = min(_MOST_COMPILED, 2 * len(alike) // 3)
    return [it[0] for it in alike[:count]], [trace for it in alike[count:] for trace in it]


def _within(seconds: float, *trial: object) -> Yield:
    """In a process of its own, which can be ended whatever the search is doing."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload([__name__])
    ours, theirs = context.Pipe(duplex=False)
    with ours, tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        process = context.Process(target=_answer, args=(theirs, Path(scratch, "graph"), *trial))
        with theirs:
            process.start()
        try:
            if not ours.poll(seconds):
                return Yield(note=f"Its trial did not end in {seconds:g} seconds. See --seconds.")
            found: Yield = ours.recv()
        except EOFError:
            return Yield(note="The compiler's process died, perhaps for want of memory.")
        finally:
            assert process.pid
            with suppress(OSError):  # it may have ended, or have no group yet
                os.killpg(process.pid, signal.SIGKILL)
            process.kill()
            process.join()
    return found


def _answer(
    asker: Connection,
    folder: Path,
    shown: list[Trace],
    held_out: list[Trace],
    others: list[Trace],
    drafted: ModelDrafts | None,
    executor: Backend | None,
    usable: float,
) -> None:
    os.setpgrp()  # so that what it starts ends with it
    tempfile.tempdir = str(folder.parent)
    try:
        report = compile(shown, out=folder, drafted=drafted, executor=executor)
        verdicts = against_traces(folder, held_out, executor=executor)
        strays = against_traces(folder, others, executor=executor)
    except FreezeError as error:
        asker.send(Yield(note=f"It does not compile from {counted(len(shown), 'run')}: {error}"))
    except Exception as error:  # one task must not cost the others' results
        asker.send(Yield(note=f"The compiler failed with {type(error).__name__}: {error}"))
    else:
        outcomes = dict(Counter[str](it.outcome for it in verdicts))
        note = next((it.reason for it in verdicts if it.outcome == "differs"), "")
        mistaken = sum(it.outcome in ("differs", "unknown") for it in strays)
        found = Yield(len(shown), outcomes, len(report.decisions), usable, note)
        asker.send(replace(found, lookalikes=len(strays), mistaken=mistaken))
