"""The fields that kept to a few values in all of a version's evidence.

A graph is trusted only on such values, whoever wrote it and whether or not it looks at them: a
case that the task never mentions shows in a field that nobody thought of.
"""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import Any

from pydantic import BaseModel

from freeze.guards import day_in
from freeze.text.notebook import brief
from freeze.tools import is_built_in
from freeze.trace import Call
from freeze.trace.likeness import is_number
from freeze.values import Frame, Series

SIGHTINGS = 3  # runs that went right with a label, before it is familiar
_FEW = 5  # values; a field with more varies freely
_SETTLED = 15  # runs, after which a value that is new to a field is a newcomer
_LONGEST_PROBATION = 12  # runs, for a newcomer that never goes some of the usual ways
_MOST_FIELDS = 500
_LONGEST_KEPT = 40
_INPUTS = "inputs"
_ATOMS, _TABLES, _LISTS = {str, int, float, bool, type(None)}, Frame | Series, list | tuple | set

Sights = dict[str, dict[str, Any]]  # each field's values, by their spelling


class Field(BaseModel):
    """`counts` is None once it varies freely. The version went wrong on a `barred` value.

    A newcomer may matter on one way only, so `newcomers` has the ways that each has gone.
    """

    runs: int = 0
    counts: dict[str, int] | None = {}
    newcomers: dict[str, list[str]] = {}
    barred: list[str] = []

    def add(self, value: str, weight: int, way: str, usual_ways: set[str]) -> None:
        assert self.counts is not None
        if value in self.newcomers or (value not in self.counts and self.runs > _SETTLED):
            gone = self.newcomers[value] = [*self.newcomers.get(value, ()), way]
            if len(gone) >= (SIGHTINGS if usual_ways <= set(gone) else _LONGEST_PROBATION):
                del self.newcomers[value]
        self.counts[value] = self.counts.get(value, 0) + weight
        if len(self.counts) > _FEW:
            self.free()

    def free(self) -> None:
        self.counts, self.newcomers = None, {}

    def doubts(self, value: str) -> bool:
        if value in self.barred or value in self.newcomers:
            return True
        if not self.counts or self.runs < SIGHTINGS * len(self.counts):
            return False
        return self.counts.get(value, 0) < SIGHTINGS


class Familiar(BaseModel):
    """If the task is `private`, only hashes of the values are kept."""

    private: bool = False
    fields: dict[str, Field] = {}
    ways: dict[str, int] = {}

    def add(self, sights: Sights, way: str) -> None:
        """Take in a run that the version got right."""
        self.ways[way] = self.ways.get(way, 0) + 1
        usual = {it for it, runs in self.ways.items() if 10 * runs >= sum(self.ways.values())}
        for name, values in sights.items():
            if _hash(name) not in self.fields and len(self.fields) >= _MOST_FIELDS:
                continue
            field = self.fields.setdefault(_hash(name), Field())
            field.runs += 1
            for spelling, value in values.items():
                if field.counts is None or len(values) > _FEW or day_in(value):
                    field.free()
                    break
                field.add(self._kept(spelling), SIGHTINGS if is_number(value) else 1, way, usual)

    def bar(self, sights: Sights) -> bool:
        """Take in a run that the version got wrong. Says whether such a run would be stopped."""
        doubted = list(self._doubted(sights))
        for _, spelling, field in doubted:
            field.barred = list({*field.barred, self._kept(spelling)})
        return bool(doubted)

    def doubt_what_misled(self, earlier: "Familiar") -> None:
        """Make newcomers of the values on which an earlier version went wrong."""
        for name, field in earlier.fields.items():
            if (own := self.fields.get(name)) and own.counts is not None:
                own.newcomers |= {value: [] for value in field.barred}

    def is_barred(self, sights: Sights) -> bool:
        return any(self._kept(it) in field.barred for _, it, field in self._doubted(sights))

    def has_met(self, name: str) -> bool:
        return _hash(name) in self.fields

    def holds(self, name: str) -> bool:
        field = self.fields.get(_hash(name))
        return field is not None and bool(field.counts or field.barred)

    def doubts(self, name: str, spelling: str) -> bool:
        return self.holds(name) and self.fields[_hash(name)].doubts(self._kept(spelling))

    def surprise(self, sights: Sights) -> str | None:
        for name, spelling, field in self._doubted(sights):
            usual = [it for it in field.counts or () if not field.doubts(it)]
            shown = usual and not any(it.startswith("#") for it in usual)
            had = f"had {' or '.join(usual)}" if shown else "had other values"
            met = brief(sights[name][spelling])
            return f"`{name}` is {met}; the {field.runs} runs that bear the graph out {had}."
        return None

    def _doubted(self, sights: Sights) -> Iterator[tuple[str, str, Field]]:
        for name, values in sights.items():
            for spelling in (it for it in values if self.doubts(name, it)):
                yield name, spelling, self.fields[_hash(name)]

    def _kept(self, spelling: str) -> str:
        is_plain = not self.private and len(spelling) <= _LONGEST_KEPT and spelling.isprintable()
        return spelling if is_plain else _hash(spelling)


def sights_of(
    inputs: dict[str, Any] | None, reads: Iterable[Call] = (), only: Callable[[str], bool] = bool
) -> Sights:
    """A record's keys count as a field, and so does whether a list is empty."""
    found: Sights = defaultdict(dict)

    def visit(name: str, value: Any) -> None:
        if type(value) not in _ATOMS:
            value = value.rows() if isinstance(value, _TABLES) else value
            if isinstance(value, dict):
                for key, member in dict.items(value):
                    visit(f"{name}.{key}", member)
                name, value = f"{name}.keys()", sorted(map(str, value))
            elif isinstance(value, _LISTS):
                each = f"{name}[]"
                for member in value:
                    visit(each, member)
                name, value = f"len({name}) > 0", bool(value)
        if only(name):
            found[name][repr(value)] = value

    if inputs is not None:
        visit(_INPUTS, inputs)
    for call in reads:
        if call.error is None and not is_built_in(call.tool):
            visit(f"{call.tool}()", call.result)
    return found


@lru_cache(maxsize=2 * _MOST_FIELDS)
def _hash(text: str) -> str:
    return "#" + hashlib.sha256(text.encode(errors="backslashreplace")).hexdigest()[:12]
