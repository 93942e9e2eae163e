"""Runs a graph on a recording, which stands in for the gate and the model."""

import inspect
import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from freeze.errors import CodecError
from freeze.journal.records import Status
from freeze.journal.store import IN_MEMORY, Store
from freeze.model import Message, Reply, judging
from freeze.runtime import Graph
from freeze.runtime.bindings import Bindings
from freeze.runtime.folder import Folder
from freeze.runtime.judgement import Judgement
from freeze.runtime.stops import GUARD_TRIPPED
from freeze.testing.recording import Recording
from freeze.tools import Task
from freeze.trace import Call
from freeze.values import decode, encode, plain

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


def replay(folder: str | os.PathLike[str], recording: Recording) -> Replay:
    """Run the real graph on a recording. A call or decision that it lacks fails the test."""
    __tracebackhide__ = True
    compiled = Folder.read(Path(folder))
    for decision in recording.supposed:
        _skip_if_ruled(compiled, decision)
    player = Player(compiled, recording)
    judged: list[tuple[Judgement, dict[str, Any]]] = []
    task = Task(compiled.manifest.task)
    bindings = Bindings(task, player, hand_off=False, on_judged=lambda *it: judged.append(it))
    run = Graph(compiled, Store(IN_MEMORY), bindings, lambda _: player).run(recording.inputs)
    if player.lacking:
        raise AssertionError(f"{player.lacking}\n{_ADVICE}")
    reads = {spec.name for spec in compiled.manifest.tools if spec.effect == "read"}
    writes = [call for call in player.made if call.tool not in reads]
    return Replay(run.status, run.reason or _WENT_ON, run.output, player.made, writes, judged)


def _skip_if_ruled(folder: Folder, decision: str) -> None:
    """An answer that a test supposes means nothing once the graph's own code gives the answer."""
    code = (file.read_text("utf-8") for file in folder.path.glob("*.py"))
    if not any(re.search(rf"\bdecide\(\s*(\w+[.=])*{decision}\b", text) for text in code):
        import pytest

        pytest.skip(f"The graph no longer asks a model for {decision}.")


class Player:
    """Stands in for the gate and the model. Each recorded call and answer is given once."""

    def __init__(self, folder: Folder, recording: Recording) -> None:
        self._folder = folder
        self._calls = list(recording.calls)
        self._answers = list(recording.answers)
        self.made: list[Call] = []
        self.lacking: str | None = None

    def call(self, name: str, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Call:
        signature = inspect.signature(self._folder.methods[name])
        try:
            _, *bound = signature.bind(None, *args, **kwargs).arguments.items()
            arguments = plain(decode(encode(dict(bound))))
        except (CodecError, TypeError) as error:
            raise self._lack(f"The graph calls {name} wrongly: {error}") from None
        defaults = self._defaults(name, signature)
        candidates = [call for call in self._calls if call.tool == name]
        for call in candidates:
            if defaults | call.arguments == defaults | arguments:
                self._calls.remove(call)
                self.made.append(call)
                return call
        unused = ", ".join(str(call.arguments) for call in candidates[:3]) or "none"
        raise self._lack(f"The recording has no call {name}({arguments}). Unused: {unused}.")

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

    def _defaults(self, name: str, signature: inspect.Signature) -> dict[str, Any]:
        """Passing a default and leaving it out are the same call."""
        specs = [spec for spec in self._folder.manifest.tools if spec.name == name]
        properties = specs[0].parameters.get("properties", {}) if specs else {}
        parameters = signature.parameters.values()
        return {key: it["default"] for key, it in properties.items() if "default" in it} | {
            it.name: it.default for it in parameters if it.default not in (it.empty, ...)
        }

    def _lack(self, message: str) -> AssertionError:
        """Remembered as well as raised, since the graph takes any error for something new."""
        self.lacking = self.lacking or message
        return AssertionError(message)
