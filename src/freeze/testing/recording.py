"""One run as a graph makes it: its file, and variations on it."""

import json
import os
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from freeze.errors import CodecError
from freeze.runtime import GraphError
from freeze.runtime.folder.manifest import RESTORE
from freeze.trace import Call
from freeze.trace.contents import hash_of
from freeze.values import Frame, Series, decode, encode, plain

FORMAT = "freeze-recording"
VERSION = 1


@dataclass(frozen=True)
class Decided:
    """An answer to the decision whose answer class has this name.

    With `evidence`, it is given only for that evidence; without, in turn. A `guessed` one is
    among several that lead to what the run did.
    """

    decision: str
    answer: dict[str, Any]
    evidence: dict[str, Any] | None = None
    guessed: bool = False


@dataclass(frozen=True)
class Recording:
    """One run as the graph makes it. Each variation returns a new recording.

    A `sampled` one has only some rows of its long results, and what the graph made of those.
    """

    inputs: dict[str, Any]
    calls: list[Call]
    answers: list[Decided]
    output: Any
    supposed: tuple[str, ...] = ()  # the decisions that `with_answer` has answered otherwise
    sampled: bool = False

    def to_json(self) -> str:
        calls = [
            {"tool": call.tool, "arguments": call.arguments}
            | ({"result": call.result} if call.error is None else {"error": call.error})
            for call in self.calls
        ]
        answers = [{k: v for k, v in vars(each).items() if v is not False} for each in self.answers]
        data = vars(self) | {"calls": calls, "answers": answers}
        del data["supposed"]
        header = {"format": FORMAT, "version": VERSION}
        header |= {"sampled": True} if data.pop("sampled") else {}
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
            return cls(data["inputs"], calls, answers, data["output"], sampled="sampled" in data)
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
            replace(it, answer=values(it.answer), evidence=it.evidence and values(it.evidence))
            for it in self.answers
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


def hashed(call: Call, *, over: int) -> Call:
    """With a hash in place of the file that it reads or writes, if that is over this long."""
    if call.tool == "files.read" and not call.error and call.result["size"] > over:
        return replace(call, result={**call.result, "content": None})
    if call.tool in ("files.write", "files.append") and len(call.arguments["content"]) > over:
        content = hash_of(call.arguments["path"], call.arguments["content"])
        return replace(call, arguments=call.arguments | {"content": content})
    return call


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
        if isinstance(value, Frame | Series):
            return value.changed(rename)
        if isinstance(value, dict):
            return {rename(key): rename(item) for key, item in dict.items(value)}
        if isinstance(value, list | tuple | set | frozenset):
            return type(value)(map(rename, value))
        return names.get(value, value) if type(value) is int else value

    return rename


def _without(value: Any, key: str) -> Any:
    if isinstance(value, Frame | Series):
        return value.changed(lambda cells: _without(cells, key))
    if isinstance(value, dict):
        return {name: _without(item, key) for name, item in dict.items(value) if name != key}
    if isinstance(value, list | tuple):
        return type(value)(_without(item, key) for item in value)
    return value
