"""A value to explain, and how well a term explains it."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from freeze_compiler.evidence.matching import Index, same
from freeze_compiler.evidence.values import distinct
from freeze_compiler.evidence.wording import words
from freeze_compiler.propose.induce.ir import terms as t
from freeze_compiler.propose.induce.search.scope import Missing, Point, Scope
from freeze_compiler.propose.induce.search.values.leaves import name_of

MAX_SEEDS = 12


@dataclass(frozen=True)
class Target:
    """At each point, the values that would do. Where there are none, any would."""

    scope: Scope
    wanted: Sequence[Sequence[Any]]
    name: str = ""  # of the parameter, or of the part of the answer
    tool: str | None = None

    @cached_property
    def examples(self) -> list[tuple[Point, Any]]:
        return [(points[-1], value) for points, values, _ in self._groups for value in values]

    @cached_property
    def _groups(self) -> list[tuple[list[Point], Sequence[Any], Index]]:
        """The rows of a run share one list of values, where any row may have given any value."""
        groups: dict[object, tuple[list[Point], Sequence[Any], Index]] = {}
        for point, values in zip(self.scope.points, self.wanted, strict=True):
            if values and (key := (point.run, id(values))) not in groups:
                groups[key] = [], values, Index(values)
            if values:
                groups[key][0].append(point)
        return list(groups.values())

    @cached_property
    def _indexes(self) -> dict[Point, Index]:
        return {point: index for points, _, index in self._groups for point in points}

    @cached_property
    def seeds(self) -> list[tuple[Point, Any]]:
        """A few examples, from as many runs as may be, to work back from."""
        once = {
            (points[0].run, repr(value)): (points, value)
            for points, values, _ in self._groups
            for value in values
        }
        turns: dict[object, int] = {}
        ranked: list[tuple[int, int, tuple[list[Point], Any]]] = []
        for (run, _), example in once.items():
            turns[run] = turns.get(run, 0) + 1
            ranked.append((turns[run], len(ranked), example))
        return [(_likeliest(*pair), pair[1]) for *_, pair in sorted(ranked)[:MAX_SEEDS]]

    @cached_property
    def values(self) -> list[Any]:
        """The distinct wanted values."""
        return distinct(value for _, value in self.examples)

    def is_of(self, kind: Any) -> bool:
        return bool(self.values) and all(isinstance(value, kind) for value in self.values)

    def resembles(self, term: t.Term) -> bool:
        """Whether a leaf is named like the parameter."""
        return bool(words(name_of(term)) & words(self.name) - {"id", "new", "name"}) or (
            name_of(term) == self.name
        )

    def reaches(self, term: t.Term) -> bool:
        """Whether a term gives any of the seeds: a quick test before `fit`."""
        if term.free and len(self._groups) < len(self._indexes):  # a seed's row is but a guess
            return any(self._indexes[p].places(self.scope.value(term, p)) for p in self._indexes)
        values = ((self.scope.value(term, point), wanted) for point, wanted in self.seeds)
        return any(same(*pair, loosely=True) for pair in values)

    def fit(self, term: t.Term) -> "Fit":
        hits: list[tuple[Point, Any]] = []
        exact = misses = unknown = 0
        found = self.scope.values(term)
        self.scope.bank.steps_left -= len(self._indexes)
        for point, value, wanted in zip(self.scope.points, found, self.wanted, strict=True):
            if not wanted:
                continue
            if value is Missing.UNKNOWN:
                unknown += 1
            elif places := self._indexes[point].places(value):
                hits.append((point, value))
                exact += any(same(value, wanted[place]) for place in places)
            else:
                misses += 1
        return Fit(term, hits, exact, misses, unknown)


def _likeliest(points: list[Point], value: Any) -> Point:
    """The point whose latest variable, such as a loop's row, has most of a value's words."""
    wanted = re.findall(r"[^\W_]+", str(value).casefold()) if points[1:] else []

    def shared(point: Point) -> int:
        text = str(next(reversed(point.variables.values()), "")).casefold() if wanted else ""
        return sum(len(word) for word in wanted if word in text)

    return max(reversed(points), key=shared)


@dataclass(frozen=True)
class Fit:
    term: t.Term
    hits: Sequence[tuple[Point, Any]]
    exact: int  # of the hits; the others differ in letter case, or as 7 from "7"
    misses: int
    unknown: int

    @property
    def runs(self) -> int:
        return len({point.run for point, _ in self.hits})

    @property
    def distinct(self) -> int:
        return len({repr(value) for _, value in self.hits})


Proposer = Callable[[Target], Iterable[t.Term]]


def fits(target: Target, proposers: Iterable[Proposer]) -> Iterator[Fit]:
    proposed = dict.fromkeys(term for propose in proposers for term in propose(target))
    return (fit for fit in map(target.fit, proposed) if fit.hits)
