"""One run's calls with their results, given back to code that claims to repeat the run."""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from typing import Any

from freeze.errors import ArgumentError
from freeze.testing import built_ins
from freeze.tools import ToolSpec, is_built_in
from freeze.tools.built_in import built_in_spec
from freeze.tools.spec import CLOCK_AND_CHANCE
from freeze.trace import Call
from freeze.trace.contents import same_content
from freeze.trace.likeness import is_number, same
from freeze.values import Frame, Series, encode

__all__ = ["Tape", "is_number", "same"]

Schema = Mapping[str, Any]
Infer = Callable[[str, dict[str, Any]], Call | None]

_JSON_TYPES = {"string": str, "integer": int, "number": int | float, "boolean": bool}


class Tape:
    """Answers a call only if the run made just that call.

    A write is answered once, in any order. Equal reads between two writes get their results in
    turn, and then the last one again. `spare` has the places of the writes that need not be made,
    such as refused ones. `infer` may answer a read that the run did not make in time.

    The nth message to the user gets the nth reply, however it is worded. No write may cross one.

    It knows the built-in tools itself. A file reads as the code has left it. The clock and chance
    always get an answer: where the run read no clock, that is when it `started`.
    """

    def __init__(
        self,
        calls: Sequence[Call],
        tools: Mapping[str, ToolSpec],
        *,
        spare: Collection[int] = (),
        infer: Infer = lambda tool, arguments: None,
        started: datetime | None = None,
    ) -> None:
        self.calls, self._tools, self._infer = calls, tools, infer
        self._spare = {*spare, *built_ins.overwritten(calls)}
        self._files = built_ins.Disk(calls, started)
        self.given: list[int] = []  # the places of the calls that were answered, in that order
        self._used: set[int] = set()
        self._due: dict[int, Call] = {}
        self._epochs: list[int] = []  # how many writes came before each call
        self._turns: list[int] = []  # how many messages did
        self._turn = told = 0
        self._by_tool: dict[str, list[int]] = defaultdict(list)
        self._by_spelling: dict[str, list[int]] = defaultdict(list)
        self._arguments = [self._whole(call.tool, call.arguments) for call in calls]
        for place, call in enumerate(calls):
            self._epochs.append(len(self._due))
            self._turns.append(told)
            told += self.is_message(call.tool) and not call.error
            self._by_tool[call.tool].append(place)
            self._by_spelling[_spelling(call.tool, self._arguments[place])].append(place)
            if not (self.is_read(call.tool) or call.error or place in self._spare):
                self._due[place] = call
        self._writes = len(self._due)

    @property
    def due(self) -> list[Call]:
        """The run's writes that have not been made yet."""
        return list(self._due.values())

    def is_read(self, tool: str) -> bool:
        spec = self._spec(tool)
        return spec is not None and spec.effect == "read"

    def is_message(self, tool: str) -> bool:
        spec = self._spec(tool)
        return spec is not None and spec.asks_user

    def bind(self, tool: str, args: Sequence[Any], kwargs: Mapping[str, Any]) -> dict[str, Any]:
        """The arguments by name, in the signature's order. Raises ArgumentError."""
        names = list(self._properties(tool))
        given = dict(zip(names, args, strict=False))
        if len(args) > len(names) or given.keys() & kwargs.keys() or kwargs.keys() - set(names):
            raise ArgumentError(f"{tool}() takes {', '.join(names) or 'no arguments'}")
        given |= kwargs
        if absent := [n for n in self._parameters(tool).get("required", ()) if n not in given]:
            raise ArgumentError(f"{tool}() needs {absent[0]}")
        return {name: given[name] for name in names if name in given}

    def answer(self, tool: str, arguments: Mapping[str, Any]) -> Call | None:
        """The run's call that this one repeats, or None."""
        places = self.places(tool, arguments)
        fresh = [place for place in places if place not in self._used or place in self._spare]
        if not self.is_read(tool):
            fresh = [place for place in fresh if self._turns[place] == self._turn]
            found = self._give(sorted(fresh, key=self._spare.__contains__))
            self._turn += bool(found and not found.error and self.is_message(tool))
            if found and is_built_in(tool):
                self._wrote(Call(tool, dict(arguments)))
            return found
        now = self._writes - len(self._due)
        in_turn = [place for place in fresh if self._epochs[place] == now]
        earlier = [place for place in places if self._epochs[place] <= now]
        if is_built_in(tool):
            next_up = in_turn or [it for it in fresh if tool in CLOCK_AND_CHANCE]
            recorded = self._give(next_up or earlier[-1:] or places)
            return self._files.answer(tool, dict(arguments), recorded, in_turn=bool(in_turn))
        return (
            self._give(in_turn or earlier[-1:])
            or self._infer(tool, dict(arguments))
            or self._give(fresh or places)
        )

    def places(self, tool: str, arguments: Mapping[str, Any]) -> list[int]:
        """Where the run made this call."""
        if self.is_message(tool):
            return self._by_tool[tool]
        whole = self._whole(tool, arguments)
        return self._by_spelling.get(_spelling(tool, whole)) or [
            place
            for place in self._by_tool[tool]
            if not self.unlike(tool, whole, self.calls[place])
        ]

    def unlike(self, tool: str, arguments: Mapping[str, Any], recorded: Call) -> list[str]:
        """The arguments in which a call differs from a recorded one of its tool."""
        if self.is_message(tool):
            return []
        ours, theirs = self._whole(tool, arguments), self._whole(tool, recorded.arguments)
        root = self._parameters(tool)
        if tool in ("files.write", "files.append") and same_content(
            theirs["path"], ours["content"], theirs["content"]
        ):
            ours["content"] = theirs["content"]
        schemas = self._properties(tool)
        return [
            name
            for name in ours | theirs
            if not _becomes(ours.get(name), theirs.get(name), schemas.get(name, {}), root)
        ]

    def _give(self, places: list[int]) -> Call | None:
        if not places:
            return None
        self.given.append(place := places[0])
        self._used.add(place)
        self._due.pop(place, None)
        return self.calls[place]

    def _wrote(self, write: Call) -> None:
        """A file that is given an earlier content again is due to get its last one."""
        self._files.changes.append((write.tool, write.arguments))
        if write.tool == "files.write" and self.given[-1] in self._spare:
            path = write.arguments["path"]
            last = max(n for n in self._by_tool[write.tool] if self._arguments[n]["path"] == path)
            if last in self._used and last not in self._spare:
                self._used.remove(last)
                self._due[last] = self.calls[last]

    def _spec(self, tool: str) -> ToolSpec | None:
        return built_in_spec(tool) if is_built_in(tool) else self._tools.get(tool)

    def _parameters(self, tool: str) -> Schema:
        spec = self._spec(tool)
        return spec.parameters if spec else {}

    def _properties(self, tool: str) -> Mapping[str, Schema]:
        properties: Mapping[str, Schema] = self._parameters(tool).get("properties", {})
        return properties

    def _whole(self, tool: str, arguments: Mapping[str, Any]) -> dict[str, Any]:
        """Passing a default and leaving it out are the same call."""
        schemas = self._properties(tool)
        defaults = {name: it["default"] for name, it in schemas.items() if "default" in it}
        return dict(sorted({**defaults, **arguments}.items()))


