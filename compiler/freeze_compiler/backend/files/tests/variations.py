"""Ways to vary a recorded run. Each is a call of a `Recording` method, to run and to write out."""

import ast
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from functools import reduce
from itertools import islice
from operator import getitem, setitem
from typing import Any, Literal

from freeze.runtime.folder import Folder
from freeze.testing import Call, Recording
from freeze.tools import is_built_in
from freeze.trace.likeness import is_number
from freeze_compiler.choose.program import Program
from freeze_compiler.judge.attempts import Made
from freeze_compiler.judge.folders import Played

Aim = Literal["stop", "follow", "either", "differ"]
Path = tuple[Any, ...]
_MOST_CALLS, _MOST_ROWS, _MOST_IDS, _MOST_OPTIONS = 2, 3, 6, 8
_ID_KEY = re.compile(r"(?i)(^|_)(id|sku|code|ref|number)$")
_ORDERS = (ast.Lt, ast.LtE, ast.Gt, ast.GtE)
_OTHER = "something else"


@dataclass(frozen=True)
class Edit:
    """A change in place of a part of a result. `code` spells it, with `{it}` for that part."""

    path: Path
    change: Callable[..., object]
    code: str
    values: tuple[Any, ...] = ()


@dataclass(frozen=True)
class Variation:
    """It makes a test if the run goes as `aim` says. To differ is from `base` or the recording."""

    when: str
    aim: Aim
    method: str
    arguments: tuple[Any, ...] = ()
    keywords: dict[str, Any] = field(default_factory=dict)
    edit: Edit | None = None
    base: "Variation | None" = None
    node: str = ""

    @property
    def key(self) -> tuple[str, str]:
        return self.when, self.node

    def apply(self, recording: Recording) -> Recording:
        arguments = self.arguments
        if edit := self.edit:
            arguments += (result := recording.result_of(*arguments, **self.keywords),)
            edit.change(reduce(getitem, edit.path, result), *edit.values)
        varied: Recording = getattr(recording, self.method)(*arguments, **self.keywords)
        return varied


