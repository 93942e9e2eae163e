"""The agent as users meet it: its settings, and one run from start to end."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import Any

from freeze.agent.loop import Settings, explore, first_trace
from freeze.errors import DefinitionError, ModelUnavailable
from freeze.executor import Backend, Local
from freeze.journal.gate import Confirm
from freeze.journal.history import History
from freeze.journal.records import Stopped
from freeze.model import Model, resolve_model
from freeze.tools import Task, by_name
from freeze.tools.task import altered
from freeze.trace import Step, Trace

_LONGEST_TIMEOUT = 86_400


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
    `confirm(tool, arguments)` is asked before each write, which is made only if it returns True.
    `on_step(step)` sees each finished step.
    """

    def __init__(
        self,
        tools: Iterable[Callable[..., Any]] = (),
        *,
        model: str | Model,
        step_timeout: float = 30.0,
        max_steps: int = 30,
        imports: Iterable[str] = (),
        executor: Backend | None = None,
        confirm: Confirm | None = None,
        on_step: Callable[[Step], object] | None = None,
    ) -> None:
        if not isinstance(step_timeout, int | float) or not 0 < step_timeout <= _LONGEST_TIMEOUT:
            raise DefinitionError(
                f"step_timeout is {step_timeout!r}. Give seconds, above 0 and at most a day."
            )
        if not isinstance(max_steps, int) or max_steps < 1:
            raise DefinitionError(f"max_steps is {max_steps!r}. Give a whole number, 1 or more.")
        if isinstance(imports, str):
            raise DefinitionError(f"imports= takes a list. Write imports=[{imports!r}].")
        if not isinstance(executor, Backend | None):
            raise DefinitionError(
                f"executor is {executor!r}. Give settings such as freeze.executor.Container()."
            )
        self._tools = by_name(tools)
        self._settings = Settings(
            resolve_model(model),
            step_timeout,
            max_steps,
            tuple(imports),
            confirm,
            on_step,
            executor=executor or Local(),
        )

    def run(self, task: str | Task, inputs: Mapping[str, Any] | None = None) -> Trace:
        """Do the task once, with new variables, and return the record. Writes no file.

        An agent with no tools of its own uses the Task's. ModelUnavailable is raised only before
        the first step. After it, the run ends as "failed", so that its calls are not lost. For the
        same reason, Ctrl-C then raises Interrupted, a KeyboardInterrupt that holds the trace.
        """
        given = task if isinstance(task, Task) else Task(task)
        task = altered(given, tools=self._tools.values() or given.tools)
        inputs = {} if inputs is None else inputs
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
