"""Replays recorded runs through a graph, with no live tool or model. Generated tests use it."""

import inspect
import json
import os
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from freeze.errors import CodecError
from freeze.journal.records import Status
from freeze.journal.store import IN_MEMORY, Store
from freeze.model import Message, Reply
from freeze.runtime import Graph, GraphError, prompt
from freeze.runtime.bindings import Bindings
from freeze.runtime.folder import Folder
from freeze.runtime.manifest import RESTORE
from freeze.runtime.stops import GUARD_TRIPPED
from freeze.tools import Task
from freeze.trace import Call
from freeze.values import decode, encode, plain

__all__ = ["Call", "Decided", "Recording", "Replay", "replay"]

FORMAT = "freeze-recording"
VERSION = 1


@dataclass(frozen=True)
class Decided:
    """An answer to the decision whose answer class has this name.

    With `evidence`, it is given only for that evidence; without, in turn.
    """

    decision: str
    answer: dict[str, Any]
    evidence: dict[str, Any] | None = None


@dataclass(frozen=True)
class Recording:
    """One run as the graph makes it. Each variation returns a new recording."""

    inputs: dict[str, Any]
    calls: list[Call]
    answers: list[Decided]
    output: Any
    supposed: tuple[str, ...] = ()  # the decisions that `with_answer` has answered otherwise

    def to_json(self) -> str:
        calls = [
            {"tool": call.tool, "arguments": call.arguments}
            | ({"result": call.result} if call.error is None else {"error": call.error})
            for call in self.calls
        ]
        data = vars(self) | {"calls": calls, "answers": [vars(each) for each in self.answers]}
        del data["supposed"]
        header = {"format": FORMAT, "version": VERSION}
        return json.dumps(header | encode(plain(data)), indent=2) + "\n"

    @classmethod
    def read(cls, path: str | os.PathLike[str]) -> Self:
        try:
            data = json.loads(Path(path).read_bytes())
            if (data["format"], data["version"]) != (FORMAT, VERSION):
                raise GraphError(f"{path} has a newer or unknown format. Upgrade freeze.")
            data = plain(decode(data))
            calls = [Call(**each) for each in data["calls"]]
            answers = [Decided(**each) for each in data["answers"]]
            return cls(data["inputs"], calls, answers, data["output"])
        except (CodecError, KeyError, OSError, TypeError, ValueError) as error:
            raise GraphError(f"{path} is no readable recording ({error}). {RESTORE}") from None

    def renamed(self, names: Mapping[Any, Any]) -> Self:
        """With these ids changed everywhere: as whole values, and as whole words inside text."""
        rename = _renamer(names)

        def values(by_name: Mapping[str, Any]) -> dict[str, Any]:
            return {name: rename(value) for name, value in by_name.items()}

        calls = [
            Call(call.tool, values(call.arguments), rename(call.result), rename(call.error))
            for call in self.calls
        ]
        answers = [
            Decided(each.decision, values(each.answer), each.evidence and values(each.evidence))
            for each in self.answers
        ]
        return type(self)(values(self.inputs), calls, answers, rename(self.output))

    def with_inputs(self, /, **inputs: Any) -> Self:
        return replace(self, inputs=self.inputs | inputs)

    def result_of(self, tool: str, *, nth: int = 0) -> Any:
        """A copy of what the tool's nth call returned."""
        return plain(self.calls[self._index(tool, nth)].result)

    def with_result(self, tool: str, result: Any, *, nth: int = 0) -> Self:
        return self._with_outcome(tool, nth, result, None)

    def with_error(self, tool: str, message: str, *, nth: int = 0) -> Self:
        return self._with_outcome(tool, nth, None, f"RuntimeError: {message}")

    def without_key(self, tool: str, key: str, *, nth: int = 0) -> Self:
        """With this key gone from the tool's nth result, at any depth."""
        result = self.result_of(tool, nth=nth)
        if (damaged := _without(result, key)) == result:
            raise AssertionError(f"The recorded result of {tool} has no key {key!r}.")
        return self.with_result(tool, damaged, nth=nth)

    def with_call(self, tool: str, arguments: dict[str, Any], result: Any) -> Self:
        """With one more call that the graph may make."""
        return replace(self, calls=[*self.calls, Call(tool, arguments, result)])

    def with_answer(self, decision: str, answer: dict[str, Any], *, nth: int = 0) -> Self:
        """With another nth answer to a decision. A field that is None says "none of these"."""
        answers = list(self.answers)
        index = _nth([each.decision for each in answers], decision, nth)
        answers[index] = replace(answers[index], answer=answer)
        return replace(self, answers=answers, supposed=(*self.supposed, decision))

    def _with_outcome(self, tool: str, nth: int, result: Any, error: str | None) -> Self:
        calls, index = list(self.calls), self._index(tool, nth)
        calls[index] = replace(calls[index], result=result, error=error)
        # The evidence may have come from the result that changed.
        answers = [replace(each, evidence=None) for each in self.answers]
        return replace(self, calls=calls, answers=answers)

    def _index(self, tool: str, nth: int) -> int:
        return _nth([call.tool for call in self.calls], tool, nth)


