"""One go of some code at a run that is under way. The journal answers it, and it writes nothing."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from freeze.errors import ArgumentError, CodecError
from freeze.guards import GuardTripped
from freeze.model import Message, Reply, judging
from freeze.runtime.nodes import Turn
from freeze.runtime.opinions.judgements import Judged, Judgements
from freeze.tools import Grants, Tool, by_name
from freeze.tools.arguments import checked
from freeze.tools.built_in import built_in_tools
from freeze.tools.spec import CLOCK_AND_CHANCE
from freeze.trace import Call, spell_call
from freeze.trace.likeness import alike, position, same, take
from freeze.values import digest

READER = "second opinion"  # the journal's name for the node that made its own reads
_SPARE_READS = 200  # that it may make, beyond as many as the graph has made calls
_MOST_WRITES = 10_000
_BUILT_INS = built_in_tools(Grants(), Path())


class Rehearsal:
    """`wanted` are the writes that the code asks for and the run has not made. `reply` gives what
    each is supposed to return. `unmatched` are the run's writes that the code has not asked for.

    With `read`, the code may make reads that the journal lacks. Once it has asked for a write that
    was not made they may be stale, so it then makes them only on its way to the `pending` write.
    """

    def __init__(
        self,
        turn: Turn,
        reply: Callable[[str], Any],
        read: Callable[[str, dict[str, Any]], Call] | None = None,
        pending: Call | None = None,
    ) -> None:
        self._reply, self._read, self._pending = reply, read, pending
        self._tools = tools_in(turn)
        self._listed = {*turn.folder.methods, *_BUILT_INS}
        self.wanted: list[Call] = []
        self.unmatched: list[Call] = []
        self.output: Any = None
        self.error: str | None = None
        self._reads: dict[str, list[tuple[int, Call]]] = defaultdict(list)  # after so many writes
        self._judged: list[Judged] = []
        self._judgements = Judgements()
        self._given: dict[str, Call] = {}
        self._writes, self._spare = 0, _SPARE_READS
        for entry in sorted(turn.history.entries.values(), key=lambda it: it.position):
            self._spare += -1 if entry.id.node == READER else 1
            if entry.state != "finished":
                continue
            asked = entry.arguments
            if entry.kind == "decision":
                self._judged.append(Judged(asked["question"], asked["evidence"], entry.result))
            elif entry.kind == "write":
                self.unmatched.append(bare(self._tools[entry.tool], entry.call))
            else:
                key = _key(bare(self._tools[entry.tool], entry.call))
                self._reads[key].append((len(self.unmatched), entry.call))

    @property
    def ending(self) -> str:
        return f"stops: {self.error}" if self.error else f"answers {self.output!r:.300}"

    def beyond(self, other: "Rehearsal") -> list[Call]:
        """The writes that only this one wants."""
        left = list(other.wanted)
        return [write for write in self.wanted if not take(write, left)]

    def instead_of(self, write: Call, besides: "Rehearsal | None" = None) -> str:
        """What it does in place of a write that it does not want, as a clause."""
        own = self.beyond(besides) if besides else self.wanted

        def likeness(other: Call) -> tuple[bool, int]:
            shared = (alike(it, other.arguments.get(name)) for name, it in write.arguments.items())
            return other.tool == write.tool, sum(shared)

        return f"calls {shown(max(own, key=likeness))}" if own else f"does not, and {self.ending}"

    def serve(self, name: str, args: list[Any], kwargs: dict[str, Any], _: object) -> Call:
        """Answers a draft in the worker."""
        if name != "__ask__":
            return self.call(name, args, kwargs)
        if (answer := self._judgements.answer(self._judged, *args)) is None:
            raise GuardTripped(f'it asks "{args[0]:.200}", which the graph has not judged')
        return Call(name, {}, answer)

    def complete(
        self, messages: Sequence[Message], *, schema: dict[str, Any] | None = None
    ) -> Reply:
        """Answers the graph's own decisions, in turn. Past the last, the rehearsal stops."""
        return Reply(judging.as_json(self._judged.pop(0).answer))

    def call(self, name: str, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Call:
        tool = self._tools.get(name)
        if not tool or (tool.effect == "read" and name not in self._listed):
            raise GuardTripped(f"it calls {name}, which tools.py does not list")
        try:
            arguments = checked(tool, tool.bind(args, kwargs)).asked
        except (ArgumentError, CodecError) as error:
            return Call(name, {}, error=f"{type(error).__name__}: {error}")
        call = bare(tool, Call(name, arguments))
        if tool.effect == "read":
            key = _key(call)
            self._given[key] = self._journalled(name, key) or self._fresh(name, arguments, key)
            return self._given[key]
        self._writes += 1
        if made := take(call, self.unmatched):
            return made
        if len(self.wanted) >= _MOST_WRITES:
            raise GuardTripped(f"it goes on calling {name}")
        self.wanted.append(replace(call, result=self._reply(name)))
        if call.is_message:
            raise GuardTripped("it waits for the user's reply")
        return self.wanted[-1]

    def _journalled(self, name: str, key: str) -> Call | None:
        """Each result serves once, so code that looks again after a write sees what that did."""
        reads = self._reads[key]
        for place, (writes, _) in enumerate(reads):
            if writes >= self._writes:
                return reads.pop(place)[1]
        if name in CLOCK_AND_CHANCE and key in self._given:
            return self._given[key]
        return reads.pop()[1] if reads and key not in self._given else None

    def _fresh(self, name: str, arguments: dict[str, Any], key: str) -> Call:
        pending, self._spare = self._pending, self._spare - 1
        on_its_way = pending and position(pending, self.wanted) is None and key not in self._given
        if not self._read or (self.wanted and not on_its_way):
            raise GuardTripped(f"it cannot tell without {spell_call(name, arguments)}")
        if self._spare < 0:
            raise GuardTripped(f"it goes on calling {name}")
        return self._read(name, arguments)


def bare(tool: Tool, call: Call) -> Call:
    """Passing a default and leaving it out are the same call."""
    defaults = tool.with_defaults({})
    given = ((name, it) for name, it in call.arguments.items() if not same(it, defaults.get(name)))
    return replace(call, arguments=dict(given))


def tools_in(turn: Turn) -> dict[str, Tool]:
    return by_name(turn.bindings.task.tools) | _BUILT_INS


def shown(call: Call) -> str:
    return spell_call(call.tool, call.arguments)


def _key(read: Call) -> str:
    """The clock is one, whichever function reads it."""
    return read.tool if read.tool in CLOCK_AND_CHANCE else digest([read.tool, read.arguments])
