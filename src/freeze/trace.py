"""The record of one explored run, and its file format."""

import json
import os
import reprlib
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass, field, fields, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Literal, get_args

from freeze import notebook
from freeze.errors import CodecError, LimitError, TraceError
from freeze.folders import make_private
from freeze.limits import MB, TRACE_BYTES
from freeze.tools import Effect, Grants, ToolSpec
from freeze.tools.spec import CLOCK_AND_CHANCE, Approval
from freeze.values import decode, digest, encode

__all__ = ["Call", "Judgement", "Place", "Review", "Status", "Step", "Trace"]

FORMAT = "freeze-trace"
VERSION = 1
BY_THE_GRAPH = "(The graph made these calls.)"  # the reply of the step before a hand-off
IN_DOUBT = "The write is in doubt: it may or may not have happened."
# The errors of a call that was not allowed, in a run that went on all the same.
DENIED = "Denied: The task's policy denies this call."
DECLINED = "Declined: The user declined this call."
UNAPPROVED = "Declined: Nobody is here to approve this call."

# What a step may leave out of its file, and what is no part of a trace's id.
_DETAILS: dict[str, Any] = {
    "shown": str,
    "changed": list,
    "plan": str,
    "tokens": int,
    "cost": int | float,
}

_BRIEF = reprlib.Repr()
_BRIEF.maxstring = _BRIEF.maxother = 200

Status = Literal["done", "rejected", "max_steps", "failed", "dry_run"]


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
        """A call whose result could not be recorded has an error, but was made all the same."""
        return self.error is None or self.error.startswith("CodecError: The call was made")

    @property
    def in_doubt(self) -> bool:
        """Whether this is a write that was cut off, and may have happened all the same."""
        return (self.error or "").endswith(IN_DOUBT)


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
    `tools` has the task's tools, and then the built-in ones that the run used.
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

    @property
    def id(self) -> str:
        """A short hash of what the run did, whatever its model, its safeguards and its review."""
        return digest(self._behaviour())[:12]

    @property
    def flaw(self) -> str | None:
        """Why the compiler will not learn from this run, if it will not."""
        if self.status != "done":
            return f"its status is {self.status!r}" + (f": {self.error}" if self.error else "")
        for _, call in _every_call(self):
            if call.in_doubt:
                return f"its call to {call.tool} may or may not have happened"
            if call.trace and call.trace.status != "done":
                return f"its managed agent {call.tool} did not finish well"
            # Else the compiler would learn that such a case needs no such call.
            if call.error in (DENIED, DECLINED, UNAPPROVED) and not self.review:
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
        header = {"format": FORMAT, "version": VERSION}
        text = json.dumps(header | _dump_trace(self), indent=2, ensure_ascii=False)
        path = Path(folder) / f"{self.id}.json"
        with suppress(TraceError):
            if not self.review and _read(path).get("review"):
                return path
        try:
            # A lone surrogate has no UTF-8 form; its backslash form is its JSON escape.
            write_atomically(path, f"{text}\n".encode(errors="backslashreplace"))
        except OSError as error:
            raise TraceError(
                f"Cannot save a trace in {folder}: {error.strerror}. Choose a writable folder."
            ) from None
        return path

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Trace":
        """Read a saved trace. Raises TraceError with the cause and the fix."""
        data = _read(Path(path))
        try:
            trace = _load_trace(data)
            _dump_trace(trace)  # holds each value to the limits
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

    def _behaviour(self) -> dict[str, Any]:
        data = _dump_run(self)
        if self.review:
            data |= {"status": self.review.status, "error": self.review.error}
        # What the run made of its readings shows in its other calls, and in its answer.
        data["tools"] = [spec for spec in data["tools"] if spec["name"] not in CLOCK_AND_CHANCE]
        for spec in data["tools"]:
            del spec["protections"]
            spec.pop("approval", None)
        for step in data["steps"]:
            for name in _DETAILS:
                step.pop(name, None)
            step["calls"] = [call for call in step["calls"] if call["tool"] not in CLOCK_AND_CHANCE]
            for call in step["calls"]:
                call.pop("trace", None)
            for judgement in step.get("judgements", ()):
                judgement.pop("kind", None)
        return data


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


def _dump_trace(trace: Trace) -> dict[str, Any]:
    origin = {name: getattr(trace, name) for name in ("model", "model_calls", "tokens", "cost")}
    optional: dict[str, Any] = {"sensitive": trace.sensitive}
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
        "tools": [{k: v for k, v in asdict(it).items() if v is not None} for it in trace.tools],
    }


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
    } | ({"trace": _dump_trace(call.trace)} if call.trace else {})


def write_atomically(path: Path, content: bytes) -> None:
    make_private(path.parent)
    handle, draft = tempfile.mkstemp(dir=path.parent, prefix=".", suffix=".part")
    try:
        with os.fdopen(handle, "wb") as file:
            file.write(content)
            file.flush()
            os.fsync(handle)
        Path(draft).replace(path)
    finally:
        Path(draft).unlink(missing_ok=True)


