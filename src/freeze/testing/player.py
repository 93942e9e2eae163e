"""Runs a graph on a recording, which stands in for the gate and the model."""

import inspect
import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any
from unittest import SkipTest

from freeze.errors import ArgumentError, CodecError, FreezeError
from freeze.guards import GuardTripped
from freeze.journal.records import Status
from freeze.journal.store import IN_MEMORY, Store
from freeze.model import Message, Reply, judging
from freeze.model.judgement import Judgement
from freeze.runtime import Graph
from freeze.runtime.bindings import Bindings
from freeze.runtime.folder import Folder
from freeze.runtime.turns.stops import GUARD_TRIPPED
from freeze.testing.recording import Recording
from freeze.testing.tape import Tape
from freeze.tools import Task, ToolSpec
from freeze.trace import Call
from freeze.values import carried, plain

if TYPE_CHECKING:
    from freeze.executor import Backend

_ADVICE = "If an edit was meant to do that, change or delete this test; if not, undo the edit."
_WENT_ON = f"Nothing stopped the run, as when a guard is loosened or removed. {_ADVICE}"


@dataclass(frozen=True)
class Replay:
    """How a replay ended, and why. `calls` are the recorded calls that it made, in its order."""

    status: Status
    reason: str
    output: Any
    calls: list[Call]
    writes: list[Call]
    judged: list[tuple[Judgement, dict[str, Any]]]

    @property
    def tripped_a_guard(self) -> bool:
        """Whether a guard stopped the run, rather than some error further on."""
        return self.status == "needs_model" and self.reason.startswith(GUARD_TRIPPED)


class FileNotKept(FreezeError, SkipTest):
    """A recording has only the hash of a file that is not at hand. Its test is skipped."""


def replay(
    folder: str | os.PathLike[str], recording: Recording, *, executor: "Backend | None" = None
) -> Replay:
    """Run the real graph on a recording. A call or decision that it lacks fails the test."""
    __tracebackhide__ = True
    compiled = Folder.read(Path(folder))
    for decision in recording.supposed:
        _skip_if_ruled(compiled, decision)
    player = Player(compiled, recording)
    run = player.play(executor)
    if player.lost_file:
        raise FileNotKept(
            f"The recording has only the hash of {player.lost_file}, and the working folder has "
            "no such file. Test where the file is as it was explored."
        )
    if player.lacking:
        raise AssertionError(f"{player.lacking}\n{_ADVICE}")
    return run


def _skip_if_ruled(folder: Folder, decision: str) -> None:
    """An answer that a test supposes means nothing once the graph's own code gives the answer."""
    code = (file.read_text("utf-8") for file in folder.path.glob("*.py"))
    if not any(re.search(rf"\bdecide\(\s*(\w+[.=])*{decision}\b", text) for text in code):
        import pytest

        pytest.skip(f"The graph no longer asks a model for {decision}.")


class Player:
    """Stands in for the gate and the model. Each recorded answer is given once."""

    def __init__(self, folder: Folder, recording: Recording) -> None:
        self._folder, self._inputs = folder, recording.inputs
        self._tape = Tape(recording.calls, tools_of(folder))
        self._answers = list(recording.answers)
        self._made: list[Call] = []
        self.lacking: str | None = None
        self.lost_file: str | None = None

    def play(self, executor: "Backend | None" = None, store: Store | None = None) -> Replay:
        """Many plays may share a `store`, since a new one takes as long as a short run."""
        judged: list[tuple[Judgement, dict[str, Any]]] = []
        task = Task(self._folder.manifest.task)
        bindings = Bindings(
            task, self, hand_off=False, executor=executor, on_judged=lambda *it: judged.append(it)
        )
        run = Graph(self._folder, store or Store(IN_MEMORY), bindings, lambda _: self).run(
            self._inputs
        )
        writes = [call for call in self._made if not self._tape.is_read(call.tool)]
        return Replay(run.status, run.reason or _WENT_ON, run.output, self._made, writes, judged)

    def call(self, name: str, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Call:
        try:
            arguments = plain(carried(self._tape.bind(name, args, kwargs)))
        except (ArgumentError, CodecError) as error:
            raise self._lack(f"The graph calls {name} wrongly: {error}") from None
        if len(self._made) > most_calls(self._tape):
            raise GuardTripped(self._lack(f"The graph goes on calling {name} without end."))
        given = len(self._tape.given)
        call = self._tape.answer(name, arguments)
        recorded = [self._tape.calls[place] for place in self._tape.given[given:]]
        if recorded and not call and not self.lacking:
            self.lost_file = arguments["path"]
        call = call or self.unrecorded(name, arguments)
        if self._tape.is_message(name):  # any wording gets the reply, and a test sees this one
            recorded = [replace(call, arguments=arguments)]
        self._made += recorded or [call]
        return call

    def unrecorded(self, name: str, arguments: dict[str, Any]) -> Call:
        left = (it for n, it in enumerate(self._tape.calls) if n not in self._tape.given)
        unused = ", ".join([str(call.arguments) for call in left if call.tool == name][:3])
        raise self._lack(
            f"The recording has no call {name}({arguments!s:.2000}). "
            f"Unused: {unused or 'none':.6000}."
        )

    def complete(
        self, messages: Sequence[Message], *, schema: dict[str, Any] | None = None
    ) -> Reply:
        name, evidence = (schema or {})["title"], judging.evidence_in(messages)
        for each in self._answers if evidence else ():
            fits = not each.evidence or judging.spelt(each.evidence) == evidence
            if each.decision == name and fits:
                self._answers.remove(each)
                return Reply(judging.as_json(each.answer))
        shown = evidence or messages[-1]["content"]
        raise self._lack(f"The recording has no {name} for this:\n{shown}")

    def _lack(self, message: str) -> AssertionError:
        """Remembered as well as raised, since the graph takes any error for something new."""
        self.lacking = self.lacking or message
        return AssertionError(message)


def tools_of(folder: Folder) -> dict[str, ToolSpec]:
    """As the graph's code calls them. One that was added to tools.py by hand counts as a write."""
    specs = {spec.name: spec for spec in folder.manifest.tools}
    for name, method in folder.methods.items():
        spec = specs.get(name) or ToolSpec(name, "", "write", {}, {})
        known = spec.parameters.get("properties", {})
        _, *parameters = inspect.signature(method).parameters.values()
        own = {
            it.name: known.get(it.name, {})
            | ({} if it.default is it.empty or it.default is ... else {"default": it.default})
            for it in parameters
            if it.kind not in (it.VAR_POSITIONAL, it.VAR_KEYWORD)
        }
        properties = own | {key: it for key, it in known.items() if key not in own}
        specs[name] = replace(spec, parameters={**spec.parameters, "properties": properties})
    return specs


def most_calls(tape: Tape) -> int:
    """A tape repeats its last answer to a read, so code that polls for another would never end."""
    return 10 * len(tape.calls) + 200
