"""An agent's runs in a store, where they outlive the process."""

import json
import platform
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import asdict, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from freeze.agent.loop import Briefing, explore, first_trace
from freeze.agent.managed import Managed, every_tool
from freeze.agent.settings import Settings
from freeze.errors import FreezeError, ModelUnavailable, TraceError
from freeze.journal.gate.edits import confirmed, set_aside_if_edited
from freeze.journal.history import History
from freeze.journal.records import BY_AGENT, Run, Status, Stopped, Terms
from freeze.journal.runner import Runner, changed_tools
from freeze.journal.secrets import redact
from freeze.journal.store import Store
from freeze.journal.undoing import wind_up
from freeze.system.deadlines import off_the_loop
from freeze.system.private_files import make_private, write_atomically
from freeze.tools import Task, Tool, is_ask_user
from freeze.tools.rules import Verdict
from freeze.tools.task import altered
from freeze.trace import Trace
from freeze.values import carried, digest, plain

SETUP = "agent.json"
_RECENT_TRACES = 10
_ENDINGS: dict[str, Status] = {"done": "done", "dry_run": "done", "rejected": "rejected"}


class AgentRuns(Runner):
    """What `Agent.durable` returns: it starts runs of one task, and carries them on.

    `origin` is what the command needs besides the settings to take a run up. Both are kept in a
    file beside the store, as a graph's code is, so that no database says what code may do.
    """

    def __init__(
        self,
        settings: Settings,
        task: Task,
        store: Store,
        name: str,
        traces: Path,
        origin: Mapping[str, Any] | None = None,
    ) -> None:
        super().__init__(store, task)
        self._settings, self._name, self._traces = settings, name, traces
        self._tools = every_tool(task)
        self._setup: dict[str, Any] = {
            "version": 1,
            "name": name,
            "traces": str(traces),
            **(origin or {}),
        }
        self._setup["settings"] = settings.as_data()

    def run(self, inputs: Mapping[str, Any] | None = None, key: str | int | None = None) -> Run:
        """Start a run. The same `key` again continues or returns that same run."""
        return self.resume(self.start(inputs, key))

    async def arun(
        self, inputs: Mapping[str, Any] | None = None, key: str | int | None = None
    ) -> Run:
        """`run`, with async tools on the caller's loop. Cancelled, it makes no more calls."""
        return await off_the_loop(partial(self.run, inputs, key))

    def start(self, inputs: Mapping[str, Any] | None = None, key: str | int | None = None) -> Run:
        """Store a run, or find the one with this key, and call nothing. `resume` carries it on."""
        inputs = {} if inputs is None else inputs
        self._task.check_inputs(inputs)
        self._check_key(key)
        version = digest(self._setup)[:16]
        if (home := self._store.versions) and not (file := home / version / SETUP).exists():
            make_private(home)
            write_atomically(file, json.dumps(self._setup, indent=2, default=str).encode())
        return self._store.runs.start(
            dict(inputs),
            key=None if key is None else str(key),
            template=self._task.template,
            task=self._setup.get("task"),
            graph=self._name + BY_AGENT,
            version=version,
            terms=self._terms,
        )

    @cached_property
    def _terms(self) -> Terms:
        began = {
            "agent": self._task.template,
            "confirms": self._settings.confirm is not None,
            "sensitive": self._task.sensitive,
        }
        tools = [asdict(tool.spec) for tool in self._tools.values()]
        return Terms(began, tools, {"python": platform.python_version()})

    def _prepare(self, run: Run, *, check_tools: bool = True) -> Callable[..., Run]:
        terms = self._store.runs.terms(run.id)
        if not run.is_an_agents:
            raise FreezeError(f"Run {run.id} is of the graph {run.graph}. Carry it on with that.")
        changes = changed_tools(terms, self._tools.values())
        if (template := terms.settings.get("agent")) != self._task.template:
            changes.append(f"its task was {template!r}")
        if check_tools and changes:
            raise FreezeError(
                f"Run {run.id} cannot go on, since {'; '.join(changes)}. Put that back to finish "
                "it, or cancel it."
            )
        settings, task = replace(self._settings, questions=tuple(self._questions)), self._task
        if run.question and run.question.kind == "approval":  # which only `approve` may answer
            settings = replace(settings, confirm=None)
        if terms.settings.get("confirms") and not settings.confirm:
            task = _asking_before_writes(task)
        return partial(self._take_turn, run, settings, task)

    def _result_given(self, run: Run, tool: str, answer: Mapping[str, Any]) -> Any:
        return carried(answer.get("result"))

    def _tool_named(self, name: str) -> Tool | None:
        return self._tools.get(name)

    def _take_turn(self, run: Run, settings: Settings, task: Task) -> Run:
        runs, history = self._store.runs, History.of(self._store, run, task.budget)
        trace = first_trace(settings, task, run.inputs)
        status: Status = "running"
        output = None
        reason: str | None = "The run was interrupted."
        runs.set_status(run.id, "running")
        try:
            if cancellation := runs.cancellation(run.id):
                raise wind_up(history, altered(task, tools=self._tools.values()), cancellation)
            for so_far in explore(settings, task, trace, history, Briefing()):
                trace = so_far
            status = _ENDINGS.get(trace.status, "failed")
            reason = trace.error
            if status == "done":
                output = confirmed(history, plain(trace.output))
        except (ModelUnavailable, Stopped) as stop:
            status = stop.status if isinstance(stop, Stopped) else "needs_model"
            reason = redact(str(stop), task.secrets)
        except Exception as error:
            status, reason = "failed", redact(f"{type(error).__name__}: {error}", task.secrets)
            raise
        finally:
            if reason != trace.error:
                trace = replace(trace, status="failed", error=reason)
            try:
                # First, since a run that has ended is never taken up.
                self._keep(run, set_aside_if_edited(history, trace))
                runs.set_status(run.id, status, output=output, reason=reason)
            finally:
                self._store.commit()
        return self.get(run)

    def _keep(self, run: Run, trace: Trace) -> None:
        """Save the trace, in place of the one that the run left when it last stopped."""
        if not trace.steps or self._settings.dry_run:
            return
        path = trace.save(self._traces)
        self._store.runs.set_trace(run.id, str(path))
        if run.trace and (earlier := Path(run.trace)) != path and earlier.parent == path.parent:
            earlier.unlink(missing_ok=True)
        self._questions.update(questions_of(trace))

    @cached_property
    def _questions(self) -> dict[str, None]:
        """The compiler knows a judgement by its wording, so runs are told of earlier ones'."""
        found: dict[str, None] = {}
        with suppress(OSError):
            files = sorted(self._traces.glob("*.json"), key=lambda file: file.stat().st_mtime)
            for file in files[-_RECENT_TRACES:]:
                with suppress(TraceError):
                    found |= questions_of(Trace.load(file))
        return found


def questions_of(trace: Trace) -> dict[str, None]:
    judgements = (each for step in trace.steps for each in step.judgements if not trace.flaw)
    return dict.fromkeys(f"{it.question!r}, with {', '.join(it.evidence)}" for it in judgements)


def _asking_before_writes(task: Task) -> Task:
    """For a run that began with somebody to confirm each write, and now has nobody."""

    def policy(tool: Tool, arguments: dict[str, Any]) -> Verdict:
        ruled = task.policy(tool, arguments) if task.policy else "allow"
        only_talks = is_ask_user(tool) or isinstance(tool.function, Managed)
        own_work = tool.effect == "write" and not only_talks
        return "ask" if own_work and ruled == "allow" else ruled

    return altered(task, policy=policy)
