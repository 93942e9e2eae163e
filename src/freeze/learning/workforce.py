"""The agent and the graphs that do a task's runs."""

import json
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

from freeze.agent import Agent, AgentRuns
from freeze.agent.runs import SETUP, questions_of
from freeze.journal.gate import Manner
from freeze.journal.history import Visit
from freeze.journal.records import Run, Terms
from freeze.learning.familiar import Familiar, sights_of
from freeze.learning.memory import Memory
from freeze.learning.state import Version
from freeze.model import Model
from freeze.runtime.bindings import Bindings
from freeze.runtime.folder import Folder
from freeze.runtime.folder.versions import home_of
from freeze.runtime.graph import Graph
from freeze.system.private_files import write_atomically
from freeze.tools import Task
from freeze.trace import Call

MARK = "learning"  # in the settings of each run, so that whoever carries it on learns from it


class Workforce:
    """`origin` is what the command needs to take a run up. A trace stays in `traces` only until
    its run has been studied.
    """

    def __init__(
        self, task: Task, agent: Agent, model: Model, memory: Memory, origin: Mapping[str, Any]
    ) -> None:
        self._memory, self._origin, self._graphs = memory, origin, dict[int, Serving]()
        self.task, self.settings, self.traces = task, agent._settings, memory.home / ".traces"
        self.specs = {tool.name: tool.spec for tool in task.tools}
        self.reference: str | None = origin.get("task")
        self.bindings = Bindings(
            task,
            model,
            agent=agent,
            traces=self.traces,
            real_data=True,
            executor=self.settings.executor,
        )

    @cached_property
    def agent(self) -> AgentRuns:
        memory = self._memory
        name = memory.state().name
        runs = _Exploring(self.settings, self.task, memory.store, name, self.traces, self._origin)
        runs.mark = self._mark
        for trace in memory.traces().values():
            runs._questions.update(questions_of(trace))
        return runs

    def graph(self, version: Version) -> "Serving":
        if version.number not in self._graphs:
            folder = Folder.read(self._memory.folder_to_run(version), expected=version.code)
            graph = Serving(folder, self._memory.store, self.bindings)
            graph.mark = self._mark
            self._graphs[version.number] = graph
        self._graphs[version.number].keep_to(version.familiar)
        return self._graphs[version.number]

    def stranger(self, run: Run) -> Graph:
        """For a run with the same key that some other graph began."""
        store = self._memory.store
        return Graph(Folder.read(home_of(run, store), expected=run.version), store, self.bindings)

    def close(self) -> None:
        for graph in list(self._graphs.values()):
            graph.close()

    @cached_property
    def _mark(self) -> dict[str, Any]:
        """The agent's settings go in a file, so that no database says what code may do."""
        setup = {"version": 1, **self._origin, "settings": self.settings.as_data()}
        text = json.dumps(setup | {"rules": self._memory.known.rules.model_dump()}, default=str)
        if not (file := self._memory.home / SETUP).exists() or file.read_text("utf-8") != text:
            write_atomically(file, text.encode())
        return {MARK: self._memory.id}


class _Exploring(AgentRuns):
    mark: Mapping[str, Any]

    @cached_property
    def _terms(self) -> Terms:
        return replace(terms := super()._terms, settings={**terms.settings, **self.mark})


class Serving(Graph):
    """A version at work. A read that gives an unfamiliar value hands the run off."""

    mark: Mapping[str, Any]
    _familiar = Familiar()
    _holds: Callable[[str], bool]
    _doubts: Callable[[str, str], bool]

    def keep_to(self, familiar: Familiar) -> None:
        if familiar is not self._familiar:
            self._holds = lru_cache(maxsize=1000)(familiar.holds)
            self._doubts = lru_cache(maxsize=1000)(familiar.doubts)
            self._familiar = familiar

    @property
    def folder(self) -> Folder:
        return self._folder

    @property
    def bindings(self) -> Bindings:
        return self._bindings

    @property
    def workers(self) -> set[Path]:
        return self._confined

    @cached_property
    def _terms(self) -> Terms:
        return replace(terms := super()._terms, settings={**terms.settings, **self.mark})

    @cached_property
    def _readers(self) -> set[str]:
        return {tool.name for tool in self._task.tools if tool.effect == "read"}

    def _manner(self, visit: Visit) -> Manner:
        if not visit.history.entries:  # here, since it then rides in a commit of the run's own
            self._store.learning.enter(self.mark[MARK], visit.history.run_id)
        return replace(super()._manner(visit), surprise_in=self._surprise_in)

    def _surprise_in(self, call: Call) -> str | None:
        if call.tool not in self._readers:
            return None
        sights = sights_of(None, [call], only=self._holds)
        if any(self._doubts(name, it) for name, values in sights.items() for it in values):
            return self._familiar.surprise(sights)
        return None
