"""Ask the model, carry out its reply, show it what happened; until it answers.

Replies and calls are journalled, so a run that stopped is taken up by going through them again.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import partial
from typing import Any

from freeze.agent import prompt
from freeze.agent.caller import Caller
from freeze.agent.coder import Coder
from freeze.agent.repeats import Made, Repeats
from freeze.agent.settings import Settings
from freeze.agent.step import LiveStep, Venture
from freeze.executor.host import Outcome
from freeze.journal.history import History
from freeze.journal.records import AGENT
from freeze.journal.secrets import redact
from freeze.model import model_name
from freeze.system import telemetry
from freeze.tools import Grants, Task, ToolSpec, by_name, is_built_in
from freeze.tools.built_in import built_in_spec
from freeze.trace import Call, Step, Trace
from freeze.values import carried


@dataclass(frozen=True)
class Briefing:
    """What an agent that takes over a run is told, and the writes that it must not repeat."""

    text: str = ""
    variables: Mapping[str, Any] = field(default_factory=dict)
    writes: tuple[Call, ...] = ()


def first_trace(settings: Settings, task: Task, inputs: Mapping[str, Any]) -> Trace:
    return Trace(
        task=task.template,
        inputs=carried(dict(inputs)),
        tools=tuple(tool.spec for tool in task.tools),
        steps=(),
        status="max_steps",
        error=f"There was no answer after {settings.max_steps} steps. Raise max_steps.",
        model=model_name(settings.model),
        sensitive=task.sensitive,
        started=datetime.now().astimezone(),
        instructions=redact(settings.instructions.strip(), task.secrets),
        is_follow_up=bool(settings.chat),
    )


def explore(
    settings: Settings, task: Task, trace: Trace, history: History, briefing: Briefing | None = None
) -> Iterator[Trace]:
    """The trace, each time that it changes. Raises ModelUnavailable and Stopped.

    A run with a briefing, even an empty one, is a stored run, and can wait for a person.
    """
    tools, settled = by_name(task.tools), briefing.writes if briefing else ()
    repeats = Repeats((tools[call.tool], call) for call in settled if call.tool in tools)
    venture = Venture(settings, task, history, repeats, briefing is not None, _delegate)
    used = history.meter  # which also holds what a graph used before the agent took over
    for each in _steps(venture, trace, briefing or Briefing(), []):
        yield replace(each, model_calls=used.model_calls, tokens=used.tokens, cost=used.cost)


def _delegate(venture: Venture, inputs: dict[str, Any]) -> Iterator[Trace]:
    first, kept = first_trace(venture.settings, venture.task, inputs), list[Made]()
    for trace in _steps(venture, first, Briefing(), kept):
        yield trace
    if trace.status not in ("done", "dry_run"):  # its caller is likely to try again
        venture.repeats.strand(kept)


def _steps(venture: Venture, trace: Trace, briefing: Briefing, kept: list[Made]) -> Iterator[Trace]:
    """`kept` gathers the calls of the steps that went well."""
    settings, task, history = venture.settings, venture.task, venture.history
    variables = {**briefing.variables, **trace.inputs}
    coding = partial(Coder, settings, task, variables, venture.base)
    actor = Caller(settings, task) if settings.tool_calling else coding()
    messages = prompt.opening(settings, task, trace.inputs, briefing.text, venture.base)
    name = "freeze" if venture.node == AGENT else "managed"
    names = {"gen_ai.agent.name": name, "gen_ai.conversation.id": history.run_id}
    with telemetry.span("invoke_agent", name, names), actor:
        for number in range(1, settings.max_steps + 1):
            with telemetry.span("step", str(number), {"freeze.step.number": number}):
                live, every = LiveStep(venture, number), settings.plan_every
                request = prompt.plan_request(settings.max_steps - number + 1, first=number == 1)
                due = every is not None and (number - 1) % every == 0
                if (plan := live.plan([*messages, request], due=due)) is not None:
                    messages += [request, *prompt.planned(plan)]
                versions = actor.versions() if number == 1 else {}
                reply = live.ask(
                    "model", messages, actor.schema, versions=versions, asks_clock=True
                )
                _check_versions(history, reply.result["versions"], versions)
                if number == 1:
                    trace = replace(trace, grants=trace.grants | _grants(venture, versions))
                outcome = Outcome("Interrupted: the step did not finish")
                try:
                    outcome = actor.act(live, reply)
                finally:  # after Ctrl-C too, so that the step's calls are on record
                    step = live.record(reply.result["text"], plan, outcome)
                    trace = replace(
                        trace,
                        tools=_with_built_ins(trace.tools, [*trace.steps, step]),
                        steps=(*trace.steps, step),
                        model_calls=trace.model_calls + live.used.model_calls,
                        tokens=trace.tokens + step.tokens,
                        cost=trace.cost + step.cost,
                    )
                    if settings.chat is not None:
                        settings.chat[:] = prompt.so_far(messages, step, outcome)
                    yield trace
            if outcome.error is None:
                kept += [*live.repeated, *live.made]
            else:
                venture.repeats.strand([*live.repeated, *live.made])
            if settings.on_step and live.before is None:
                settings.on_step(step)
            if answered := outcome.answered and not live.overtaken:
                break
            repeated = [call for _, call in live.repeated]
            renewable = not all(map(venture.repeats.is_settled, repeated))
            messages += prompt.exchange(
                settings, step, repeated, renewable=renewable, answered=outcome.answered
            )
    if answered and settings.dry_run:
        error = "It was a dry run, in which no write was made."
        yield replace(trace, status="dry_run", output=outcome.answer, error=error)
    elif answered:
        trace = replace(trace, status="done", output=outcome.answer, error=None)
        check = partial(checked, task)
        yield check(trace) if venture.node == AGENT else live.check_once(check, trace)


def _grants(venture: Venture, versions: Mapping[str, str]) -> Grants:
    named = ((name.partition(" ")[2], version) for name, version in versions.items())
    packages = {name: version for name, version in named if name}
    return replace(venture.settings.grants(venture.base), versions=packages)


def _with_built_ins(tools: tuple[ToolSpec, ...], steps: list[Step]) -> tuple[ToolSpec, ...]:
    used = {call.tool for step in steps for call in step.calls if is_built_in(call.tool)}
    own = (spec for spec in tools if not is_built_in(spec.name))
    return (*own, *map(built_in_spec, sorted(used)))


def _check_versions(history: History, then: dict[str, str], now: dict[str, str]) -> None:
    if changed := [name for name in then | now if then.get(name) != now.get(name)]:
        how = "; ".join(f"{it} was {then.get(it)} and is {now.get(it)}" for it in changed)
        history.stop(
            "failed",
            f"The agent's steps cannot be repeated here: {how}. Resume the run where it has what "
            "it began with, or cancel it.",
        )


def checked(task: Task, trace: Trace) -> Trace:
    """The finished trace, rejected if the task's check does not accept it."""
    if task.check is None:
        return trace
    try:
        # Copies, so that a check cannot alter the record.
        accepted = task.check(*carried([trace.inputs, trace.output]))
    except Exception as error:
        reason = f"The task's check raised {type(error).__name__}: {error}"
        return replace(trace, status="rejected", error=redact(reason, task.secrets))
    if accepted:
        return trace
    return replace(trace, status="rejected", error="The task's check did not accept this run.")
