"""Searches that return their rows a page at a time."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from freeze_compiler.evidence.events import Event
from freeze_compiler.evidence.wording import words
from freeze_compiler.evidence.world import World
from freeze_compiler.propose.induce.ir import statements as s
from freeze_compiler.propose.induce.ir import terms as t
from freeze_compiler.propose.induce.ir.building import TRUE, field, negate
from freeze_compiler.propose.induce.ir.library import apply, method

PAGING = frozenset({"page", "cursor", "offset", "token", "skip"})
ROWS, PAGE = t.Var("rows"), t.Var("result")


@dataclass(frozen=True)
class Paging:
    parameter: str
    start: Any
    rows: t.Term  # of a page
    done: t.Term
    onward: t.Term

    def all_pages(self, read: t.Read) -> s.Block:
        place = t.Var(self.parameter)
        turn = (
            s.Assign(PAGE, t.Read(read.tool, (*read.arguments, t.Keyword(self.parameter, place)))),
            s.Do(method(ROWS, "extend", self.rows)),
            s.If(self.done, (s.Break(),)),
            s.Assign(place, self.onward),
        )
        setup = (s.Assign(ROWS, t.Display("list", ())), s.Assign(place, t.Const(self.start)))
        return s.Block("all_pages", (*setup, s.While(TRUE, turn), s.Return(ROWS)))


def paging(world: World, tool: str) -> Paging | None:
    """How to get a tool's every page, if its parameters and results show that."""
    calls = [call for call in world.calls(tool) if not call.error]
    for name, schema in world.evidence.parameters(tool).items() if calls else ():
        start = schema.get("default", calls[0].arguments.get(name))
        places = [call.arguments.get(name, start) for call in calls]
        named = words(name) & PAGING and not words(name) & {"size", "per"}
        counted = start in (0, 1) and {0, 1, 2, 3} >= set(map(_small, places)) >= {start, start + 1}
        pointed = any(
            x is not None and x in _pointers(c) for c, x in zip(calls, places[1:], strict=False)
        )
        is_likely = named or counted or pointed
        if is_likely and (found := _layout(world, name, start, calls, bool(named))):
            return found
    return None


def _layout(world: World, name: str, start: Any, calls: list[Event], named: bool) -> Paging | None:
    place, results = t.Var(name), [call.result for call in calls]
    by_rows = bool(words(name) & {"offset", "skip"})
    onward = apply("len", ROWS) if by_rows else t.Binary("+", place, t.Const(1))
    if all(isinstance(result, list) for result in results):
        # A page that another followed shows how long a full one is.
        full = [
            len(c.result)
            for c, after in pairwise(calls)
            if after.arguments.get(name, start) != start
        ]
        size = world.page_size(calls[0].tool) or max(full, default=0)
        done = t.Binary("<", apply("len", PAGE), t.Const(size)) if size > 1 else negate(PAGE)
        return Paging(name, start, PAGE, done, onward) if named and isinstance(start, int) else None
    if not all(isinstance(result, dict) for result in results):
        return None
    keys = [key for key in results[0] if all(key in result for result in results)]
    lists = [key for key in keys if isinstance(results[0][key], list)]
    if len(lists) != 1:
        return None
    rows = field(PAGE, lists[0])
    for key in keys:
        value, said = field(PAGE, key), words(str(key))
        if isinstance(results[0][key], bool) and said & {"next", "more"}:
            pointers = [k for k in keys if k != key and words(str(k)) & {"next", "cursor"}]
            following = field(PAGE, pointers[0]) if pointers else onward
            return Paging(name, start, rows, negate(value), following)
        if said & {"next", "cursor"} and any(result[key] is None for result in results):
            return Paging(name, start, rows, t.Binary("is", value, t.Const(None)), value)
    for key in (key for key in keys if type(results[0][key]) is int and key != name):
        said = words(str(key))
        if words(name) <= said and not by_rows:  # how many pages there are
            last = t.Binary("+", place, t.Const(1)) if start == 0 else place
            return Paging(name, start, rows, t.Binary(">=", last, field(PAGE, key)), onward)
        if said & {"total", "count"}:
            has_all = t.Binary(">=", apply("len", ROWS), field(PAGE, key))
            return Paging(name, start, rows, has_all, onward)
    return None


def _small(place: Any) -> int | None:
    return min(place, 3) if type(place) is int and 0 <= place < 100 else None


def _pointers(call: Event) -> list[Any]:
    result = call.result if isinstance(call.result, dict) else {}
    return [value for key, value in result.items() if "next" in words(str(key))]