@dataclass(frozen=True)
class Replay:
    """How a replay ended. `calls` are the recorded calls that the graph made, in its order."""

    status: Status
    reason: str | None
    output: Any
    calls: list[Call]
    writes: list[Call]

    @property
    def tripped_a_guard(self) -> bool:
        """Whether a guard stopped the run, rather than some error further on."""
        return self.status == "needs_model" and str(self.reason).startswith(GUARD_TRIPPED)


def replay(folder: str | os.PathLike[str], recording: Recording) -> Replay:
    """Run the real graph on a recording. A call or decision that it lacks fails the test."""
    __tracebackhide__ = True
    compiled = Folder.read(Path(folder))
    for decision in recording.supposed:
        _skip_if_ruled(compiled, decision)
    player = _Player(compiled, recording)
    bindings = Bindings(Task(compiled.manifest.task), player, hand_off=False)
    run = Graph(compiled, Store(IN_MEMORY), bindings, lambda _: player).run(recording.inputs)
    if player.lacking:
        raise AssertionError(player.lacking)
    reads = {spec.name for spec in compiled.manifest.tools if spec.effect == "read"}
    writes = [call for call in player.made if call.tool not in reads]
    return Replay(run.status, run.reason, run.output, player.made, writes)


def _skip_if_ruled(folder: Folder, decision: str) -> None:
    """An answer that a test supposes means nothing once the graph's own code gives the answer."""
    code = (file.read_text("utf-8") for file in folder.path.glob("*.py"))
    if not any(re.search(rf"\bdecide\(\s*(\w+[.=])*{decision}\b", text) for text in code):
        import pytest

        pytest.skip(f"The graph no longer asks a model for {decision}.")


class _Player:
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
        name, last = (schema or {})["title"], messages[-1]
        if last["content"].startswith("Evidence"):  # else the last answer was unusable
            for each in self._answers:
                if each.decision == name and (
                    not each.evidence or prompt.shown(each.evidence) == last
                ):
                    self._answers.remove(each)
                    return Reply(prompt.as_json(each.answer))
        raise self._lack(f"The recording has no {name} for this:\n{last['content']}")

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


def _nth(names: list[str], name: str, nth: int) -> int:
    try:
        return [index for index, each in enumerate(names) if each == name][nth]
    except IndexError:
        raise AssertionError(f"The recording has no {name} with nth={nth}.") from None


def _renamer(names: Mapping[Any, Any]) -> Callable[[Any], Any]:
    words = {str(old): str(new) for old, new in names.items()}
    choices = "|".join(map(re.escape, sorted(words, key=len, reverse=True))) or "(?!)"
    pattern = re.compile(rf"(?<!\w)(?:{choices})(?!\w)")

    def rename(value: Any) -> Any:
        if isinstance(value, str):
            return pattern.sub(lambda found: words[found[0]], value)
        if isinstance(value, dict):
            return {rename(key): rename(item) for key, item in dict.items(value)}
        if isinstance(value, list | tuple | set | frozenset):
            return type(value)(map(rename, value))
        return names.get(value, value) if type(value) is int else value

    return rename


def _without(value: Any, key: str) -> Any:
    if isinstance(value, dict):
        return {name: _without(item, key) for name, item in dict.items(value) if name != key}
    if isinstance(value, list | tuple):
        return type(value)(_without(item, key) for item in value)
    return value
