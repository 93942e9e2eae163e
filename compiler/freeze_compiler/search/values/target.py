"""A value to explain, and how well a term explains it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from freeze_compiler.evidence.matching import same
from freeze_compiler.evidence.wording import words
from freeze_compiler.ir import terms as t
from freeze_compiler.search.scope import Missing, Point, Scope
from freeze_compiler.search.values.leaves import name_of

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
        pairs = zip(self.scope.points, self.wanted, strict=True)
        return [(point, value) for point, values in pairs for value in values]

    @cached_property
    def seeds(self) -> list[tuple[Point, Any]]:
        """A few examples, from as many runs as may be, to work back from."""
        distinct = {(point.run, repr(value)): (point, value) for point, value in self.examples}
        turns: dict[object, int] = {}
        ranked: list[tuple[int, int, tuple[Point, Any]]] = []
        for (run, _), example in distinct.items():
            turns[run] = turns.get(run, 0) + 1
            ranked.append((turns[run], len(ranked), example))
        return [example for *_, example in sorted(ranked)[:MAX_SEEDS]]

    @cached_property
    def values(self) -> list[Any]:
        """The distinct wanted values."""
        return list({repr(value): value for _, value in self.examples}.values())

    def is_of(self, kind: Any) -> bool:
        return bool(self.values) and all(isinstance(value, kind) for value in self.values)

    def resembles(self, term: t.Term) -> bool:
        """Whether a leaf is named like the parameter."""
        return bool(words(name_of(term)) & words(self.name) - {"id", "new", "name"}) or (
            name_of(term) == self.name
        )

    def reaches(self, term: t.Term) -> bool:
        """Whether a term gives any of the seeds: a quick test before `fit`."""
        values = ((self.scope.value(term, point), wanted) for point, wanted in self.seeds)
        return any(same(*pair, loosely=True) for pair in values)

    def fit(self, term: t.Term) -> "Fit":
        hits: list[tuple[Point, Any]] = []
        exact = misses = unknown = 0
        found = self.scope.values(term)
        self.scope.bank.steps_left -= len(self.examples)
        for point, value, wanted in zip(self.scope.points, found, self.wanted, strict=True):
            if not wanted:
                continue
            if value is Missing.UNKNOWN:
                unknown += 1
            elif any(same(value, one, loosely=True) for one in wanted):
                hits.append((point, value))
                exact += any(same(value, one) for one in wanted)
            else:
                misses += 1
        return Fit(term, hits, exact, misses, unknown)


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
