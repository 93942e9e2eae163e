"""An explored run, its steps and their calls."""

import os
import reprlib
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from freeze.errors import CodecError, LimitError, TraceError
from freeze.text import notebook
from freeze.tools import ASK_USER, Grants, ToolSpec
from freeze.tools.spec import CLOCK_AND_CHANCE
from freeze.trace import files
from freeze.trace.files import Status
from freeze.values import digest, encode

BY_THE_GRAPH = "(The graph made these calls.)"  # the reply of the step before a hand-off
IN_DOUBT = "The write is in doubt: it may or may not have happened."
IN_PART = "The call was made in part."
# The errors of a call that was not allowed, in a run that went on all the same.
DENIED = "Denied: The task's policy denies this call."
DECLINED = "Declined: The user declined this call."
UNAPPROVED = "Declined: Nobody is here to approve this call."
UNANSWERED = "Declined: Nobody is here to reply."

_BRIEF = reprlib.Repr()
_BRIEF.maxstring = _BRIEF.maxother = 200

# What a step may leave out of its file, and what is no part of a trace's id.
_DETAILS = ("shown", "changed", "plan", "tokens", "cost")


@dataclass(frozen=True)
class Place:
    """Where a call stands in its step's code.

    Lines count from 1 and columns from 0, in characters; the end is exclusive.
    """

    line: int
    column: int
    end_line: int
    end_column: int


@dataclass(frozen=True)
class Call:
    """One tool call. `arguments` holds only those that were passed, by name, as validated.

    `error` is None or "TypeName: message". `place` is None for a call that no code made. `trace`
    is the run of the managed agent that was called.
    """

    tool: str
    arguments: dict[str, Any]
    result: Any = None
    error: str | None = None
    place: Place | None = None
    trace: "Trace | None" = field(default=None, repr=False)

    @property
    def took_effect(self) -> bool:
        """Even with an error, if it was made in part or its result could not be recorded."""
        if self.error is None:
            return True
        return self.error.startswith("CodecError: The call was made") or self.error.endswith(
            IN_PART
        )

    @property
    def in_doubt(self) -> bool:
        """Whether this is a write that was cut off, and may have happened all the same."""
        return (self.error or "").endswith(IN_DOUBT)

    @property
    def is_message(self) -> bool:
        """Whether it was said to the user, whose reply is the result."""
        return self.tool == ASK_USER and list(self.arguments) == ["message"]


@dataclass(frozen=True)
class Judgement:
    """One `decide(...)` in the agent's code, made `after` that many of its step's calls.

    Where a type was asked for, `options` is None and `kind` is its JSON Schema, if that is known.
    A record's answer is a dict.
    """

    question: str
    options: list[Any] | None
    evidence: dict[str, Any]
    answer: Any
    after: int = 0
    kind: dict[str, Any] | None = None


@dataclass(frozen=True)
class Review:
    """A person's verdict on a run, with the `status` and `error` that it had before any."""

    by: str
    at: str
    status: Status
    error: str | None


@dataclass(frozen=True)
class Step:
    """One reply of the model, and what running its code did.

    `shown` is the repr of the code's last expression, and `changed` names the variables that it
    changed. `plan` was made just before the reply. `tokens` and `cost` cover all that the step
    asked of a model: its plan, its judgements and its managed agents too.
    """

    reply: str
    code: str
    printed: str = ""
    error: str | None = None
    calls: tuple[Call, ...] = ()
    judgements: tuple[Judgement, ...] = ()
    shown: str | None = None
    changed: tuple[str, ...] = ()
    plan: str | None = None
    tokens: int = 0
    cost: float = 0.0


