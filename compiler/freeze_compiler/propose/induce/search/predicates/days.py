"""A date or a time against another."""

import re
from collections.abc import Iterator
from datetime import datetime, time

from freeze_compiler.propose.induce.ir import terms as t
from freeze_compiler.propose.induce.ir.library import applied, convert
from freeze_compiler.propose.induce.search import comparisons
from freeze_compiler.propose.induce.search.predicates.measuring import (
    Proposal,
    concerns,
    is_data,
    is_spoken_of,
)
from freeze_compiler.propose.induce.search.predicates.numbers import directions
from freeze_compiler.propose.induce.search.scope import Scope
from freeze_compiler.propose.induce.search.values import leaves, times


def of_days(scope: Scope, about: t.Var | None) -> Iterator[Proposal]:
    known = [*times.days(scope), *times.moments(scope), *times.clocks(scope)]
    found = [x for x in known if is_data(x) and applied(x) != "combine"]
    given = [x for x in (*known, *times.shifted(scope)) if not is_data(x)]
    for day in found:
        name = leaves.name_of(day)
        for other in (*given, *found) if concerns(day, about) else ():
            label = leaves.name_of(other)
            compared = not is_data(other) or comparisons.sets_against(
                scope.bank.wording, name, label
            )
            if compared and label != name and _kind(scope, day) is _kind(scope, other):
                yield from _against(scope, day, other)


def _kind(scope: Scope, term: t.Term) -> type:
    return type(scope.first_known(term))


def _against(scope: Scope, day: t.Term, other: t.Term) -> Iterator[Proposal]:
    bank, label = scope.bank, leaves.name_of(other)
    cost = 1.2 + bank.cost(other) / 5 + 0.6 * (not is_spoken_of(scope, day))
    # A search that is already bounded by this day cannot show the other side of it.
    bounding = {given for read in bank.reads for given in read.find(t.Input)} - {bank.today}
    unbounded = set(other.find(t.Input)) - bounding - {bank.today} or not bounding
    for direction in directions(scope) if unbounded else ():
        if re.search("(?i)before|after|earl|late", str(scope.known(direction))):
            yield Proposal(convert("compare", day, direction, other), cost - 0.3)
    if bank.today and label == bank.today.name:
        from_today = bank.wording.phrases("overdue|expired|past due|next|upcoming|future")
        line = "<" if from_today else comparisons.line(bank.wording, "(?:today|now)")
    else:
        spelt = comparisons.field(label) if is_data(other) else comparisons.slot(label)
        line = comparisons.line(bank.wording, spelt) if label else ""
    for symbol in line or "><":
        stated = bool(line) and is_spoken_of(scope, day)
        yield Proposal(t.Binary(symbol, day, other), cost - 0.5 * stated, stated)
    if _kind(scope, day) not in (datetime, time):
        yield Proposal(t.Binary("==", day, other), cost + 0.1)
