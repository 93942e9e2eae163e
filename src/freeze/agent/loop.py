"""Ask the model, run its code, show it what happened; until it answers."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

from freeze.agent import prompt
from freeze.agent.calls import CallLog
from freeze.agent.fences import NoCode, code_in
from freeze.errors import DefinitionError, ModelUnavailable
from freeze.executor.host import DEFAULT_IMPORTS, Executor, Outcome
from freeze.journal.gate import Gate
from freeze.journal.secrets import redact
from freeze.model import Message, Model, model_name, resolve_model
from freeze.tools import Task, Tool, by_name
from freeze.trace import Step, Trace
from freeze.values import decode, encode

_LONGEST_TIMEOUT = 86_400


class Interrupted(KeyboardInterrupt):
    """Ctrl-C, with the unfinished trace of a run whose calls cannot be taken back."""

    def __init__(self, trace: Trace) -> None:
        super().__init__(trace.error)
        self.trace = trace


class Agent:
    """Explores a task by writing Python that calls tools, and records each run as a trace.

    `step_timeout` is in seconds, and leaves out time spent in tools and in `confirm`. `imports`
    adds modules to those that the code may import. `confirm(tool, arguments)` is asked before
    each write, which is made only if it returns True. `on_step(step)` sees each finished step.
    """

    def __init__(
        self,
        tools: Iterable[Callable[..., Any]] = (),
        *,
        model: str | Model,
        step_timeout: float = 30.0,
        max_steps: int = 30,
        imports: Iterable[str] = (),
        confirm: Callable[[Tool, dict[str, Any]], bool] | None = None,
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
        self._tools = by_name(tools)
        self._model = resolve_model(model)
        self._step_timeout = step_timeout
        self._max_steps = max_steps
        self._imports = tuple(imports)
        self._confirm = confirm
        self._on_step = on_step

    def run(self, task: str | Task, inputs: Mapping[str, Any] | None = None) -> Trace:
        """Do the task once, with new variables, and return the record. Writes no file.

        An agent with no tools of its own uses the Task's. ModelUnavailable is raised only before
        the first step. After it, the run ends as "failed", so that its calls are not lost. For the
        same reason, Ctrl-C then raises Interrupted, a KeyboardInterrupt that holds the trace.
        """
        given = task if isinstance(task, Task) else Task(task)
        task = Task(
            given.template,
            self._tools.values() or given.tools,
            check=given.check,
            secrets=given.secrets,
        )
        inputs = {} if inputs is None else inputs
        task.check_inputs(inputs)
        begun = Trace(
            task=task.template,
            inputs=decode(encode(dict(inputs))),
            tools=tuple(tool.spec for tool in task.tools),
            steps=(),
            status="max_steps",
            error=f"There was no answer after {self._max_steps} steps. Raise max_steps.",
            model=model_name(self._model),
        )
        trace = begun
        try:
            with Executor(by_name(task.tools), begun.inputs, self._imports) as executor:
                for so_far in self._explore(task, begun, executor):
                    trace = so_far
            return _checked(task, trace)
        except KeyboardInterrupt as interrupt:
            if not trace.steps:
                raise
            unfinished = replace(trace, status="failed", error="The run was interrupted.")
            raise Interrupted(unfinished) from interrupt

    def _explore(self, task: Task, trace: Trace, executor: Executor) -> Iterator[Trace]:
        """The trace, each time that it changes."""
        gate = Gate(task.tools, secrets=task.secrets, confirm=self._confirm)
        log = CallLog(by_name(task.tools), gate)
        messages = [
            _say("system", prompt.instructions(trace.tools, {*DEFAULT_IMPORTS, *self._imports})),
            _say("user", prompt.assignment(task.render(trace.inputs), trace.inputs)),
        ]
        for number in range(1, self._max_steps + 1):
            try:
                reply = self._model.complete(list(messages)).text or ""
            except ModelUnavailable as error:
                if not trace.steps:
                    raise
                yield replace(trace, status="failed", error=str(error))
                return
            code, outcome = "", Outcome("Interrupted: the step did not finish")
            try:
                code = code_in(reply)
                outcome = executor.run(code, log.call, timeout=self._step_timeout)
            except NoCode as reason:
                outcome = Outcome(f"NoCode: {reason}")
            finally:  # after Ctrl-C too, so that the step's calls are on record
                calls, repeated = log.end_step(failed=outcome.error is not None)
                step = Step(reply, code, outcome.printed, outcome.error, calls)
                trace = replace(trace, steps=(*trace.steps, step), model_calls=number)
                yield trace
            if self._on_step:
                self._on_step(step)
            if outcome.answered:
                yield replace(trace, status="done", output=outcome.answer, error=None)
                return
            messages.append(_say("assistant", reply or "(empty)"))
            messages.append(_say("user", prompt.observation(step, repeated)))


def _say(role: str, content: str) -> Message:
    # Printed text may hold a lone surrogate, which no provider's client can send.
    return {"role": role, "content": content.encode(errors="backslashreplace").decode()}


def _checked(task: Task, trace: Trace) -> Trace:
    if trace.status != "done" or task.check is None:
        return trace
    try:
        # Copies, so that a check cannot alter the record.
        accepted = task.check(*decode(encode([trace.inputs, trace.output])))
    except Exception as error:
        reason = f"The task's check raised {type(error).__name__}: {error}"
        return replace(trace, status="rejected", error=redact(reason, task.secrets))
    if accepted:
        return trace
    return replace(trace, status="rejected", error="The task's check did not accept this run.")