@dataclass(frozen=True)
class Trace:
    """One run of an agent. Only a run whose status is "done" finished and was accepted.

    `task` is the template, and `error` says why a run is not done. `sensitive` is the task's.
    `tools` has the task's tools, and then the built-in ones that the run used. `instructions` are
    the agent's.
    """

    task: str
    inputs: dict[str, Any]
    tools: tuple[ToolSpec, ...] = field(repr=False)
    steps: tuple[Step, ...] = field(repr=False)
    status: Status
    output: Any = None
    error: str | None = None
    model: str = ""
    model_calls: int = 0
    tokens: int = 0
    cost: float = 0.0
    sensitive: tuple[str, ...] = ()
    review: Review | None = None
    grants: Grants = field(default_factory=Grants, repr=False)
    started: datetime | None = field(default=None, repr=False, compare=False)
    instructions: str = field(default="", repr=False)
    is_follow_up: bool = field(default=False, repr=False)

    @property
    def id(self) -> str:
        """A short hash of what the run did, whatever its model, its safeguards and its review."""
        return digest(_behaviour(self))[:12]

    @property
    def flaw(self) -> str | None:
        """Why the compiler will not learn from this run, if it will not."""
        if self.status != "done":
            return f"its status is {self.status!r}" + (f": {self.error}" if self.error else "")
        if self.is_follow_up:
            return "it follows up another run, whose variables and words it does not hold"
        for _, call in _every_call(self):
            if call.in_doubt:
                hint = "a write that says no must raise freeze.Refused"
                return f"its call to {call.tool} may or may not have happened ({hint})"
            if (call.error or "").endswith(IN_PART):
                return f"its call to {call.tool} was made only in part"
            if call.trace and call.trace.status != "done":
                return f"its managed agent {call.tool} did not finish well"
            # Else the compiler would learn that such a case needs no such call.
            if call.error in (DENIED, DECLINED, UNAPPROVED, UNANSWERED) and not self.review:
                return f"its call to {call.tool} was not allowed"
        return None

    def reviewed(self, *, accept: bool, by: str, reason: str | None = None) -> "Trace":
        """The trace with a person's verdict, which overrules the task's check."""
        if self.status not in ("done", "rejected"):
            raise TraceError(
                f"Trace {self.id} is {self.status!r}, so it is never learned from. Only a run "
                "that answered can be accepted or rejected."
            )
        before = self.review or self
        now = datetime.now(UTC).isoformat(timespec="seconds")
        review = Review(by, now, before.status, before.error)
        if accept:
            return replace(self, status="done", error=None, review=review)
        error = f"{by} rejected it" + (f": {reason}" if reason else ".")
        return replace(self, status="rejected", error=error, review=review)

    def save(self, folder: str | os.PathLike[str]) -> Path:
        """Write the trace to `<folder>/<id>.json`, whole or not at all.

        If that file holds a review, it stays: doing the same again does not make a run good.
        """
        path = Path(folder) / f"{self.id}.json"
        files.write(path, _dumped(self))
        return path

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Trace":
        """Read a saved trace. Raises TraceError with the cause and the fix."""
        from freeze.trace.schema import fields_in

        data = files.read(Path(path))
        try:
            trace = Trace(**fields_in(data, (Trace, Step, Call, Place, Judgement, Review)))
            _dumped(trace)  # holds each value to the limits
        except LimitError as error:
            raise TraceError(f"{path} is past a limit: {error}") from None
        except (CodecError, RecursionError, TraceError) as error:
            raise TraceError(f"{path} is damaged: {error} Remove it, or explore again.") from None
        return trace

    def _repr_html_(self) -> str:
        facts = {"task": self.task, "inputs": notebook.brief(self.inputs), "model": self.model}
        facts["answer" if self.status == "done" else "error"] = self.error or notebook.brief(
            self.output
        )
        steps = (_step_html(number, step) for number, step in enumerate(self.steps, 1))
        return notebook.card(f"Trace {self.id}: {self.status}", facts, steps)


def spell_call(tool: str, arguments: dict[str, Any]) -> str:
    """A call as code would make it, with long values cut short."""
    return f"{tool}({', '.join(f'{name}={_BRIEF.repr(it)}' for name, it in arguments.items())})"


