"""A run with only some rows of its long results: those that tell the most about the rest."""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from operator import is_
from typing import Any

from freeze.tools import is_built_in
from freeze.values import Frame, Series, as_rows
from freeze_compiler.evidence.matching import plain
from freeze_compiler.evidence.runs import Run
from freeze_compiler.evidence.values import Path, cells

_LONG, _PAGE = 200, 20  # rows in a table that is sampled, and in each list that is part of one
_FEW_LABELS, _FEW_ALIKE, _MOST_JOINS = 12, 8, 3


class Sampler:
    """`limits` are what rows may be compared with, besides the inputs: a row on each is kept.

    A table is left whole unless one of its lists is `longer_than` this.
    """

    def __init__(self, run: Run, limits: Iterable[Any], longer_than: int = 0) -> None:
        found: dict[Path, _Table] = defaultdict(_Table)

        def note(path: Path, value: Any) -> Any:
            found[path].add(_rows(value))
            return value

        _with_lists(run, note)
        self.run = run
        self._limits = {*limits, *(it for path, it in cells(run.inputs) if not path[1:])}
        self._tables = {
            path: table
            for path, table in found.items()
            if len(table.rows) > _LONG and max(map(len, table.lists)) > longer_than
        }

    def thins(self, spread: int) -> bool:
        """Whether such a sample leaves out a good part of some table."""
        return any(len(table.rows) >= 2 * spread for table in self._tables.values())

    def sample(self, spread: int, used: Any, most: float = math.inf) -> Run:
        """`spread` rows of each table are taken at even distances.

        The rows that a value in `used` singles out stay too, unless they are more than `most`, and
        so do those that the kept rows of another table refer to.
        """
        tables, named = list(self._tables.values()), {cell for _, cell in cells(used)}
        for table in tables:
            table.take(spread, self._limits)
            if len(acted_on := table.having(named)) <= most:
                table.kept |= acted_on
        for table in tables * _MOST_JOINS if tables[1:] else ():
            ids = {it for other in tables if other is not table for it in other.ids()}
            if len(joined := table.having(ids)) <= _FEW_ALIKE * spread:
                table.kept |= joined
        places = {path: table.places() for path, table in self._tables.items()}
        return _with_lists(
            self.run, lambda path, it: _part(it, next(places[path])) if path in places else it
        )


class _Table:
    """The lists that one tool gave in one place, such as its pages, and which rows are kept."""

    def __init__(self) -> None:
        self.rows: list[Any] = []
        self.lists: list[range] = []
        self.kept: set[int] = set()

    def add(self, rows: Sequence[Any]) -> None:
        self.lists.append(range(len(self.rows), len(self.rows) + len(rows)))
        self.rows += (re.split(r"[,;|\t\r\n]", it) if isinstance(it, str) else it for it in rows)

    @cached_property
    def _columns(self) -> list[dict[Any, list[int]]]:
        """For each column, the rows that have each value."""
        columns: dict[Path, dict[Any, list[int]]] = defaultdict(lambda: defaultdict(list))
        for place, row in enumerate(self.rows):
            for path, cell in cells(row):
                columns[path][cell].append(place)
        return list(columns.values())[:_LONG]

    def take(self, spread: int, limits: set[Any]) -> None:
        """The ends, some rows between, and each column's labels, blanks, limits and extremes."""
        count, first = len(self.rows), self.lists[0]
        self.kept = {*range(0, count, max(1, count // spread)), count - 1}
        self.kept |= {one.start for one in self.lists}
        self.kept.update(first if len(first) <= _LONG else ())  # only a full page leads to another
        for column in self._columns:
            values = [it for it in column if len(column) <= _FEW_LABELS or not it or it in limits]
            with suppress(ArithmeticError, TypeError, ValueError):
                values += (end(it for it in column if it is not None) for end in (min, max))
            self.kept |= {column[value][0] for value in values}

    def having(self, values: set[Any]) -> set[int]:
        """The rows that these values single out, as ids do."""
        alike = (column[it] for column in self._columns for it in values & column.keys())
        return {place for places in alike if len(places) <= _FEW_ALIKE for place in places}

    def ids(self) -> set[Any]:
        rows = [self.rows[place] for place in self.kept]
        return {cell for _, cell in cells(rows) if isinstance(cell, str | int)}

    def places(self) -> Iterator[list[int]]:
        """Those of the kept rows, in each list."""
        return ([n for n, place in enumerate(one) if place in self.kept] for one in self.lists)


def _with_lists(run: Run, change: Callable[[Path, Any], Any]) -> Run:
    """With a change made to each list of its inputs and its reads. Files are left as they are."""

    def changed(value: Any, path: Path) -> Any:
        if isinstance(value, str):
            return change(path, value) if value.count("\n") >= _LONG else value
        if isinstance(value, dict):
            if isinstance(value, Series) or len(value) >= _LONG:
                return change(path, value)
            parts = {key: changed(it, (*path, key)) for key, it in dict.items(value)}
            return (
                value if all(map(is_, parts.values(), dict.values(value))) else type(value)(parts)
            )
        if type(value) in (list, tuple) and len(value) < _LONG:
            items = [changed(it, (*path, None)) for it in value]
            value = value if all(map(is_, items, value)) else type(value)(items)
        return change(path, value) if len(_rows(value)) >= _PAGE else value

    events = []
    for one in run.events:
        is_data = one.kind == "read" and not is_built_in(one.tool)
        raw = changed(one.raw, (one.tool,)) if is_data else one.raw
        events.append(
            replace(one, raw=raw, result=plain(as_rows(raw))) if raw is not one.raw else one
        )
    return replace(run, inputs=changed(run.inputs, ()), events=tuple(events))


def _rows(value: Any) -> Sequence[Any]:
    """A list's items, a text's lines or a mapping's pairs."""
    if isinstance(value, str):
        return value.splitlines(keepends=True)
    if isinstance(value, dict):
        return list(dict.items(value))
    return value if isinstance(value, list | tuple) else ()


def _part(whole: Any, places: Sequence[int]) -> Any:
    rows = _rows(whole)
    kept = [rows[place] for place in places]
    if isinstance(whole, Frame) and (numbers := whole.layout.get("numbers")):
        return Frame(kept, {**whole.layout, "numbers": [numbers[place] for place in places]})
    if isinstance(whole, Frame | Series):
        return whole.like(kept)
    if isinstance(whole, str):
        return "".join(kept)
    return type(whole)(dict(kept) if isinstance(whole, dict) else kept)
