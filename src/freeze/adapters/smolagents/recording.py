"""Runs a user's own smolagents agent, and returns each run as a trace."""

from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from copy import deepcopy
from dataclasses import replace
from typing import Any

from freeze.adapters.smolagents.history import Unstored
from freeze.adapters.smolagents.relay import Relay, StandIn
from freeze.adapters.traces import blank_trace, code_for, concluded
from freeze.agent import Interrupted
from freeze.errors import DefinitionError, ModelUnavailable
from freeze.journal.gate import Confirm
from freeze.journal.history import History
from freeze.journal.records import Stopped
from freeze.journal.secrets import redact
from freeze.model import Reply
from freeze.system.extras import require
from freeze.tools import Task, by_name
from freeze.tools.task import altered
from freeze.trace import Call, Step, Trace


def record(agent: Any, *, confirm: Confirm | None = None) -> "Recorder":
    """A smolagents CodeAgent or ToolCallingAgent, with a `run` that returns a trace.

    `confirm(tool, arguments)` is asked before each write, which is made only if it returns True.
    """
    return Recorder(agent, confirm)


class Recorder:
    def __init__(self, agent: Any, confirm: Confirm | None) -> None:
        smolagents = self._smolagents = require("smolagents", "freeze.record")
        if not isinstance(agent, smolagents.CodeAgent | smolagents.ToolCallingAgent):
            raise DefinitionError(
                "freeze.record takes a smolagents CodeAgent or ToolCallingAgent, and was given "
                f"a {type(agent).__name__}. For any other agent, use `freeze import` on its logs."
            )
        remote = smolagents.remote_executors.RemotePythonExecutor
        if isinstance(getattr(agent, "python_executor", None), remote):
            raise DefinitionError(
                "This agent's tools run in a remote sandbox, where their calls cannot be seen. "
                "Give it executor=freeze.adapters.SmolagentsExecutor(executor=...)."
            )
        self._agent, self._confirm = agent, confirm
        self._writes_code = isinstance(agent, smolagents.CodeAgent)

    def run(self, task: str | Task, inputs: Mapping[str, Any] | None = None) -> Trace:
        """Do the task once, as `freeze.Agent.run` does, and return the record.

        A Task's tools stand for the agent's of the same name. The agent's others count as writes.
        """
        task = self._with_tools(task if isinstance(task, Task) else Task(task))
        inputs = {} if inputs is None else inputs
        task.check_inputs(inputs)
        model = self._agent.model
        trace = blank_trace(task, inputs, model.model_id or type(model).__name__)
        history = Unstored(task.budget)
        relay = Relay(task, history, self._confirm)
        try:
            with self._relayed(relay):
                for so_far in self._follow(task, inputs, trace, history, relay):
                    trace = so_far
        except (self._smolagents.AgentError, Stopped, KeyboardInterrupt) as error:
            if calls := relay.take_calls():
                cut_short = Step("", "", error="Interrupted: the step did not finish", calls=calls)
                trace = replace(trace, steps=(*trace.steps, cut_short))
            reason = redact(str(error) or "The run was interrupted.", task.secrets)
            trace = replace(trace, status="failed", error=reason)
            if isinstance(error, KeyboardInterrupt):
                raise Interrupted(trace) from error
            if isinstance(error, self._smolagents.AgentGenerationError) and not trace.steps:
                raise ModelUnavailable(reason) from error
        return trace

    def _with_tools(self, task: Task) -> Task:
        declared = by_name(task.tools)
        own = self._agent.tools | self._agent.managed_agents
        names = [name for name in own if name != "final_answer"]
        if strays := [name for name in declared if name not in own]:
            raise DefinitionError(
                f"The agent has no tool named {strays[0]}, so the task's settings for it would not "
                "hold. Give it to the agent itself, or take it out of the task."
            )
        return altered(task, tools=[declared.get(name, own[name]) for name in names])

    @contextmanager
    def _relayed(self, relay: Relay) -> Iterator[None]:
        """Put stand-ins in place, and afterwards leave no variable of this run to the next."""
        agent = self._agent
        executor = getattr(agent, "python_executor", None)
        variables = [getattr(executor, name, {}) for name in ("state", "custom_tools")]
        with ExitStack() as stack:
            for each in (agent.tools, agent.managed_agents, agent.state, *variables):
                stack.callback(each.update, dict(each))
                stack.callback(each.clear)
            for each in (agent.tools, agent.managed_agents):
                each |= {n: StandIn(it, relay) for n, it in each.items() if n != "final_answer"}
            yield

    def _follow(
        self, task: Task, inputs: Mapping[str, Any], trace: Trace, history: History, relay: Relay
    ) -> Iterator[Trace]:
        """The trace, each time that it changes."""
        smolagents, answer, last = self._smolagents, None, None
        history.allow_model_call()
        for event in self._start(task, inputs):
            if isinstance(event, smolagents.ActionOutput):
                answer = event.output
            elif isinstance(event, smolagents.PlanningStep):
                trace = _counted(trace, history, event)
            elif isinstance(event, smolagents.ActionStep) and event is not last:
                last = event  # it comes twice when the steps run out
                if event.model_output_message is None:
                    continue  # the model failed, and smolagents raises that next
                step = self._step(event, relay.take_calls(), answer, task)
                yield (trace := replace(trace, steps=(*trace.steps, step)))
                yield (trace := _counted(trace, history, event))
                history.check()
                if not event.is_final_answer:
                    history.allow_model_call()
        if last and last.is_final_answer:
            yield concluded(task, trace, answer)
        else:
            reason = f"There was no answer after {len(trace.steps)} steps. Raise max_steps."
            yield replace(trace, status="max_steps", error=reason)

    def _start(self, task: Task, inputs: Mapping[str, Any]) -> Any:
        text = task.render(inputs)
        if self._writes_code:
            return self._agent.run(text, stream=True, additional_args=deepcopy(dict(inputs)))
        # As variables, inputs would replace any argument that happens to spell their name.
        unsaid = [f"{name}: {it}" for name, it in inputs.items() if name not in task.slots]
        return self._agent.run("\n".join([text, *unsaid]), stream=True)

    def _step(self, event: Any, calls: tuple[Call, ...], answer: Any, task: Task) -> Step:
        if self._writes_code:
            code = event.code_action or ""
        else:
            code = code_for(calls, *[answer] * event.is_final_answer)
        error = event.error and f"{type(event.error).__name__}: {event.error}"
        texts = [str(event.model_output or ""), code, event.observations or "", error]
        reply, code, printed, error = redact(texts, task.secrets)
        tokens = event.token_usage.total_tokens if event.token_usage else 0
        return Step(reply, code, printed, error, calls, tokens=tokens)


def _counted(trace: Trace, history: History, event: Any) -> Trace:
    used = event.token_usage
    history.count_model_call(Reply("", used and used.input_tokens, used and used.output_tokens))
    return replace(trace, model_calls=history.meter.model_calls, tokens=history.meter.tokens)