class Variations:
    """The draft tells which keys matter, and what they are compared with or ranked by."""

    def __init__(self, folder: Folder, program: Program, every: list[Recording]) -> None:
        self._folder, self._judge, self._every = folder, program.judge, every
        self._verdicts = {one.run.name: one for one in program.repeated}
        tree = ast.parse(program.draft.source)
        named = [one for one in ast.walk(tree) if isinstance(one, ast.keyword)]
        self._keys = _words(tree)
        self._tested = {word for test in _tests(tree) for word in _words(test)}
        self._ranks = {word for one in named if one.arg == "key" for word in _words(one.value)}
        limits = (getattr(one.value, "value", None) for one in named if one.arg == "limit")
        self._pages = [one for one in limits if type(one) is int and one <= 1000]
        self._watching = _watching_limits(tree)
        self._writing = {spec.name for spec in folder.manifest.tools if spec.effect == "write"}

    def of(self, played: Played, recording: Recording) -> Iterator[Variation]:
        yield from _of_ids(recording)
        limits = self._limits(played)
        for name, value in recording.inputs.items():

            def given(when: str, aim: Aim, other: Any, name: str = name) -> Variation:
                return Variation(f"{name} {when}", aim, "with_inputs", (), {name: other})

            if isinstance(value, str) or is_number(value):
                yield given(f"is {_OTHER}", "stop", value + 1 if is_number(value) else _OTHER)
            yield from _at_limits(value, limits[name], given)
        yield from self._of_answers(played, recording)
        calls = list(_calls(played))
        for node, call, nth in calls:
            yield from self._of_result(call, nth, node)
        for _, call, nth in calls:
            for path, row in _rows(call.result):
                for key in filter(self._keys.__contains__, row):
                    yield from self._of_field(call, nth, path, row, key, limits[key])

    def _limits(self, played: Played) -> dict[str, list[Any]]:
        found: dict[str, list[Any]] = defaultdict(list)
        if "__watch__" in self._watching:
            [seen] = self._judge.watch(self._watching, [self._verdicts[played.verdict.run.name]])
            for (_, *words), values in seen.items():
                for word in words:
                    found[word] += values
        return found

    def _of_result(self, call: Call, nth: dict[str, int], node: str) -> Iterator[Variation]:
        def whole(when: str, value: Any) -> Variation:
            given = (call.tool, value)
            return Variation(f"{call.tool} {when}", "stop", "with_result", given, nth, node=node)

        def edited(when: str, aim: Aim, *edit: Any) -> Variation:
            return _edited(call, nth, f"{call.tool} {when}", aim, Edit(*edit))

        result, writes = call.result, call.tool in self._writing
        if writes and isinstance(result, str | bool | None):
            yield whole("is refused", type(result) is not bool and "Error: that cannot be done.")
        elif writes and isinstance(result, dict):
            yield replace(edited("is refused", "stop", (), *_set("error", "Refused.")), node=node)
        elif any(isinstance(one, str) for one in self._results(call.tool)):
            yield whole("says something new", "Something unexpected.")
        keys = (key for _, row in _rows(result) for key in row if key in self._keys)
        for key in islice(dict.fromkeys(keys), 2):
            yield Variation(
                f"{call.tool} lacks a key", "stop", "without_key", (call.tool, key), nth
            )
        for path, rows in islice(_lists(result), not writes):
            yield edited("finds nothing", "either", path, list.clear, "{it}.clear()")
            if rows != rows[::-1]:
                yield edited("changes its order", "follow", path, list.reverse, "{it}.reverse()")
            yield edited("finds one more", "either", path, *_another(rows, 0, {}, len(rows)))
            for limit in self._pages:
                fill = (_fill, "{it}[:] = {it}[:1] * {0}", (limit,))
                yield edited("fills its page", "stop", path, *fill)

    def _of_field(
        self, call: Call, nth: dict[str, int], path: Path, row: Any, key: str, limits: list[Any]
    ) -> Iterator[Variation]:
        def having(when: str, aim: Aim, other: Any) -> Variation:
            return _edited(call, nth, f"{key} {when}", aim, Edit(path, *_set(key, other)))

        value = row[key]
        yield from _at_limits(value, limits, having)
        if isinstance(value, bool) and key in self._tested:
            yield having(f"is {_OTHER}", "differ", not value)
        elif isinstance(value, str) and key in self._tested and not limits:
            rows = (row for one in self._results(call.tool) for _, row in _rows(one))
            seen = Counter(row[key] for row in rows if isinstance(row.get(key), str))
            for other in [*[one for one in seen if one != value and seen[one] > 1][:1], _OTHER]:
                yield having(f"is {_OTHER}", "differ", other)
        if key in self._ranks and path and type(path[-1]) is int:
            rows = reduce(getitem, path[:-1], call.result)
            for other in _neighbours(value):
                for where, place in (("last", len(rows)), ("first", 0)):
                    edit = Edit(path[:-1], *_another(rows, path[-1], {key: other}, place))
                    yield _edited(call, nth, f"another {key} comes {where}", "differ", edit)

    def _of_answers(self, played: Played, recording: Recording) -> Iterator[Variation]:
        functions = {kind: function for function, kind in self._folder.decisions.items()}
        for form in {form.name: form for form in reversed(played.forms)}.values():
            every = (one for it in (recording, *self._every) for one in it.answers)
            seen = [one.answer for one in every if one.decision == form.name]
            asked, first = functions.get(form.name, form.name), next(iter(seen[0]))
            declined = (form.name, dict.fromkeys(seen[0]))
            yield Variation(f"{asked} says none of these", "stop", "with_answer", declined)
            is_fixed = first not in form.changing_options and not isinstance(seen[0][first], list)
            for option in form.options.get(first, [])[: _MOST_OPTIONS * is_fixed]:
                if option != seen[0][first]:
                    like = next((one for one in seen if one[first] == option), seen[0])
                    answer = (form.name, like | {first: option})
                    yield Variation(f"{asked} says {option}", "either", "with_answer", answer)

    def _results(self, tool: str) -> Iterator[Any]:
        return (call.result for one in self._every for call in one.calls if call.tool == tool)


def _words(code: ast.AST) -> set[str]:
    """Whatever may name a key or an input."""
    found = (getattr(one, it, None) for one in ast.walk(code) for it in ("attr", "id", "value"))
    return {one for one in found if isinstance(one, str)}


def _tests(tree: ast.Module) -> Iterator[ast.AST]:
    for one in ast.walk(tree):
        is_guard = isinstance(one, ast.Call) and getattr(one.func, "id", "").startswith("expect")
        if is_guard or isinstance(one, ast.Compare | ast.BoolOp | ast.UnaryOp):
            yield one
        yield from filter(None, [getattr(one, "test", None), *getattr(one, "ifs", ())])


def _watching_limits(tree: ast.Module) -> str:
    """The draft, in which each side of a `<` is watched under the words of the other side."""
    for place, test in enumerate(list(ast.walk(tree))):
        if isinstance(test, ast.Compare) and all(isinstance(one, _ORDERS) for one in test.ops):
            sides = [test.left, *test.comparators]
            watched: list[ast.expr] = []
            for side in sides:
                key: Any = (place, *sorted(_words(test) - _words(side)))
                watched.append(ast.Call(ast.Name("__watch__"), [ast.Constant(key), side], []))
            test.left, test.comparators = watched[0], watched[1:]
    return ast.unparse(tree)


