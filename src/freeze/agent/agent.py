"""The agent as users meet it."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from copy import copy
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, Self

from freeze.agent.heap import Heap
from freeze.agent.loop import explore, first_trace
from freeze.agent.managed import Managed
from freeze.agent.runs import AgentRuns
from freeze.agent.settings import Settings
from freeze.errors import DefinitionError, ModelUnavailable
from freeze.executor import Backend, Local
from freeze.journal.gate import Confirm
from freeze.journal.gate.messages import User
from freeze.journal.history import History
from freeze.journal.records import Stopped
from freeze.journal.store import IN_MEMORY, Store
from freeze.model import Model, resolve_model
from freeze.system.deadlines import off_the_loop
from freeze.tools import Task, Tool, by_name, is_ask_user
from freeze.tools.lookup import TRACES
from freeze.tools.task import altered
from freeze.trace import Step, Trace


class Interrupted(KeyboardInterrupt):
    """Ctrl-C, with the unfinished trace of a run whose calls cannot be taken back."""

    def __init__(self, trace: Trace) -> None:
        super().__init__(trace.error)
        self.trace = trace


class Agent:
    """Explores a task by writing Python that calls tools, and records each run as a trace.

    `step_timeout` is in seconds. It limits a step's own code and, apart from that, each call to a
    tool that has no `timeout`. `imports` adds modules to those that the code may import.
    `executor` says where the code runs and what it is granted: see `freeze.executor`.

    With `tool_calling`, the model names its calls in JSON and no code runs. Up to `parallel_calls`
    of its reads are then made at once. With `plan_every`, it writes a plan before its first step,
    and again after that many. A `dry_run` makes the reads and only records the writes.

    `confirm(tool, arguments)` is asked before each write, which is made only if it returns True.
    `on_step(step)` sees each finished step, and `on_token(text)` each piece of the model's replies
    as it comes. `user(message)` gives the reply to a call of `ask_user`. `instructions` are added
    to what the model is told, whatever the task.
    """

    def __init__(
        self,
        tools: Iterable[Callable[..., Any]] = (),
        *,
        model: str | Model,
        instructions: str = "",
        step_timeout: float = 30.0,
        max_steps: int = 30,
        imports: Iterable[str] = (),
        executor: Backend | None = None,
        tool_calling: bool = False,
        parallel_calls: int = 8,
        plan_every: int | None = None,
        dry_run: bool = False,
        confirm: Confirm | None = None,
        on_step: Callable[[Step], object] | None = None,
        on_token: Callable[[str], object] | None = None,
        user: User | None = None,
    ) -> None:
        if isinstance(imports, str):
            raise DefinitionError(f"imports= takes a list. Write imports=[{imports!r}].")
        self._tools = by_name(tools)
        self._settings = Settings(
            model=resolve_model(model),
            step_timeout=step_timeout,
            max_steps=max_steps,
            imports=tuple(imports),
            executor=Local() if executor is None else executor,
            tool_calling=tool_calling,
            parallel_calls=parallel_calls,
            plan_every=plan_every,
            dry_run=dry_run,
            confirm=confirm,
            on_step=on_step,
            on_token=on_token,
            instructions=instructions,
            user=user,
        )

    def run(self, task: str | Task, inputs: Mapping[str, Any] | None = None) -> Trace:
        """Do the task once, with new variables, and return the record. Writes no file.

        An agent with no tools of its own uses the Task's. ModelUnavailable is raised only before
        the first step. After it, the run ends as "failed", so that its calls are not lost. For the
        same reason, Ctrl-C then raises Interrupted, a KeyboardInterrupt that holds the trace.
        """
        task, settings = self._own(task), self._settings
        if any(map(is_ask_user, task.tools)) and not (settings.user or settings.dry_run):
            raise DefinitionError(
                "The task has ask_user, and this run cannot wait. Give the agent user=input or "
                "another function, or use agent.durable(task)."
            )
        return self._run(task, {} if inputs is None else inputs)

    async def arun(self, task: str | Task, inputs: Mapping[str, Any] | None = None) -> Trace:
        """`run`, with async tools on the caller's loop. Cancelled, it makes no more calls."""
        return await off_the_loop(partial(self.run, task, inputs))

    def _run(self, task: Task, inputs: Mapping[str, Any]) -> Trace:
        task.check_inputs(inputs)
        trace = first_trace(self._settings, task, inputs)
        try:
            for so_far in explore(self._settings, task, trace, History.in_memory(task.budget)):
                trace = so_far
        except (ModelUnavailable, Stopped) as error:
            if isinstance(error, ModelUnavailable) and not trace.steps:
                raise
            return replace(trace, status="failed", error=str(error))
        except KeyboardInterrupt as interrupt:
            if not trace.steps:
                raise
            unfinished = replace(trace, status="failed", error="The run was interrupted.")
            raise Interrupted(unfinished) from interrupt
        return trace

    @contextmanager
    def keeping_variables(self) -> Iterator[Self]:
        """A copy of this agent whose runs, one at a time, share their variables."""
        with Heap() as heap:
            keeper = copy(self)
            keeper._settings = replace(self._settings, heap=heap)
            yield keeper

    @contextmanager
    def conversation(self) -> Iterator[Self]:
        """A copy of this agent for which each run follows up the earlier ones.

        The model sees all that was said in them, and the code has their variables. So only the
        first trace is whole, and the compiler learns from no other.
        """
        with self.keeping_variables() as talker:
            talker._settings = replace(talker._settings, chat=[])
            yield talker

    def durable(
        self,
        task: str | Task,
        store: str | os.PathLike[str] | None = None,
        *,
        name: str = "task",
        traces: str | os.PathLike[str] | None = None,
    ) -> AgentRuns:
        """Runs of this task that outlive the process, with the methods of a loaded graph.

        Each leaves its trace in `traces`, by default .freeze/traces/<name>.
        """
        if self._settings.heap:
            raise DefinitionError("A run that shares its variables cannot be resumed elsewhere.")
        opened = Store(IN_MEMORY if self._settings.dry_run else store)
        return AgentRuns(
            self._settings, self._own(task), opened, name, Path(traces or TRACES / name)
        )

    def as_tool(self, name: str, description: str, task: str | Task = "{request}") -> Tool:
        """This agent, for another to manage. The task's slots are the tool's parameters.

        It is a write if any of its own tools is one.
        """
        task, settings = self._own(task), replace(self._settings, heap=None, chat=None)

        def run(settings: Settings, task: Task, inputs: Mapping[str, Any]) -> Trace:
            agent = copy(self)
            agent._settings = replace(settings, heap=self._settings.heap)
            return agent._run(task, inputs)

        managed = Managed(name, description, settings, task, run)
        writes = any(each.effect == "write" for each in task.tools)
        return Tool(managed, "write" if writes else "read", retries=0)

    def _own(self, task: str | Task) -> Task:
        given = task if isinstance(task, Task) else Task(task)
        return altered(given, tools=self._tools.values() or given.tools)
