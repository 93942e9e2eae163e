"""Replays the recorded runs on an edited graph, in the sandbox and with no live tool."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Literal

from freeze.errors import ArgumentError, ExecutorError
from freeze.executor.choice import chosen
from freeze.executor.host import Executor
from freeze.runtime.nodes.workers import OWN_IMPORTS
from freeze.testing import Recording
from freeze.testing.player import most_calls
from freeze.testing.tape import Tape
from freeze.tools import Grants, is_built_in
from freeze.trace import Call
from freeze.trace.likeness import same
from freeze.values import as_rows, plain
from freeze.web.showing import brief, on_one_line
from freeze_review.reading.runs import RecordedRun
from freeze_review.workflow import Workflow

Outcome = Literal["repeats", "differs", "stops", "unknown"]
_WARM_UP = """\
from freeze.executor.worker.walks import Walk
walk = Walk(__builtins__ | {"__tool__": __tool__}, sources)"""
_SECONDS = 20
_ALIAS = re.compile(r"(\w+): .*known_as\(\"([^\"]*)\"\)")


@dataclass(frozen=True)
class Rehearsal:
    """What the code does now. `calls` are by node, and `new` are the writes that the run lacked."""

    outcome: Outcome
    reason: str
    calls: dict[str, list[Call]]
    new: list[Call]
    output: Any = None

    @property
    def made(self) -> list[Call]:
        return [call for calls in self.calls.values() for call in calls]


class _Ended(Exception):
    def __init__(self, outcome: Outcome, reason: str) -> None:
        self.outcome, self.reason = outcome, reason


def rehearse(workflow: Workflow, runs: Iterable[RecordedRun]) -> dict[str, Rehearsal]:
    runs = list(runs)
    try:
        return dict(_rehearsed(workflow, runs)) if runs else {}
    except (_Ended, ExecutorError) as error:
        reason = f"The edited code cannot be replayed here: {getattr(error, 'reason', error)}"
        return {run.id: Rehearsal("unknown", reason, {}, []) for run in runs}


def _rehearsed(workflow: Workflow, runs: list[RecordedRun]) -> Iterator[tuple[str, Rehearsal]]:
    grants = workflow.manifest.grants or Grants()
    texts = workflow.texts.items()
    sources = {name[:-3]: it.encode(errors="replace") for name, it in texts if name.endswith(".py")}
    with Executor(
        ["__tool__"],
        {},
        [*grants.imports, *OWN_IMPORTS, "freeze.executor.worker.walks", "langgraph.graph"],
        functions=("__decide__", "__entered__", "__raised__", "__unkept__"),
        backend=chosen(),
        grants=grants,
        replaying=True,
        limited=False,
    ) as worker:
        idle = _Player(workflow, Recording({}, [], [], None))
        if error := worker.run(_WARM_UP, idle, timeout=120, variables={"sources": sources}).error:
            raise _Ended("unknown", error)
        for run in runs:
            yield run.id, _Player(workflow, run.recording).play(worker)


class _Player:
    """Answers the worker from a recording. A new write gets the reply of a recorded one."""

    def __init__(self, workflow: Workflow, recording: Recording) -> None:
        self._recording, self._answers = recording, list(recording.answers)
        self._tape = Tape(recording.calls, {one.name: one for one in workflow.manifest.tools})
        self._calls: dict[str, list[Call]] = {}
        self._here: list[Call] = []
        self._new: list[Call] = []
        self._count = 0
        asked = (one for node in workflow.nodes for one in node.decisions)
        self._blanks = {one.answer: dict.fromkeys(one.fields) for one in asked}
        self._has_pandas = "pandas" in (workflow.manifest.grants or Grants()).imports
        code = workflow.texts["state.py"] + workflow.texts.get("decisions.py", "")
        self._own_names = {real: own for own, real in _ALIAS.findall(code)}

    def play(self, worker: Executor) -> Rehearsal:
        code, given = "final_answer(walk.answer(inputs))", self._fields(self._recording.inputs)
        try:
            ran = worker.run(code, self, timeout=_SECONDS, variables={"inputs": given}, keep=False)
            if ran.error:
                raise _Ended("unknown", f"Its replay broke off: {ran.error}")
        except _Ended as end:
            outcome = "differs" if self._new else end.outcome
            return Rehearsal(outcome, end.reason, self._calls, self._new)
        output, due, reason = plain(ran.answer), self._tape.due, ""
        if self._new:
            reason = self._unlike(self._new[0], due)
        elif due:
            reason = f"It leaves out a call of {due[0].tool}."
        elif not same(output, self._recording.output):
            reason = f"It answers {on_one_line(output)}."
        return Rehearsal("differs" if reason else "repeats", reason, self._calls, self._new, output)

    def _unlike(self, call: Call, due: list[Call]) -> str:
        """Against the run's write that it takes the place of."""
        theirs = next((one for one in due if one.tool == call.tool), None)
        if not (theirs and (names := self._tape.unlike(call.tool, call.arguments, theirs))):
            return f"It calls {call.tool} more often than the run did."
        now, then = (brief(on_one_line(one.arguments.get(names[0]))) for one in (call, theirs))
        return f"It gives {call.tool} {now} as the {names[0]}, where the run gave {then}."

    def __call__(self, name: str, args: list[Any], kwargs: dict[str, Any], *_: object) -> Call:
        match name, args:
            case "__entered__", [str(node)]:
                self._here = self._calls.setdefault(node, [])
                return Call(name, {})
            case "__tool__", [str(tool), given, named]:
                try:
                    return self._call(tool, plain(self._tape.bind(tool, given, named)))
                except ArgumentError as error:
                    raise _Ended("unknown", f"The recording cannot answer it: {error}.") from None
            case "__decide__", [str(decision), *_]:
                if not (found := [one for one in self._answers if one.decision == decision]):
                    raise _Ended("unknown", "It asks a model what the run was not asked.")
                self._answers.remove(found[0])
                return Call(
                    name, {}, self._blanks.get(decision, {}) | self._fields(found[0].answer)
                )
            case "__raised__", [[kind, *_], message, _, place]:
                outcome: Outcome = "stops" if kind == "GuardTripped" else "differs"
                raise _Ended(outcome, f"It stops at {place} ({kind}: {message}).")
        if is_built_in(name):
            return self._call(name, plain(kwargs))
        raise _Ended("differs", "It sets a value that cannot be kept.")

    def _call(self, tool: str, arguments: dict[str, Any]) -> Call:
        self._count += 1
        if self._count > most_calls(self._tape):
            raise _Ended("differs", f"It goes on calling {tool}.")
        if not (found := self._tape.answer(tool, arguments)):
            if self._tape.is_read(tool):
                raise _Ended("unknown", f"It calls {tool} in a way that the run did not.")
            like = [one for one in self._recording.calls if one.tool == tool and not one.error]
            self._new.append(found := Call(tool, arguments, like[0].result if like else None))
            if not like:
                self._here.append(found)
                raise _Ended("differs", f"It calls {tool}, which the run did not.")
        self._here.append(found)
        return Call(tool, arguments, self._as_seen(found.result), found.error)

    def _fields(self, values: dict[str, Any]) -> dict[str, Any]:
        return {self._own_names.get(name, name): self._as_seen(it) for name, it in values.items()}

    def _as_seen(self, value: Any) -> Any:
        return value if self._has_pandas else as_rows(value, numbered=False)
