"""The condition under which the runs went one way rather than another."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from freeze_compiler.ir import terms as t
from freeze_compiler.ir.building import conjoin, field, negate, some, truth
from freeze_compiler.ir.library import applied, convert, guard
from freeze_compiler.search.rows import filters
from freeze_compiler.search.rows.comparisons import (
    Test,
    bits,
    directions,
    measure,
    tests,
    thresholds,
)
from freeze_compiler.search.rows.filters import open_rows
from freeze_compiler.search.rows.totals import MAX_LISTS, totals
from freeze_compiler.search.scope import Missing, Scope, per_scope
from freeze_compiler.search.values import leaves


def condition(scope: Scope, wanted: Sequence[bool]) -> tuple[t.Term, float] | None:
    """A test that holds at just the wanted points, with its cost."""
    goal, everything = bits(wanted), (1 << len(wanted)) - 1
    candidates = [*all_tests(scope), *_about_any_row(scope, goal)]
    if not scope.depth and not scope.bank.wording.conditions:
        candidates = [test for test in candidates if test.written or test.cost < 2]
    candidates = sorted((_excused(scope, test, goal) for test in candidates), key=lambda x: x.cost)
    found: list[tuple[float, t.Term, bool]] = []
    for side, spell in ((goal, conjoin), (everything & ~goal, lambda x: negate(conjoin(x)))):
        for chosen in filters.search(candidates, everything, lambda x: not side & ~x, side.__eq__):  # noqa: B023
            term = spell([test.term for test in chosen])
            if term not in [one for _, one, _ in found] and (len(chosen) > 1 or side == goal):
                found.append((filters.cost(chosen), term, any(test.written for test in chosen)))
    if not found:
        return None
    (price, best, written), *others = sorted(found, key=lambda entry: entry[0])
    reads = set(best.find(t.Read))
    rivals = [
        truth(term)
        for cost, term, _ in others
        if cost <= price + filters.MARGIN / 2 and not written and not _searches_again(term, reads)
    ]
    if rivals:
        best = guard("agreed", truth(best), *rivals[:2], on=t.Const("which way to go"))
    return best, price


@per_scope
def all_tests(scope: Scope) -> list[Test]:
    """The tests of single values, and those of lists taken as a whole."""
    made: list[tuple[t.Term, float]] = []
    limits = [x for x in leaves.numbers(scope) if applied(x) != "parse_percent"]
    for total in totals(scope) if not scope.bank.exhausted else ():
        name = next((leaves.name_of(x) for x in total.find(t.Item) if x.free), "")
        said = {
            "len": rf"number of|how many|count|(?:\d+|\}}) (?:or \w+ )?(?:\w+ )?\w+s\b",
            "sum": "total|sum|altogether|combined|add",
            "mean": "average|mean",
        }.get(applied(total))
        if said and re.search(rf"(?i)(?:{said})", scope.bank.wording.text):
            made += [(term, cost + 0.8) for term, cost in thresholds(scope, total, name, limits)]
    for series in leaves.collections(scope):
        made += [(term, 1.5 + scope.bank.cost(series) / 4) for term in _trends(scope, series)]
    found = [measure(scope, term, cost) for term, cost in made]
    return [*tests(scope), *found, *(test.opposite() for test in found)]


def _trends(scope: Scope, series: t.Term) -> Iterator[t.Term]:
    """Whether a series ends more than some percentage above or below where it began."""
    wording = scope.bank.wording
    if not all(isinstance(x, int | float) for values in scope.known(series) for x in values):
        return
    rates = [x for x in leaves.numbers(scope) if applied(x) == "parse_percent"]
    rates += map(t.Const, wording.factors[::3])
    said = wording.phrases("higher|lower|up|down|grew|fell|rose|dropped|increased|decreased")
    for direction in (*directions(scope), *map(t.Const, said)):
        for rate in rates:
            yield convert("changed_by", field(series, 0), field(series, -1), direction, rate)


def _about_any_row(scope: Scope, goal: int) -> Iterator[Test]:
    for term in leaves.collections(scope)[:MAX_LISTS]:
        if scope.bank.exhausted or Missing.FAILED in scope.values(term):
            continue
        rows = open_rows(scope, term)
        for holds in (True, False):
            places = [
                (mask, bool(goal >> n & 1) == holds)
                for n, mask in enumerate(rows.masks)
                if rows.spans[n] is not None
            ]
            if len({some_pass for _, some_pass in places}) < 2:
                continue
            found = rows.filters(
                lambda through: all(through & mask for mask, wanted in places if wanted),  # noqa: B023
                lambda through: all(bool(through & mask) == wanted for mask, wanted in places),  # noqa: B023
            )
            for rank, chosen in enumerate(found):
                needed = filters.cost(tuple(x for x in chosen if x.true != rows.everything))
                price = 0.5 + scope.bank.cost(term) / 2 + needed * 0.8 + rank / 100
                test = measure(scope, some(rows.row, term, [x.term for x in chosen]), price)
                yield test if holds else test.opposite()


def _excused(scope: Scope, test: Test, goal: int) -> Test:
    """A run that made a like search with other arguments neither supports nor refutes a test."""
    tools = {read.tool for read in test.term.find(t.Read)}
    unknown = ~(test.true | test.false) & ((1 << len(scope.points)) - 1)
    if not unknown or test.term.free or not (test.true and test.false):
        return test
    excused = bits(
        value is Missing.UNKNOWN and any(call.tool in tools for call in point.run.reads)
        for point, value in zip(scope.points, scope.values(test.term), strict=True)
    )
    true, false = test.true | excused & goal, test.false | excused & ~goal
    return replace(test, true=true, false=false, cost=test.cost + 0.25 * excused.bit_count())


def _searches_again(term: t.Term, reads: set[t.Read]) -> bool:
    tools = {read.tool for read in reads}
    return any(read.tool in tools and read not in reads for read in term.find(t.Read))
