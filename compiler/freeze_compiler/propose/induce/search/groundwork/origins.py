"""Where a value in one run's code came from: one that it typed back, or got in a fragile way."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from freeze.trace.likeness import is_number
from freeze_compiler.evidence.matching import same
from freeze_compiler.propose.induce.ir import terms as t
from freeze_compiler.propose.induce.ir.library import applied
from freeze_compiler.propose.induce.search.bank import UNITS
from freeze_compiler.propose.induce.search.code.reading import OPAQUE
from freeze_compiler.propose.induce.search.rows.picks import picks
from freeze_compiler.propose.induce.search.scope import Missing, Point, Scope
from freeze_compiler.propose.induce.search.values import leaves
from freeze_compiler.propose.induce.search.values.constants import is_dated
from freeze_compiler.propose.induce.search.values.copies import copies
from freeze_compiler.propose.induce.search.values.patterns import patterns
from freeze_compiler.propose.induce.search.values.target import Proposer, Target, fits
from freeze_compiler.propose.induce.search.values.templates import templates
from freeze_compiler.propose.induce.search.values.times import times

PARSING = frozenset({"strptime", "split", "partition", "index", "weekday"})


@dataclass(frozen=True)
class Origins:
    scope: Scope
    point: Point

    def of_constant(self, constant: t.Const) -> t.Term:
        bank, value = self.scope.bank, constant.value
        is_text = isinstance(value, str) and re.search(r"\w\w|\d", value)
        is_figure = is_number(value) and value not in (-1, 0, 1, 2)
        if not (is_text or is_figure) or bank.wording.states(value):
            return constant
        if is_number(value) and value in range(-100, 101):
            # A small number is in any result by chance, and may be the minutes in an hour.
            plain = leaves.numbers(self.scope) if value not in UNITS else bank.inputs
            found = [x for x in self._own(value, [copies]) if x in plain and self._varies(x)]
        elif is_number(value) or re.search(r"[\d@]", str(value)):
            found = self._own(value, [copies, templates, times, picks, patterns])
        else:  # words that stand in a result are as likely a category's name
            found = [x for x in self._own(value, [copies, templates]) if self._is_from_inputs(x)]
        return found[0] if found else OPAQUE if is_dated(value) else constant

    def sturdier(self, term: t.Term) -> t.Term | None:
        """Our own way to the same value, which stops where the agent's would guess."""
        if isinstance(self.scope.value(term, self.point), Missing):
            return None
        match term:
            case t.Apply(t.Global("min" | "max"), _, (_, *_)):
                found = self._sources(self.scope.values(term), [picks])
                return next((x for x in found if _applies(x) & {"least", "greatest"}), None)
            case t.Apply(t.Global("next")):
                return next(iter(self._sources(self.scope.values(term), [picks])), None)
            case t.Item(rows, t.Const(0 | -1)):
                if rows in self.scope.bank.reads or isinstance(rows, t.Comprehension):
                    return next(iter(self._sources(self.scope.values(term), [picks])), None)
            case t.Binary() | t.Comprehension():
                return None
        return self._conversion(term) if _applies(term) & (PARSING | {"timedelta"}) else None

    def _conversion(self, term: t.Term) -> t.Term | None:
        inputs = set(term.find(t.Input)) - {self.scope.bank.today}
        if not any(term.find(t.Input)):
            return None
        found = self._sources(self.scope.values(term), [times, templates])
        # Code that was written for one run's spelling may be wrong on another's.
        found += self._own(self.scope.value(term, self.point), [times, templates])
        sturdy = (one for one in found if not _applies(one) & PARSING)
        return next((one for one in sturdy if inputs <= set(one.find(t.Input))), None)

    def _own(self, value: Any, proposers: Iterable[Proposer]) -> list[t.Term]:
        values = [value if point is self.point else Missing.UNKNOWN for point in self.scope.points]
        return self._sources(values, proposers)

    def _sources(self, values: Sequence[Any], proposers: Iterable[Proposer]) -> list[t.Term]:
        """The terms that give these values, the most plausible first."""
        scope, own = self.scope, values[self.scope.points.index(self.point)]
        target = Target(scope, [[] if isinstance(value, Missing) else [value] for value in values])
        known = {part for read in scope.bank.reads for part in read.nodes}

        def price(term: t.Term) -> float:
            inexact = not same(scope.value(term, self.point), own)
            fails = not leaves.works(scope, term)
            return scope.bank.cost(term) - 2 * (term in known) + 2 * fails + inexact / 2

        found = (fit.term for fit in fits(target, proposers) if not fit.misses and not fit.unknown)
        alike = (
            x for x in found if isinstance(scope.value(x, self.point), str) == isinstance(own, str)
        )
        return sorted(alike, key=price)

    def _varies(self, term: t.Term) -> bool:
        return term in self.scope.bank.inputs or leaves.varies(self.scope, term)

    def _is_from_inputs(self, term: t.Term) -> bool:
        written = term in self.scope.bank.code.terms and not isinstance(term, t.Input | t.Text)
        return any(term.find(t.Input)) and not any(term.find(t.Read)) and not written


def _applies(term: t.Term) -> set[str]:
    return set(map(applied, term.nodes))
