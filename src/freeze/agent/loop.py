"""Ask the model, run its code, show it what happened; until it answers.

Replies and calls are journalled, so a run that stopped is taken up by going through them again.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from freeze import telemetry
from freeze.agent import prompt
from freeze.agent.calls import CallLog
from freeze.agent.fences import NoCode, code_in
from freeze.executor import Backend, Local
from freeze.executor.host import DEFAULT_IMPORTS, Executor, Outcome, Reading
from freeze.journal.gate import Confirm, Gate, Manner
from freeze.journal.history import History, Visit, finished
from freeze.journal.records import AGENT, Entry
from freeze.journal.secrets import redact
from freeze.model import DEADLINE, Message, Model, ask, model_name
from freeze.tools import Task, by_name
from freeze.trace import Call, Step, Trace
from freeze.values import decode, encode


@dataclass(frozen=True)
class Settings:
    model: Model
    step_timeout: float
    max_steps: int
    imports: tuple[str, ...]
    confirm: Confirm | None
    on_step: Callable[[Step], object] | None
    model_timeout: float = DEADLINE
    executor: Backend = field(default_factory=Local)


@dataclass(frozen=True)
class Briefing:
    """What an agent that takes over a run is told, and the writes that it must not repeat."""

    text: str = ""
    variables: Mapping[str, Any] = field(default_factory=dict)
    writes: tuple[Call, ...] = ()


def first_trace(settings: Settings, task: Task, inputs: Mapping[str, Any]) -> Trace:
    return Trace(
        task=task.template,
        inputs=decode(encode(dict(inputs))),
        tools=tuple(tool.spec for tool in task.tools),
        steps=(),
        status="max_steps",
        error=f"There was no answer after {settings.max_steps} steps. Raise max_steps.",
        model=model_name(settings.model),
        sensitive=task.sensitive,
    )


def explore(
    settings: Settings, task: Task, trace: Trace, history: History, briefing: Briefing | None = None
) -> Iterator[Trace]:
    """The trace, each time that it changes. Raises ModelUnavailable and Stopped."""
    manner = Manner(bool(briefing), settings.confirm, settings.step_timeout)
    briefing = briefing or Briefing()
    tools = by_name(task.tools)
    log = CallLog(tools, briefing.writes)
    rules = prompt.instructions(trace.tools, {*DEFAULT_IMPORTS, *settings.imports})
    messages = [
        _say(
            "system", rules + prompt.folders(settings.executor.readable, settings.executor.writable)
        ),
        _say("user", prompt.assignment(task.render(trace.inputs), trace.inputs) + briefing.text),
    ]
    variables = {**briefing.variables, **trace.inputs}
    names = {"gen_ai.agent.name": "freeze", "gen_ai.conversation.id": history.run_id}
    with (
        telemetry.span("invoke_agent", "freeze", names),
        Executor(tools, variables, settings.imports, backend=settings.executor) as executor,
    ):
        for number in range(1, settings.max_steps + 1):
            with telemetry.span("step", str(number), {"freeze.step.number": number}):
                visit = Visit(history, AGENT, number)
                entry = _reply(settings, visit, messages)
                reply, keep = entry.result["text"], partial(_keep_readings, history, entry)
                call = partial(log.call, Gate(task, visit, manner))
                code, outcome = "", Outcome("Interrupted: the step did not finish")
                try:
                    if entry.result["cut_off"]:
                        raise NoCode(
                            "the reply was cut off, so none of it ran. Send a shorter one."
                        )
                    code = code_in(reply)
                    outcome = executor.run(
                        code,
                        call,
                        timeout=settings.step_timeout,
                        readings=entry.result["readings"],
                        on_readings=keep,
                    )
                    keep(outcome.readings)
                except NoCode as reason:
                    outcome = Outcome(f"NoCode: {reason}")
                finally:  # after Ctrl-C too, so that the step's calls are on record
                    calls, repeated = log.end_step(failed=outcome.error is not None)
                    step = Step(reply, code, outcome.printed, outcome.error, calls)
                    trace = _extended(trace, step, history)
                    yield trace
                visit.close()
            if settings.on_step:
                settings.on_step(step)
            if outcome.answered:
                break
            messages.append(_say("assistant", reply or "(empty)"))
            messages.append(_say("user", prompt.observation(step, repeated)))
    if outcome.answered:
        yield _checked(task, replace(trace, status="done", output=outcome.answer, error=None))


def _reply(settings: Settings, visit: Visit, messages: list[Message]) -> Entry:
    history = visit.history
    entry = visit.advance("reply", "model", {})
    if entry.state != "finished":
        history.allow_model_call()
        reply = ask(settings.model, messages, None, settings.model_timeout)
        history.count_model_call(reply)
        history.answer(None, "a hand-off")  # whatever the graph had asked no longer matters
        entry = history.record(
            finished(entry, {"text": reply.text or "", "cut_off": reply.cut_off, "readings": ()}),
            commit=True,
        )
    return entry


def _keep_readings(history: History, reply: Entry, readings: tuple[Reading, ...]) -> None:
    """What the step drew from the clock and from chance, so that it can be run again alike."""
    if len(readings) > len(reply.result["readings"]):
        history.record(finished(reply, reply.result | {"readings": readings}), commit=False)


def _extended(trace: Trace, step: Step, history: History) -> Trace:
    used = history.meter
    steps = (*trace.steps, step)
    return replace(
        trace, steps=steps, model_calls=used.model_calls, tokens=used.tokens, cost=used.cost
    )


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
