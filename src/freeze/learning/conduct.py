"""What came of one go at a run, real or dry, and whether two came to the same."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from freeze.guards import is_refusal
from freeze.testing.tape import Tape
from freeze.text.notebook import brief
from freeze.tools import ToolSpec, is_built_in
from freeze.tools.built_in import built_in_spec
from freeze.trace import Call, Trace, spell_call
from freeze.trace.likeness import alike
from freeze.values import plain

Excuse = Callable[[str, str], bool]  # whether two texts that differ may count as one
_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")


@dataclass(frozen=True)
class Conduct:
    """One that `stopped` gave no answer. A `stale` one read the world after the real run had
    changed it. `own_words` are the free texts that a graph's decisions wrote.
    """

    tools: Mapping[str, ToolSpec]
    calls: Sequence[Call]
    output: Any = None
    stopped: str | None = None
    stale: bool = False
    decisions: int = 0
    own_words: Sequence[str] = ()
    trace: Trace | None = field(default=None, repr=False)

    @classmethod
    def of(cls, trace: Trace) -> "Conduct":
        calls = [call for step in trace.steps for call in step.calls]
        return cls({it.name: it for it in trace.tools}, calls, trace.output, trace=trace)

    @cached_property
    def reads(self) -> list[Call]:
        return [call for call in self.calls if not self._is_write(call)]

    @cached_property
    def writes(self) -> list[Call]:
        tried = (call for n, call in enumerate(self.calls) if n not in self._refused)
        return [call for call in tried if self._is_write(call) and call.took_effect]

    @property
    def way(self) -> str:
        """Which way it went, as far as its writes show."""
        return " ".join(sorted({call.tool for call in self.writes}))

    def tape(self) -> Tape:
        started = self.trace.started if self.trace else None
        return Tape(self.calls, self.tools, spare=self._refused, started=started)

    def difference(self, real: "Conduct", *, in_any_words: bool = False) -> str | None:
        """Where it parts from the real run, as a clause. To stop short of it is not to differ."""

        def excuse(ours: str, theirs: str) -> bool:
            return self._has_own_words(ours, theirs) or (in_any_words and reworded(ours, theirs))

        tape = real.tape()
        for write in self.writes:
            if not matched(tape, write, excuse):
                near = [_shown(it) for it in tape.due if it.tool == write.tool]
                instead = f"called {near[0]}" if near else "did not"
                return f"calls {_shown(write)}, and the run {instead}"
        if self.stopped:
            return None
        for missed in tape.due:
            return f"does not call {_shown(missed)}, and the run did"
        if not _same(plain(self.output), plain(real.output), excuse):
            return f"answers {brief(self.output)}, and the run {brief(real.output)}"
        return None

    def _has_own_words(self, ours: str, theirs: str) -> bool:
        """No two askings of a model word a text alike, so only its numbers are compared."""
        return any(it in ours for it in self.own_words) and reworded(ours, theirs)

    @cached_property
    def _refused(self) -> set[int]:
        """The writes that the tool said no to, and took at a later try."""
        writes = [(n, call) for n, call in enumerate(self.calls) if self._is_write(call)]
        writes = [(n, call) for n, call in writes if not call.is_message]
        taken = {call.tool: n for n, call in writes if not (call.error or is_refusal(call.result))}
        return {n for n, call in writes if n < taken.get(call.tool, 0) and is_refusal(call.result)}

    def _is_write(self, call: Call) -> bool:
        spec = built_in_spec(call.tool) if is_built_in(call.tool) else self.tools.get(call.tool)
        return spec is not None and spec.effect == "write"


def repeated(goes: Sequence[Conduct]) -> Conduct | None:
    """One that another of them bears out."""
    pairs = ((one, other) for n, one in enumerate(goes) for other in goes[:n])
    return next((one for one, other in pairs if not one.difference(other, in_any_words=True)), None)


def reworded(ours: str, theirs: str) -> bool:
    """Two sentences, of which one has every number that the other has."""
    one, other = (set(_NUMBER.findall(it)) for it in (ours, theirs))
    return min(len(ours.split()), len(theirs.split())) > 2 and (one <= other or other <= one)


def matched(tape: Tape, write: Call, excuse: Excuse) -> Call | None:
    """The tape's write that this one repeats."""
    if found := tape.answer(write.tool, write.arguments):
        return found
    for due in (it for it in tape.due if it.tool == write.tool):
        names = tape.unlike(write.tool, write.arguments, due)
        if all(_same(write.arguments.get(it), due.arguments.get(it), excuse) for it in names):
            return tape.answer(due.tool, due.arguments)
    return None


def _same(ours: Any, theirs: Any, excuse: Excuse) -> bool:
    if alike(ours, theirs):
        return True
    if type(ours) is type(theirs) is dict and ours.keys() == theirs.keys():
        return all(_same(ours[key], theirs[key], excuse) for key in ours)
    if type(ours) is type(theirs) is list and len(ours) == len(theirs):
        return all(_same(*pair, excuse) for pair in zip(ours, theirs, strict=True))
    return isinstance(ours, str) and isinstance(theirs, str) and excuse(ours, theirs)


def _shown(call: Call) -> str:
    return spell_call(call.tool, call.arguments)
