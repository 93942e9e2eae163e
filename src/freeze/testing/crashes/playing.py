"""One process's part in a trial: it carries a recorded run to its end, unless it is killed."""

import os
import signal
import tempfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import count
from pathlib import Path

from freeze.errors import FreezeError
from freeze.journal.databases.sqlite import SQLite
from freeze.journal.records import Entry, Question, Run
from freeze.journal.store import IN_MEMORY, Store
from freeze.runtime import Graph, GraphError, load
from freeze.runtime.bindings import Bindings
from freeze.runtime.folder import Folder
from freeze.runtime.folder.manifest import RESTORE
from freeze.runtime.nodes import workers
from freeze.testing.crashes.log import Log
from freeze.testing.crashes.stand_ins import World, stand_in
from freeze.testing.player import Player
from freeze.testing.recording import Recording
from freeze.testing.tape import same
from freeze.tools import Grants, by_name, is_ask_user
from freeze.tools.built_in import built_in_tools
from freeze.tools.lookup import find_task
from freeze.tools.task import altered

_KEY = "crash-test"


class Stage:
    """A graph with stand-ins for its task's tools. It watches every commit in its process."""

    _world: World
    _log: Log

    def __init__(self, folder: Path, task: str) -> None:
        self._folder = Folder.read(folder)
        real = find_task(task).task
        self._tools = by_name(
            each if is_ask_user(each) else stand_in(each, lambda: self._world)
            for each in real.tools
        )
        # The check may look at real systems, which the stand-ins do not write to.
        self._task = altered(real, tools=self._tools.values(), check=None)
        load(folder, self._task, store=IN_MEMORY)  # refuses a stale graph
        built_in = built_in_tools(Grants(), Path()).values()
        self._built_ins = by_name(stand_in(each, lambda: self._world) for each in built_in)
        self._tools |= self._built_ins
        self._watch_commits()

    def rehearse(self) -> None:
        """Play once, so that whatever loads on first use is loaded before any fork."""
        with tempfile.TemporaryDirectory() as scratch:
            self.play(min(self._folder.path.glob("recordings/*.json")), Log(Path(scratch)), 0)
        workers.release()  # two forks cannot share one

    def play(self, path: Path, log: Log, kill_at: int) -> None:
        """Start or resume the run whose store lies beside the log, and log what went wrong."""
        self._log, self._boundaries_left, self._commits = log, kill_at, count(1)
        try:
            for fault in self._faults(Recording.read(path), log.folder / "runs.db"):
                log.add("fault", fault)
        except FreezeError as error:
            log.add("fault", str(error))

    def _faults(self, recording: Recording, store: Path) -> Iterator[str]:
        if strays := [call.tool for call in recording.calls if call.tool not in self._tools]:
            raise GraphError(f"The recording calls {strays[0]}, which the task lacks. {RESTORE}")
        self._world = World(recording, self._tools, self._log, self._boundary)
        finished = [it for it in _journal(store) if it.state == "finished"]
        self._world.skip(it for it in finished if it.kind != "decision")
        decided = sum(it.kind == "decision" for it in finished)
        model = Player(self._folder, replace(recording, answers=recording.answers[decided:]))
        bindings = Bindings(self._task, model, hand_off=False, built_ins=self._built_ins)
        graph = Graph(self._folder, Store(store), bindings)

        run, asked = graph.run(recording.inputs, _KEY), []
        while (question := run.question) and (question.kind, question.call[1:]) not in asked:
            asked.append((question.kind, question.call[1:]))
            if question.kind == "message":
                run = graph.reply(run, self._world.reply_to(question))
            elif run.status == "waiting":
                run = graph.approve(run)
            elif run.status == "in_doubt":
                run = self._settle(graph, run, question)
        self._log.add("route", [[it.id[1:] for it in _journal(store)], self._world.order, asked])

        yield from self._world.wrong_writes(ended=run.status == "done")
        sent = Counter(
            it.call for it in graph._store.calls.questions(run.id) if it.kind == "message"
        )
        if max(sent.values(), default=0) > 1:
            yield "A message was sent to the user twice."
        if model.lacking:
            yield model.lacking
        elif run.status != "done":
            yield f"The run ended as {run.status}. {run.reason}"
        elif not same(run.output, recording.output):
            yield f"The answer was {run.output!r}, not {recording.output!r}."

    def _settle(self, graph: Graph, run: Run, doubt: Question) -> Run:
        """Do as a person would about a write in doubt: look it up, and say what became of it."""
        tool = self._tools[doubt.tool]
        call, happened = self._world.look_up(tool.name, doubt.arguments)
        if (tool.takes_idempotency_key or tool.reconcile) and call.error is None:
            return run  # it should have needed nobody
        self._log.add("in_doubt", tool.name)
        result = {"result": call.result} if happened else {}
        return graph.answer(run, {"happened": happened, **result})

    def _watch_commits(self) -> None:
        commit = SQLite.commit

        def watched(database: SQLite) -> None:
            with database._mutex:
                if not database._deferred or database.name == IN_MEMORY:
                    return commit(database)
                which = f"commit {next(self._commits)}"
                if write := self._world.last_write():
                    which += f", following {write}"
                self._boundary(f"before {which}")
                commit(database)
                return self._boundary(f"after {which}")

        SQLite.commit = watched  # type: ignore[assignment,method-assign]

    def _boundary(self, name: str) -> None:
        self._log.add("boundary", name)
        self._boundaries_left -= 1
        if self._boundaries_left == 0:
            self._log.add("killed", name)
            os.kill(os.getpid(), signal.SIGKILL)


def _journal(path: Path) -> list[Entry]:
    """The calls of the store's one run, if it has begun."""
    store = Store(path)
    return [entry for run in store.runs.find() for entry in store.calls.entries(run.id)]