def _calls(played: Played) -> Iterator[tuple[str, Call, dict[str, int]]]:
    """A node's first few calls of each tool, with the keyword that singles each out."""
    turns: Counter[Any] = Counter()
    for visit in played.visits:
        for call in (one.call for one in visit.events if isinstance(one, Made)):
            is_early = turns[visit.node, call.tool] < _MOST_CALLS
            if is_early and not (call.error or is_built_in(call.tool)):
                yield visit.node, call, {"nth": turns[call.tool]} if turns[call.tool] else {}
            turns.update([call.tool, (visit.node, call.tool)])


def _parts(value: Any, path: Path = ()) -> Iterator[tuple[Path, Any]]:
    yield path, value
    if isinstance(value, dict | list):
        pairs = dict.items(value) if isinstance(value, dict) else enumerate(value[:_MOST_ROWS])
        yield from (found for key, part in pairs for found in _parts(part, (*path, key)))


def _rows(value: Any) -> Iterator[tuple[Path, Any]]:
    return ((path, dict(part)) for path, part in _parts(value) if isinstance(part, dict))


def _lists(value: Any) -> Iterator[tuple[Path, Any]]:
    return ((path, part) for path, part in _parts(value) if part and isinstance(part, list))


def _edited(call: Call, nth: dict[str, int], when: str, aim: Aim, edit: Edit) -> Variation:
    return Variation(when, aim, "with_result", (call.tool,), nth, edit)


def _set(key: str, value: Any) -> tuple[Any, str, tuple[Any, ...]]:
    return setitem, "{it}[{0}] = {1}", (key, value)


def _fill(rows: list[Any], limit: int) -> None:
    rows[:] = rows[:1] * limit


def _another(
    rows: list[Any], index: int, change: dict[str, Any], place: int
) -> tuple[Any, str, tuple[Any, ...]]:
    """The edit that puts in a copy of a row, with a new id."""
    if not isinstance(row := rows[index], dict):
        copy = _new_id(row) if _is_id("", row) else row
        return list.insert, "{it}.insert({0}, {1})", (place, copy)
    ids = [(key, _new_id(it)) for key, it in dict.items(row) if _is_id(str(key), it)]

    def insert(rows: list[Any], place: int, index: int, change: dict[str, Any]) -> None:
        rows.insert(place, rows[index] | change)

    return insert, "{it}.insert({0}, {it}[{1}] | {2})", (place, index, dict(ids[:1]) | change)


def _at_limits(
    value: Any, limits: list[Any], having: Callable[[str, Aim, Any], Variation]
) -> Iterator[Variation]:
    """A value just past a limit, which makes two tests with the one on it if they end otherwise."""
    for limit in limits[:2]:
        with suppress(ArithmeticError, TypeError, ValueError):
            on = type(value)(limit) if is_number(value) or type(value) is str else limit
            if type(on) is type(value) and _neighbours(on) and _neighbours(value):
                base = having("is on its limit", "either", on)
                for other in _neighbours(on):
                    yield replace(having("is past its limit", "differ", other), base=base)


def _neighbours(value: Any) -> list[Any]:
    """The next values up and down: of a number, a day, or the last digit of a date or a time."""
    if is_number(value) or isinstance(value, date):
        step: Any = timedelta(days=1) if isinstance(value, date) else 1
        return [value + step, value - step]
    if not (isinstance(value, str) and re.fullmatch(r"[\d:.T -]*\d", value)):
        return []
    return [f"{value[:-1]}{d}" for d in (int(value[-1]) + 1, int(value[-1]) - 1) if 0 < d <= 9]


def _of_ids(recording: Recording) -> Iterator[Variation]:
    named = (pair for call in recording.calls for pair in call.arguments.items())
    ids = dict.fromkeys(value for name, value in named if _is_id(name, value))
    names = {one: _new_id(one) for one in islice(ids, _MOST_IDS)}
    for chosen in [names, *({old: new} for old, new in names.items())] if names else []:
        yield Variation("ids are renamed", "follow", "renamed", (chosen,))


def _is_id(name: str, value: Any) -> bool:
    looks = _ID_KEY.search(name) or re.fullmatch(r"[A-Za-z]+[ _-]?\d+|\S+@\S+", str(value))
    return type(value) in (str, int) and bool(looks)


def _new_id(value: Any) -> Any:
    if isinstance(value, int):
        return value + 9000
    changed = re.sub(r"\d+", lambda digits: f"9{digits[0]}", value, count=1)
    return changed if changed != value else f"other.{value}"