def _read(path: Path) -> dict[str, Any]:
    try:
        if path.stat().st_size > TRACE_BYTES:
            raise TraceError(
                f"{path} is over the limit of {TRACE_BYTES // MB} MB for a trace. "
                "Remove it, and explore again with tools that return less."
            )
        data = json.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise TraceError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    except UnicodeDecodeError as error:
        cut = error.reason == "unexpected end of data"
        raise TraceError(
            f"{path} is cut off. Restore it, or remove it and explore again."
            if cut
            else f"{path} is not UTF-8 text. Save it as UTF-8, or remove it if it is not a trace."
        ) from None
    except (RecursionError, ValueError) as error:
        raise TraceError(
            f"{path} is cut off or is not JSON ({error}). Restore it, or remove it and explore "
            "again."
        ) from None
    if not isinstance(data, dict) or data.get("format") != FORMAT:
        raise TraceError(f"{path} is not a freeze trace. Move it away from the traces.")
    version = data.get("version")
    if isinstance(version, int) and version > VERSION:
        raise TraceError(
            f"{path} has the newer trace format {version}, and this freeze reads format {VERSION}. "
            "Upgrade freeze, or remove the trace and explore again."
        )
    if version != VERSION:
        raise TraceError(f"{path} has no valid format version. Remove it, or explore again.")
    return data


def _load_trace(data: Any) -> Trace:
    review = _get({"review": None} | data, "review", dict | None)
    return Trace(
        task=_get(data, "task", str),
        inputs=_by_name(data, "inputs"),
        tools=tuple(map(_load_tool, _get(data, "tools", list))),
        steps=tuple(map(_load_step, _get(data, "steps", list))),
        status=_choice(data, "status", Status),
        output=decode(_get(data, "output", object)),
        error=_get(data, "error", str | None),
        model=_get(data, "model", str),
        model_calls=_get(data, "model_calls", int),
        tokens=_get(data, "tokens", int),
        cost=_get(data, "cost", int | float),
        sensitive=tuple(map(str, _get({"sensitive": []} | data, "sensitive", list))),
        review=review
        and Review(
            _get(review, "by", str),
            _get(review, "at", str),
            _choice(review, "status", Status),
            _get(review, "error", str | None),
        ),
        grants=_load_grants(data["grants"]) if "grants" in data else Grants(),
        started=_get({"started": decode(data.get("started"))}, "started", datetime | None),
    )


def _load_grants(data: Any) -> Grants:
    imports, read, write = (
        tuple(map(str, _get(data, name, list))) for name in ("imports", "read", "write")
    )
    versions = {name: str(it) for name, it in _get(data, "versions", dict).items()}
    return Grants(imports, read, write, versions)


def _load_tool(data: Any) -> ToolSpec:
    return ToolSpec(
        name=_get(data, "name", str),
        description=_get(data, "description", str),
        effect=_choice(data, "effect", Effect),
        parameters=_get(data, "parameters", dict),
        returns=_get(data, "returns", dict),
        protections=tuple(map(str, _get(data, "protections", list))),
        approval=_load_approval(data["approval"]) if data.get("approval") else None,
    )


def _load_approval(data: Any) -> Approval:
    return Approval(
        rule=_get(data, "rule", str),
        helpers=list(map(str, _get(data, "helpers", list))),
        values={name: str(it) for name, it in _get(data, "values", dict).items()},
    )


def _load_step(data: Any) -> Step:
    step = Step(
        reply=_get(data, "reply", str),
        code=_get(data, "code", str),
        printed=_get(data, "printed", str),
        error=_get(data, "error", str | None),
        calls=tuple(map(_load_call, _get(data, "calls", list))),
    )
    details = {name: _get(data, name, kind) for name, kind in _DETAILS.items() if name in data}
    details["changed"] = tuple(map(str, details.get("changed", ())))
    judged = _get({"judgements": []} | data, "judgements", list)
    return replace(step, judgements=tuple(_load_judgement(decode(it)) for it in judged), **details)


def _load_judgement(data: Any) -> Judgement:
    return Judgement(
        question=_get(data, "question", str),
        options=_get(data, "options", list | None),
        evidence=_get(data, "evidence", dict),
        answer=_get(data, "answer", object),
        after=_get(data, "after", int),
        kind=_get({"kind": None} | data, "kind", dict | None),
    )


def _load_call(data: Any) -> Call:
    place = _get(data, "place", dict | None)
    return Call(
        tool=_get(data, "tool", str),
        arguments=_by_name(data, "arguments"),
        result=decode(_get(data, "result", object)),
        error=_get(data, "error", str | None),
        place=None if place is None else Place(*(_get(place, f.name, int) for f in fields(Place))),
        trace=_load_trace(_get(data, "trace", dict)) if "trace" in data else None,
    )


def _get(data: Any, name: str, kind: Any) -> Any:
    if not isinstance(data, dict) or name not in data or not isinstance(data[name], kind):
        raise TraceError(f"a field {name!r} is missing or has the wrong type.")
    return data[name]


def _choice(data: Any, name: str, options: Any) -> Any:
    if _get(data, name, str) not in get_args(options):
        raise TraceError(f"{data[name]!r} is not a known {name}.")
    return data[name]


def _by_name(data: Any, name: str) -> Any:
    return _get({name: decode(_get(data, name, dict))}, name, dict)