def _spelling(tool: str, arguments: dict[str, Any]) -> str:
    """Encoded, since a table's repr lacks its index."""
    return repr((tool, encode(arguments)))


def _becomes(given: Any, recorded: Any, schema: Schema, root: Schema) -> bool:
    """Whether the gate would turn one value into the other: a trace has them as validated."""
    if same(given, recorded):
        return True
    if type(given) is type(recorded) and isinstance(given, Frame | Series):
        return False
    forms = _forms(schema, root)
    if isinstance(given, list | tuple) and isinstance(recorded, list | tuple):
        items: Schema = next((form["items"] for form in forms if "items" in form), {})
        pairs = zip(given, recorded, strict=False)
        return len(given) == len(recorded) and all(_becomes(*pair, items, root) for pair in pairs)
    if isinstance(given, dict) and isinstance(recorded, dict):
        fields: Schema = next((form["properties"] for form in forms if "properties" in form), {})
        whole = {name: it["default"] for name, it in fields.items() if "default" in it} | {**given}
        return whole.keys() == dict.keys(recorded) and all(
            _becomes(whole[name], recorded[name], fields.get(name, {}), root) for name in whole
        )
    if type(given) is type(recorded) or any(_takes_as_it_is(form, given) for form in forms):
        return False
    from pydantic import PydanticUserError, TypeAdapter

    with suppress(PydanticUserError, ValueError):
        return same(TypeAdapter(type(recorded)).validate_python(given), recorded)
    return False


def _forms(schema: Schema, root: Schema) -> list[Schema]:
    if "$ref" in schema:
        return [root.get("$defs", {}).get(schema["$ref"].rpartition("/")[2], {})]
    return [form for part in schema.get("anyOf", ()) for form in _forms(part, root)] or [schema]


def _takes_as_it_is(form: Schema, value: Any) -> bool:
    kind: Any = _JSON_TYPES.get(str(form.get("type")), ()) if "type" in form else object
    return "format" not in form and isinstance(value, kind)