def writes_of(trace: Trace) -> Iterator[Call]:
    """The writes that took effect, in order, with a managed agent's own in its place."""
    for own, call in _every_call(trace):
        is_write = any(it.name == call.tool and it.effect == "write" for it in own.tools)
        if is_write and call.took_effect and not call.trace:
            yield call


def _every_call(trace: Trace) -> Iterator[tuple[Trace, Call]]:
    """Its managed agents' too, each with the trace that holds it."""
    for call in (call for step in trace.steps for call in step.calls):
        yield trace, call
        if call.trace:
            yield from _every_call(call.trace)


def _step_html(number: int, step: Step) -> str:
    calls = "\n".join(
        f"{spell_call(call.tool, call.arguments)} -> {call.error or notebook.brief(call.result)}"
        for call in step.calls
    )
    tools = ", ".join(dict.fromkeys(call.tool for call in step.calls)) or "no call"
    facts = {"code": step.code or step.reply, "calls": calls, "printed": step.printed}
    title = f"Step {number}: {tools}{' (failed)' if step.error else ''}"
    return notebook.section(title, facts | {"error": step.error})


def _dumped(trace: Trace) -> dict[str, Any]:
    origin = {name: getattr(trace, name) for name in ("model", "model_calls", "tokens", "cost")}
    optional: dict[str, Any] = {"sensitive": trace.sensitive, "instructions": trace.instructions}
    optional["review"] = trace.review and asdict(trace.review)
    optional["grants"] = asdict(trace.grants) if trace.grants != Grants() else None
    optional["started"] = trace.started and encode(trace.started)
    return origin | {name: it for name, it in optional.items() if it} | _dump_run(trace)


def _dump_run(trace: Trace) -> dict[str, Any]:
    return {
        "task": trace.task,
        "inputs": encode(trace.inputs),
        "status": trace.status,
        "output": encode(trace.output),
        "error": trace.error,
        "steps": [_dump_step(step) for step in trace.steps],
        "tools": [_dump_tool(asdict(it)) for it in trace.tools],
    } | ({"is_follow_up": True} if trace.is_follow_up else {})


def _dump_tool(spec: dict[str, Any]) -> dict[str, Any]:
    unsaid = (("approval", None), ("concurrency", 1))
    return {name: it for name, it in spec.items() if (name, it) not in unsaid}


def _dump_step(step: Step) -> dict[str, Any]:
    data = vars(step) | {
        "calls": [_dump_call(call) for call in step.calls],
        "judgements": [_dump_judgement(each) for each in step.judgements],
    }
    return {name: it for name, it in data.items() if it or name not in (*_DETAILS, "judgements")}


def _dump_judgement(judgement: Judgement) -> Any:
    return encode({name: it for name, it in vars(judgement).items() if it or name != "kind"})


def _dump_call(call: Call) -> dict[str, Any]:
    return {
        "tool": call.tool,
        "arguments": encode(call.arguments),
        "result": encode(call.result),
        "error": call.error,
        "place": asdict(call.place) if call.place else None,
    } | ({"trace": _dumped(call.trace)} if call.trace else {})


def _behaviour(trace: Trace) -> dict[str, Any]:
    """What a trace's id is a hash of."""
    data = _dump_run(trace)
    if trace.review:
        data |= {"status": trace.review.status, "error": trace.review.error}
    # What the run made of its readings shows in its other calls, and in its answer.
    data["tools"] = [spec for spec in data["tools"] if spec["name"] not in CLOCK_AND_CHANCE]
    for spec in data["tools"]:
        del spec["protections"]
        spec.pop("approval", None)
        spec.pop("concurrency", None)
    for step in data["steps"]:
        for name in _DETAILS:
            step.pop(name, None)
        step["calls"] = [call for call in step["calls"] if call["tool"] not in CLOCK_AND_CHANCE]
        for call in step["calls"]:
            call.pop("trace", None)
        for judgement in step.get("judgements", ()):
            judgement.pop("kind", None)
    return data
